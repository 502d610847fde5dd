import range from "lodash/range";
import * as option from "../../validation/schema";
import { createFigure, type FigureData, PICTURE_SCHEMA } from "../figure";
import { chooseDecimals, formatNumber, getExtent } from "../numbers";
import { DECIMALS } from "../options";
import type { SvgFragment } from "../svg";
import { measureMaxWidth } from "../text/measure";
import { BLUE, FONT_SIZE, GREY, LIGHT_GREY, RED, SMALL_TEXT, tintColor } from "../theme";
import { Drawing } from "./drawing";
import type { Weights } from "./weights";

const CHART_SCHEMA = {
  ...PICTURE_SCHEMA,
  /** Labels for the indices: n words for n indices, or for n + 1 as `positions` specifies. */
  words: option.array(option.string()),
  /** With n + 1 indices: index 0 is the root (the default), or the indices are fenceposts. */
  positions: option.oneOf(["root", "fenceposts"]),
  /** The titles of the first and the second index, such as "head" and "dependent". */
  rowTitle: option.string(),
  columnTitle: option.string(),
  decimals: DECIMALS,
  /** A value that is left blank, as -Infinity and NaN are: for example 0, for marginals. */
  blank: option.unchecked<number>(),
};

export type ChartOptions = option.Options<typeof CHART_SCHEMA>;

interface ChartCell {
  row: number;
  column: number;
  value: number | "Infinity";
}

export type ChartDiagram = FigureData<
  "chartDiagram",
  ChartOptions & { shape: readonly number[] },
  ChartCell
>;

const CELL_HEIGHT = 24;

/** Draws a two-dimensional table as shaded, numbered cells. The first index is the row. */
export function chartDiagram(table: Required<Weights>, options: ChartOptions = {}): ChartDiagram {
  option.parseOptions("chartDiagram", CHART_SCHEMA, options);
  const { shape } = table;
  if (shape?.length !== 2) {
    throw new RangeError(`chartDiagram needs a table with two indices, got shape [${shape}].`);
  }
  const n = options.words?.length;
  if (n !== undefined && !shape.some((size) => size === n || size === n + 1)) {
    throw new RangeError(`chartDiagram: ${n} words cannot label a ${shape.join(" × ")} table.`);
  }
  const [rows, columns] = shape.map((size) => range(size));
  const cells = rows
    .flatMap((row) => columns.map((column) => ({ row, column, value: table.at(row, column) })))
    .filter(({ value }) => value > -Infinity && value !== options.blank);
  return createFigure("chartDiagram", cells, { ...options, shape });
}

/** The word at each index. With fenceposts: the first (row) or last (column) word of a span. */
function getAxisWords({ options }: ChartDiagram, axis: 0 | 1): readonly string[] {
  const { words = [], positions, shape } = options;
  if (shape[axis] === words.length) return words;
  if (words.length === 0 || shape[axis] !== words.length + 1) return [];
  if (positions !== "fenceposts") return ["ROOT", ...words];
  return axis === 0 ? words : ["", ...words];
}

/** From 0 to 1: increases with `value`, or with its magnitude if the range has both signs. */
function computeIntensity(value: number, low: number, high: number): number {
  if (low < 0 && high > 0) return Math.abs(value) / Math.max(-low, high);
  return high > low ? (value - low) / (high - low) : 0.2;
}

export function drawChart(diagram: ChartDiagram): SvgFragment {
  const { rows: cells, options } = diagram;
  const [rowCount, columnCount] = options.shape;
  const [rowWords, columnWords] = [getAxisWords(diagram, 0), getAxisWords(diagram, 1)];
  const values = cells.map((cell) => Number(cell.value));
  const finite = values.filter(Number.isFinite);
  const [low, high] = getExtent(finite);
  const decimals = options.decimals ?? chooseDecimals(finite);
  const texts = values.map((value) => formatNumber(value, decimals));
  const wordWidth = measureMaxWidth(columnWords, FONT_SIZE.label);
  const width = Math.max(24, measureMaxWidth(texts, FONT_SIZE.small), wordWidth) + 8;

  const drawing = new Drawing();
  const wordStyle = { size: FONT_SIZE.label };
  const [right, bottom] = [columnCount * width, rowCount * CELL_HEIGHT];
  for (const row of range(rowCount + 1)) {
    drawing.addLine([0, row * CELL_HEIGHT], [right, row * CELL_HEIGHT], { color: LIGHT_GREY });
  }
  for (const column of range(columnCount + 1)) {
    drawing.addLine([column * width, 0], [column * width, bottom], { color: LIGHT_GREY });
  }
  for (const row of range(rowCount)) {
    const y = (row + 0.5) * CELL_HEIGHT;
    drawing.addText(String(row), [-6, y], { ...SMALL_TEXT, anchor: "end" });
    drawing.addText(rowWords[row] ?? "", [-26, y], { ...wordStyle, anchor: "end" });
  }
  for (const column of range(columnCount)) {
    const x = (column + 0.5) * width;
    drawing.addText(String(column), [x, -10], SMALL_TEXT);
    drawing.addText(columnWords[column] ?? "", [x, -26], wordStyle);
  }
  const titleY = columnWords.length > 0 ? -45 : -27;
  const titleStyle = { ...wordStyle, color: GREY };
  drawing.addText(options.columnTitle ?? "", [right / 2, titleY], titleStyle);
  drawing.addText(options.rowTitle ?? "", [-26, -10], { ...titleStyle, anchor: "end" });
  cells.forEach(({ row, column }, i) => {
    const intensity = Math.min(1, computeIntensity(values[i], low, high));
    const [x, y] = [column * width, row * CELL_HEIGHT];
    const fill = tintColor(values[i] < 0 && high > 0 ? RED : BLUE, 0.06 + 0.52 * intensity);
    drawing.addRect([x + 0.5, y + 0.5], width - 1, CELL_HEIGHT - 1, { fill });
    drawing.addText(texts[i], [x + width / 2, y + CELL_HEIGHT / 2], { size: FONT_SIZE.small });
  });
  return drawing.finish(diagram);
}
