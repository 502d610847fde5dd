import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { build } from "esbuild";
import ts from "typescript";
import type { Project } from "../../project";
import { withOfflineEnvironment } from "../offline-environment";
import { findTypeErrors } from "../types";
import { type Example, writeExamples } from "./examples";
import { instrumentExample } from "./instrument";
import { findBrokenLinks } from "./links";
import { readPages } from "./page";
import type { Runnable } from "./run-examples";

/** The language level of a cell, with erasable types only. "treelab" is the built package. */
const COMPILER_OPTIONS: ts.CompilerOptions = {
  target: ts.ScriptTarget.ES2022,
  lib: ["lib.es2022.d.ts"],
  module: ts.ModuleKind.Preserve,
  moduleDetection: ts.ModuleDetectionKind.Force,
  types: ["node"],
  strict: true,
  verbatimModuleSyntax: true,
  erasableSyntaxOnly: true,
};

async function compileExample({ root, cells }: Example): Promise<Runnable> {
  const resolveDir = dirname(cells.file);
  const script = join(resolveDir, "example.mjs");
  await build({
    stdin: { contents: instrumentExample(cells), loader: "ts", resolveDir },
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    outfile: script,
  });
  return { root, script, location: cells.formatLocation(Math.max(0, cells.text.search(/./))) };
}

async function runExamples(
  examples: Example[],
  directory: string,
  env: NodeJS.ProcessEnv,
): Promise<string[]> {
  const manifestPath = join(directory, "examples.json");
  writeFileSync(manifestPath, JSON.stringify(await Promise.all(examples.map(compileExample))));
  const child = spawn(process.execPath, [join(__dirname, "run-examples.js"), manifestPath], {
    env,
    stdio: ["ignore", "ignore", "inherit", "pipe"],
  });
  const [report, [code, signal]] = await Promise.all([
    text(child.stdio[3] as Readable),
    once(child, "exit"),
  ]);
  const problems = report.split("\n").filter(Boolean);
  return code === 0 ? problems : [...problems, `The examples failed (${signal ?? code}).`];
}

/** Broken links and examples in the README and the manual, each as `page:line: cause`. */
export function problemsInDocs(project: Project): Promise<string[]> {
  const pages = readPages(project);
  return withOfflineEnvironment(async (directory, env) => {
    const examples = writeExamples(project, pages, directory);
    const sources = examples.flatMap(({ cells, studies }) => [...studies, cells]);
    const typeProblems = findTypeErrors(sources, COMPILER_OPTIONS);
    const exampleProblems =
      typeProblems.length > 0 ? typeProblems : await runExamples(examples, directory, env);
    return [...findBrokenLinks(project, pages), ...exampleProblems];
  });
}
