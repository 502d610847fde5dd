import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { unescape } from "lodash";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { resolveProject } from "../project";
import {
  CHECKOUT,
  createCodeCell,
  createDirectory,
  serializeNotebook,
  createMarkdownCell,
} from "../project.testing";
import { writePublishedSite } from "./published";

const listPages = (cwd) => globSync("**/*.html", { cwd, absolute: true });

test("treelab's site has every notebook and figure, and no link is broken", async () => {
  const directory = createDirectory();
  await writePublishedSite(resolveProject(CHECKOUT), directory);
  const linked = new Set();
  for (const page of listPages(directory)) {
    const links = readFileSync(page, "utf8").matchAll(/ (?:href|src)="(?!data:|https?:)(.*?)"/g);
    for (const [, url] of links) {
      linked.add(fileURLToPath(new URL(unescape(url), pathToFileURL(page))));
    }
  }
  expect([...linked].filter((file) => !existsSync(file))).toEqual([]);
  const sources = globSync(["notebooks/*.ipynb", "figures/*/*.{svg,pdf,tex,csv}"], {
    cwd: CHECKOUT,
  });
  expect(sources.length).toBeGreaterThan(50);
  expect(sources.filter((path) => !linked.has(join(directory, path)))).toEqual([]);
});

test("no cell is run, and what an editor saved is shown", async () => {
  const outputs = [
    { output_type: "execute_result", data: { "text/plain": ["forty", "-two"] } },
    { output_type: "error", traceback: ["\x1b[31mOops", "twice"] },
  ];
  const root = createDirectory({
    "notebooks/a.ipynb": serializeNotebook({ ...createCodeCell("throw 1"), outputs }),
  });
  expect(await writePublishedSite(resolveProject(root))).toBe(join(root, "runs/site/index.html"));
  const page = readFileSync(join(root, "runs/site/notebooks/a.html"), "utf8");
  expect(page).toContain('"stdout">forty-two</pre><pre class="stderr">Oops\ntwice<');
});

test("the manual's pages come in the README's order, and then the rest", async () => {
  const root = createDirectory({
    "notebooks/a.ipynb": serializeNotebook(),
    "README.md": "See [b](docs/b.md).\n\n- [c](docs/c.md)\n- [b](docs/b.md)",
    ...Object.fromEntries([..."abc"].map((name) => [`docs/${name}.md`, `# ${name}`])),
  });
  const home = readFileSync(await writePublishedSite(resolveProject(root)), "utf8");
  expect(home.match(/(?<=docs\/).(?=\.html)/g)).toEqual(["c", "b", "a"]);
});

test("a rebuild replaces only the files of the previous build", async () => {
  const notebook = serializeNotebook(createMarkdownCell("# A"));
  const root = createDirectory({ "notebooks/a.ipynb": notebook, "notebooks/b.ipynb": notebook });
  const [project, site] = [resolveProject(root), createDirectory({ CNAME: "mine" })];
  await writePublishedSite(project, site);
  rmSync(join(root, "notebooks/b.ipynb"));
  await writePublishedSite(project, site);
  expect(globSync(["CNAME", "notebooks/*"], { cwd: site }).sort()).toEqual([
    "CNAME",
    "notebooks/a.html",
    "notebooks/a.ipynb",
  ]);

  await expect(writePublishedSite(project, root)).rejects.toThrow(/would overwrite .*a\.ipynb/);
  expect(listPages(root)).toEqual([]);
  await expect(writePublishedSite(project, join(site, "CNAME"))).rejects.toThrow("is a file");
  writeFileSync(join(site, "assets/files.json"), JSON.stringify(["../other"]));
  await expect(writePublishedSite(project, site)).rejects.toThrow("files.json cannot be read");
});

test.each(["<<<<<<< HEAD", "{}", '[{"verdict": "maybe"}]'])(
  "an invalid claims.json is rejected with its path: %s",
  async (claims) => {
    const root = createDirectory({
      "notebooks/a.ipynb": serializeNotebook(),
      "figures/a/claims.json": claims,
    });
    await expect(writePublishedSite(resolveProject(root))).rejects.toThrow(
      "claims.json cannot be read",
    );
  },
);
