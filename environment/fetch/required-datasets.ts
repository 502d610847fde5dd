// Infers the datasets that a notebook requires.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import ts from "@tslab/typescript-for-tslab";
import get from "lodash/get";
import type { Dataset } from "../../datasets";
import { allDatasets } from "../../datasets/catalog/mirror";
import { readJsonArray } from "../files";
import { parseNodes } from "../kernel/syntax";
import type { Project } from "../project";
import { readNotebook } from "../runner/notebook";

/** Returns the string literals in `source` and in its transitive relative imports. */
function collectStrings(source: string, directory: string, visited: Set<string>): string[] {
  const literals = parseNodes(source).filter(ts.isStringLiteralLike);
  const strings = literals.map(({ text }) => text);
  for (const { fileName } of ts.preProcessFile(source, true, true).importedFiles) {
    if (!fileName.startsWith(".")) continue;
    const stem = resolve(directory, fileName).replace(/\.[jt]s$/, "");
    const file = [`${stem}.ts`, `${stem}.js`, join(stem, "index.ts")].find(existsSync);
    if (!file || visited.has(file)) continue;
    strings.push(...collectStrings(readFileSync(file, "utf8"), dirname(file), visited.add(file)));
  }
  return strings;
}

/**
 * Returns the datasets named in the notebook's code, parameters or metadata, and those that its
 * published sweeps read. Only the latter reveal a name that is computed at run time.
 */
export function findRequiredDatasets(project: Project, name: string): Dataset[] {
  const { cells, metadata } = readNotebook(project, name);
  const codeCells = cells.filter((cell) => cell.cell_type === "code");
  const provenancePath = join(project.figures, name, "provenance.json");
  if (!existsSync(provenancePath)) {
    console.log(
      `${name} has not been published, so only the datasets that its code names in string ` +
        "literals are known. Add any others with --data.",
    );
  }
  const visited = new Set<string>();
  const candidates: unknown[] = [
    ...readJsonArray<{ name: unknown }>(provenancePath, Boolean, "data").map((data) => data.name),
    ...codeCells.flatMap(({ source }) => collectStrings(source, project.notebooks, visited)),
    ...Object.values(get(metadata, "treelab.parameters", {})).flat(),
    ...get(metadata, "needs", []),
  ];
  // In "id:name", the suffix selects one treebank of an archive.
  const ids = new Set(candidates.map((candidate) => String(candidate).split(":")[0]));
  return allDatasets.filter(({ id }) => ids.has(id));
}
