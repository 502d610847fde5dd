import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Claim } from "../../lib/experiment";
import { type Figure, isFigure } from "../../lib/figure/picture";
import { readJsonArray } from "../files";
import type { Notebook } from "../runner/notebook";

export const VERDICTS = ["reproduced", "inconclusive", "contradicted"] as const;
const FIGURE_EXTENSIONS = [".svg", ".pdf", ".png", ".tex", ".md", ".csv"];
const DATA_FILES = ["results.json", "claims.json", "provenance.json"];

export type ClaimSummary = Pick<Claim, "claim" | "paper" | "ours" | "interval" | "verdict">;

/** A named figure or table, and the names of its exported files. */
export interface ExportedFigure {
  figure: Figure;
  files: string[];
}

/** The contents of a directory that `publishRecords` wrote. */
interface Exports {
  directory: string;
  claims: ClaimSummary[];
  figures: ExportedFigure[];
  /** The members of `DATA_FILES` that exist. */
  dataFiles: string[];
}

/** A notebook with its outputs and exports, from a run or from the repository. */
export interface NotebookResult {
  notebook: Notebook;
  parameters: Record<string, unknown>;
  exports: Exports;
  seconds?: number;
  failure?: string;
}

function isClaim(value: Partial<ClaimSummary> | null): boolean {
  return VERDICTS.some((verdict) => verdict === value?.verdict) && Array.isArray(value?.interval);
}

export function readExports(directory: string): Exports {
  const files = existsSync(directory) ? readdirSync(directory) : [];
  const hasFile = (file: string): boolean => files.includes(file);
  const figures = readJsonArray<Figure>(join(directory, "results.json"), isFigure, "figures");
  return {
    directory,
    claims: readJsonArray<ClaimSummary>(join(directory, "claims.json"), isClaim),
    figures: figures.map((figure) => ({
      figure,
      files: FIGURE_EXTENSIONS.map((extension) => figure.options.name + extension).filter(hasFile),
    })),
    dataFiles: DATA_FILES.filter(hasFile),
  };
}

/** Returns a notebook's paths from the site root. The site has the same layout as the project. */
export function getSitePaths({ name }: Notebook): Record<"page" | "source" | "figures", string> {
  return {
    page: `notebooks/${name}.html`,
    source: `notebooks/${name}.ipynb`,
    figures: `figures/${name}`,
  };
}
