import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import get from "lodash/get";
import { CommandError } from "../errors";
import { type FileContents, readJsonArray, resolveOutputDirectory, writeFiles } from "../files";
import { type Project, selectNotebooks } from "../project";
import { readNotebook } from "../runner/notebook";
import { type NotebookResult, readExports } from "./notebook-result";
import { renderSite } from "./site";

/** Lists the files of the previous build. A build replaces or deletes no other file. */
const MANIFEST_PATH = "assets/files.json";

function readPublishedResult(project: Project, name: string): NotebookResult {
  const notebook = readNotebook(project, name, { withOutputs: true });
  const parameters = get(notebook.metadata, "treelab.parameters", {});
  return { notebook, parameters, exports: readExports(join(project.figures, name)) };
}

function replaceSite(directory: string, files: FileContents): void {
  const isInsideSite = (path: string): boolean =>
    typeof path === "string" && !path.split(/[/\\]/).includes("..");
  const previousPaths = readJsonArray(join(directory, MANIFEST_PATH), isInsideSite);
  const paths = [...files.keys()];
  for (const path of paths) {
    const file = join(directory, path);
    if (previousPaths.includes(path) || !existsSync(file)) continue;
    throw new CommandError(
      `The site would overwrite ${file}, which it did not create. Nothing was written.`,
    );
  }
  for (const path of previousPaths) rmSync(join(directory, path), { force: true });
  writeFiles(directory, new Map([[MANIFEST_PATH, JSON.stringify(paths, null, 1)], ...files]));
}

/** `npm run site`: renders the saved notebooks and figures. Returns the path of the home page. */
export async function writePublishedSite(project: Project, outputPath?: string): Promise<string> {
  const directory = resolveOutputDirectory(outputPath ?? join(project.runs, "site"));
  const results = selectNotebooks(project).map((name) => readPublishedResult(project, name));
  replaceSite(directory, await renderSite(project, results));
  return join(directory, "index.html");
}
