import { existsSync, readFileSync, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import flatMap from "lodash/flatMap";
import isEqual from "lodash/isEqual";
import keyBy from "lodash/keyBy";
import mapKeys from "lodash/mapKeys";
import pick from "lodash/pick";
import sortBy from "lodash/sortBy";
import uniqWith from "lodash/uniqWith";
import { FileWriteError } from "../../platform/atomic-file";
import { selectChoice } from "../../validation/options";
import { logWarning } from "../figure";
import { type Figure, isFigure } from "../picture";
import { PROVENANCE_FILE, readJson, readProvenance } from "./provenance";
import { computeVerdicts, groupRecords, requireDistinctNames, type Results } from "./records";
import { type FileChanges, replaceFiles } from "./replace-files";
import { type Contents, createExporters, type Exporters, MissingGlyphError } from "./save";

const RESULTS_FILE = "results.json";
const CLAIMS_FILE = "claims.json";
const PUBLISHED_EXTENSIONS = [".svg", ".pdf", ".tex", ".md", ".csv"];

/** Formats JSON with one row per line, so that a diff shows which results changed. */
function formatJson(value: unknown, indent = ""): string {
  const isFlat = (item: unknown): boolean =>
    Array.isArray(item) ? item.every(isFlat) : typeof item !== "object" || item === null;
  if (isFlat(value) || (indent && Object.values(value!).every(isFlat)))
    return JSON.stringify(value);
  const isArray = Array.isArray(value);
  const lines = Object.entries(value!).map(([key, item]) => {
    const prefix = isArray ? "" : `${JSON.stringify(key)}: `;
    return `${indent}  ${prefix}${formatJson(item, `${indent}  `)}`;
  });
  return `${isArray ? "[" : "{"}\n${lines.join(",\n")}\n${indent}${isArray ? "]" : "}"}`;
}

function formatJsonFile(value: unknown): string {
  return `${formatJson(JSON.parse(JSON.stringify(value)))}\n`;
}

/** The function that renders each published file of `figure`, by file name. */
function getFileRenderers(figure: Figure): Exporters {
  const exporters = pick(createExporters(figure, true), PUBLISHED_EXTENSIONS);
  return mapKeys(exporters, (_, extension) => figure.options.name + extension) as Exporters;
}

/** Renders, in memory, every file that is derived from `results`. */
async function renderDerivedFiles(results: Results): Promise<Map<string, Contents>> {
  requireDistinctNames(results);
  const files = new Map<string, Contents>();
  for (const figure of results.figures) {
    const { name } = figure.options;
    for (const [fileName, render] of Object.entries(getFileRenderers(figure))) {
      try {
        files.set(fileName, await render());
      } catch (cause) {
        // A missing glyph must not prevent the other files from being published.
        if (cause instanceof MissingGlyphError) logWarning(figure, "its PDF is omitted.");
        else throw new Error(`Cannot draw "${name}": ${(cause as Error).message}`, { cause });
      }
    }
  }
  return files.set(CLAIMS_FILE, formatJsonFile(computeVerdicts(results.claims)));
}

/** Whether `path` is a PDF whose Creator is treelab. */
function isTreelabPdf(path: string): boolean {
  const isFile = statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
  return isFile && readFileSync(path).includes("obj\n(treelab)\n");
}

/** The names of the files in `directory` that an earlier publication derived from results.json. */
async function listDerivedFiles(directory: string): Promise<string[]> {
  const recordedNames = readProvenance(directory).derivedFiles;
  if (Array.isArray(recordedNames)) return recordedNames;
  if (!existsSync(join(directory, RESULTS_FILE))) return [];
  const figures = await withResults(directory, (results) => results.figures);
  const names = figures.flatMap((figure) => Object.keys(getFileRenderers(figure)));
  // results.json does not say whether a PDF was omitted for a missing glyph.
  return [CLAIMS_FILE, ...names].filter(
    (name) => !name.endsWith(".pdf") || isTreelabPdf(join(directory, name)),
  );
}

/**
 * Returns the changes that write `files` to `directory` and delete the obsolete derived files.
 * Throws if they would overwrite anything that an earlier publication did not write.
 */
async function planChanges(directory: string, files: Map<string, Contents>): Promise<FileChanges> {
  const changes: FileChanges = new Map();
  const entries = existsSync(directory) ? await readdir(directory, { withFileTypes: true }) : [];
  const derivedNames = await listDerivedFiles(directory);
  const recordNames = derivedNames.length > 0 ? [RESULTS_FILE, PROVENANCE_FILE] : [];
  const lowerCaseNames = new Set([...files.keys()].map((name) => name.toLowerCase()));
  for (const entry of entries) {
    const path = join(directory, entry.name);
    if (recordNames.includes(entry.name)) continue;
    if (entry.isFile() && derivedNames.includes(entry.name)) changes.set(path, null);
    else if (lowerCaseNames.has(entry.name.toLowerCase())) {
      throw new FileWriteError(
        `Cannot overwrite ${path}, which treelab did not write. Move it, or rename the figure.`,
      );
    }
  }
  for (const [name, contents] of files) changes.set(join(directory, name), contents);
  return changes;
}

/** Returns the changes that `publishRecords` would make, without writing anything. */
export async function planPublication(
  records: readonly unknown[],
  directory: string,
  metadata: object,
): Promise<FileChanges> {
  const { sweeps, ...results } = groupRecords(records);
  const files = await renderDerivedFiles(results);
  const provenance = {
    scale: sweeps[0]?.scale,
    ...metadata,
    seeds: sortBy([...new Set(sweeps.flatMap((sweep) => sweep.seeds))]),
    data: uniqWith(flatMap(sweeps, "data"), isEqual),
    sweeps,
    derivedFiles: [...files.keys()],
  };
  files.set(RESULTS_FILE, formatJsonFile(results)).set(PROVENANCE_FILE, formatJsonFile(provenance));
  return planChanges(directory, files);
}

/**
 * Writes a notebook's named figures and tables, its verdicts, the rows behind them, and their
 * provenance: `metadata` (the notebook and its parameters) with the sweeps' scale, seeds and data.
 * It replaces the files of an earlier publication in `directory`, and preserves all others.
 */
export async function publishRecords(
  records: readonly unknown[],
  directory: string,
  metadata: object,
): Promise<void> {
  replaceFiles(await planPublication(records, directory, metadata));
}

/** Passes the results in `directory` to `transform`. Any error is prefixed with the file path. */
async function withResults<T>(directory: string, transform: (results: Results) => T): Promise<T> {
  const path = join(directory, RESULTS_FILE);
  try {
    const results = readJson<Results>(path);
    if (!results?.figures?.every?.(isFigure) || !Array.isArray(results.claims)) {
      throw new TypeError('Expected the arrays "figures", each of a known kind, and "claims".');
    }
    return await transform(results);
  } catch (cause) {
    throw new Error(`${path}: ${(cause as Error).message}`, { cause });
  }
}

/** Redraws a published directory, and recomputes its verdicts, from its result rows alone. */
export async function redrawPublished(directory: string): Promise<void> {
  const files = await withResults(directory, renderDerivedFiles);
  const provenance = readProvenance(directory);
  if (provenance.derivedFiles) {
    files.set(PROVENANCE_FILE, formatJsonFile({ ...provenance, derivedFiles: [...files.keys()] }));
  }
  replaceFiles(await planChanges(directory, files));
}

/** Loads a published figure or table, to show or restyle it without running its notebook. */
export function loadFigure(directory: string, name: string): Promise<Figure> {
  return withResults(directory, ({ figures }) =>
    selectChoice("figure", name, keyBy(figures, "options.name")),
  );
}
