import { parseOptions } from "../../validation/schema";
import { createFigure } from "../figure";
import type { Data } from "../rows";
import { createGrid } from "./grid";
import { type ResultTable, TABLE_SCHEMA, type TableOptions } from "./options";

/** A table: HTML in a notebook, and booktabs LaTeX, Markdown and CSV when published. */
export function table(data: Data, options: TableOptions = {}): ResultTable {
  parseOptions("table", TABLE_SCHEMA, options);
  const figure: ResultTable = createFigure("table", data, options);
  createGrid(figure); // Throws for invalid columns now, not when the table is rendered.
  return figure;
}
