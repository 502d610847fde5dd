import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import sortBy from "lodash/sortBy";
import { globSync } from "tinyglobby";
import { readJson } from "../../lib/figure/export/provenance";
import type { FileContents } from "../files";
import type { Project } from "../project";
import { formatNotebook } from "../runner/notebook";
import { createDocsArticle, createNotebookArticle } from "./articles";
import { bundleScript, bundleStyles } from "./assets";
import { createGalleryPage } from "./gallery";
import { createHomePage } from "./home";
import { getSitePaths, type NotebookResult } from "./notebook-result";
import { renderPage } from "./page";
import { createPlaygroundPage } from "./playground";

function readSiteMetadata({ root }: Project): { name: string; description?: string } {
  const path = join(root, "package.json");
  return { name: basename(root), ...(existsSync(path) && readJson<object>(path)) };
}

/** Returns docs/*.md sorted by last mention in the README, which ends with a list of them. */
function listDocsPaths({ root }: Project): string[] {
  const readme = join(root, "README.md");
  const text = existsSync(readme) ? readFileSync(readme, "utf8") : "";
  const paths = globSync("docs/*.md", { cwd: root }).sort();
  return sortBy(paths, (path) => (text.includes(path) ? text.lastIndexOf(path) : Infinity));
}

function readDownloads({ notebook, exports }: NotebookResult): [path: string, bytes: Buffer][] {
  return [...exports.figures.flatMap(({ files }) => files), ...exports.dataFiles].map((file) => [
    `${getSitePaths(notebook).figures}/${file}`,
    readFileSync(join(exports.directory, file)),
  ]);
}

/** Returns every file of the site, for the report of a run or for the published notebooks. */
export async function renderSite(
  project: Project,
  results: NotebookResult[],
): Promise<FileContents> {
  const files: FileContents = new Map(results.flatMap(readDownloads));
  const docsPaths = listDocsPaths(project);
  const targets = new Map<string, string>([
    ["README.md", "index.html"],
    ["figures", "gallery.html"],
    ...[...files.keys()].map((path) => [path, path] as const),
    ...docsPaths.map((path) => [path, path.replace(/md$/, "html")] as const),
  ]);
  for (const { notebook } of results) {
    const { source, page } = getSitePaths(notebook);
    targets.set(source, page);
    files.set(source, formatNotebook(notebook));
  }

  const metadata = readSiteMetadata(project);
  const manual = docsPaths.map((path) => createDocsArticle(project, path, targets));
  const notebooks = results.map((result) => createNotebookArticle(project, result, targets));
  const homePage = createHomePage(metadata, notebooks, manual);
  const pages = [homePage, createGalleryPage(notebooks), createPlaygroundPage(), ...notebooks];
  for (const page of [...pages, ...manual]) {
    files.set(page.path, renderPage(page, { name: metadata.name, hasManual: manual.length > 0 }));
  }
  for (const name of new Set(pages.flatMap(({ scripts }) => scripts ?? []))) {
    files.set(`assets/${name}.js`, await bundleScript(name));
  }
  return files.set("assets/site.css", bundleStyles());
}
