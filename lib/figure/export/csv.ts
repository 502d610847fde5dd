import type { Row } from "../../experiment";
import { requireLazily } from "../../platform/lazy-require";
import { getCell } from "../cells";
import type { Figure, Picture } from "../picture";
import { listColumns } from "../rows";
import { getTableCells } from "../table/formats";

/** Adds the words to the rows of arcs and alignment links, which store only indices. */
function getRowsWithWords(figure: Picture): Row[] {
  if (figure.kind === "arcDiagram") {
    const words = ["ROOT", ...figure.options.words];
    return figure.rows.map((arc) => ({
      ...arc,
      headWord: words[arc.head],
      dependentWord: words[arc.dependent],
    }));
  }
  if (figure.kind !== "alignmentDiagram") return figure.rows as Row[];
  const { top, bottom } = figure.options;
  return figure.rows.map((link) => ({
    ...link,
    topWord: top[link.top],
    bottomWord: bottom[link.bottom],
  }));
}

function getCells(figure: Figure): unknown[][] {
  if (figure.kind === "table") return getTableCells(figure);
  const rows = getRowsWithWords(figure);
  const columns = listColumns(rows);
  return [columns, ...rows.map((row) => columns.map((column) => getCell(row, column)))];
}

/** A figure's unrounded data. Text that a spreadsheet would evaluate is prefixed with `'`. */
export function toCsv(figure: Figure): string {
  const { stringify }: typeof import("csv-stringify/sync") = requireLazily("csv-stringify/sync");
  return stringify(getCells(figure), { escape_formulas: true, cast: { boolean: String } });
}
