import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { PACKAGE_ROOT } from "../project";
import { inlineKatexStyle } from "./markdown";
import type { Script } from "./page";

const STYLE_SHEETS = ["text", "pages", "playground"];

export function bundleStyles(): string {
  const directory = join(PACKAGE_ROOT, "environment/site/style");
  const sheets = STYLE_SHEETS.map((name) => readFileSync(join(directory, `${name}.css`), "utf8"));
  return [inlineKatexStyle(), ...sheets].join("\n");
}

/** Bundles a classic script, because browsers do not load modules from file: URLs. */
export async function bundleScript(name: Script): Promise<string> {
  const isPlotly = name === "plotly";
  const { outputFiles } = await build({
    entryPoints: [isPlotly ? require.resolve("plotly.js-dist") : join(__dirname, "browser", name)],
    bundle: !isPlotly,
    platform: "browser",
    minify: true,
    tsconfigRaw: {},
    logLevel: "error",
    write: false,
  });
  return outputFiles[0].text;
}
