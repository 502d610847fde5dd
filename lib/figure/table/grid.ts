import difference from "lodash/difference";
import isObject from "lodash/isObject";
import maxBy from "lodash/maxBy";
import mean from "lodash/mean";
import minBy from "lodash/minBy";
import unzip from "lodash/unzip";
import type { Row } from "../../experiment";
import { checkChoice } from "../../validation/options";
import { type Cell, getCell, getInterval, getNumber, getOwn, getText } from "../cells";
import { chooseDecimals, formatNumber } from "../numbers";
import { groupInOrder, listColumns, listLevels, requireColumns } from "../rows";
import type { PerColumn, ResultTable, TableOptions } from "./options";

interface Entry {
  value: Cell;
  interval: [number, number] | null;
}

interface Column {
  name: string;
  /** The input column that contains the values. It differs from `name` in a pivoted column. */
  source: string;
  /** Whether it is one of `pivot.rows`, which a single `best` or `decimals` does not apply to. */
  isKey?: boolean;
  entries: Entry[];
}

interface GridCell extends Entry {
  text: string;
  /** The formatted interval, or "". */
  intervalText: string;
  isBest: boolean;
}

interface GridColumn {
  header: string;
  isNumeric: boolean;
  cells: GridCell[];
}

function getEntry(row: Row, column: string, options: TableOptions): Entry {
  const interval = getInterval(row, getOwn(options.intervals, column));
  return { value: getCell(row, column), interval };
}

function createColumn(rows: Row[], name: string, options: TableOptions): Column {
  return { name, source: name, entries: rows.map((row) => getEntry(row, name, options)) };
}

function pivotColumns(rows: Row[], options: TableOptions): Column[] {
  const { rows: rowKeys, columns, values } = options.pivot!;
  const keys = [rowKeys].flat();
  requireColumns(rows, [keys, columns, values]);
  const rowGroups = groupInOrder(rows, (row) => keys.map((key) => getCell(row, key)));

  function aggregateEntry(rowGroup: Row[], level: string): Entry {
    const matches = rowGroup.filter((row) => getText(row, columns) === level);
    if (matches.length <= 1) return getEntry(matches[0] ?? {}, values, options);
    if (!options.average) {
      const position = [...keys, columns].map((key) => `${key} = ${getText(matches[0], key)}`);
      throw new Error(
        `table: ${matches.length} rows map to the cell ${position.join(", ")}. ` +
          "Add a column to `pivot.rows`, or pass `average: true`.",
      );
    }
    const numbers = matches.flatMap((row) => getNumber(row, values) ?? []);
    return { value: numbers.length > 0 ? mean(numbers) : null, interval: null };
  }

  const firstRows = rowGroups.map((rowGroup) => rowGroup[0]);
  const levels = listLevels(rows, columns);
  const names = options.columns?.filter((name) => !keys.includes(name)) ?? levels;
  checkChoice(columns, difference(names, levels)[0], levels);
  const pivoted = names.map((name) => {
    const entries = rowGroups.map((rowGroup) => aggregateEntry(rowGroup, name));
    return { name, source: values, entries };
  });
  const keyColumns = keys.map((key) => ({ ...createColumn(firstRows, key, options), isKey: true }));
  return [...keyColumns, ...pivoted];
}

function selectColumns(rows: Row[], options: TableOptions): Column[] {
  const intervalColumns = Object.values(options.intervals ?? {}).flat();
  const names = options.columns ?? difference(listColumns(rows), intervalColumns);
  requireColumns(rows, names);
  return names.map((name) => createColumn(rows, name, options));
}

function getSetting<T extends string | number>(
  column: Column,
  setting?: PerColumn<T>,
): T | undefined {
  if (typeof setting !== "object") return column.isKey ? undefined : setting;
  return getOwn(setting, column.name) ?? getOwn(setting, column.source);
}

/** NaN unless the cell is a number, or an infinity stored as text. */
function toNumber(value: unknown): number {
  return typeof value === "number" || /^-?Infinity$/.test(String(value)) ? Number(value) : NaN;
}

function formatCell(value: Cell, decimals: number): string {
  if (value === null) return "–";
  if (Array.isArray(value)) return `[${value.map((end) => formatCell(end, decimals)).join(", ")}]`;
  return Number.isNaN(toNumber(value)) ? String(value) : formatNumber(toNumber(value), decimals);
}

function formatColumn(column: Column, all: Column[], options: TableOptions): GridColumn {
  const siblings = all.filter((other) => other.source === column.source);
  const values = siblings.flatMap(({ entries }) => entries.flatMap((entry) => entry.value));
  const defaultDecimals = chooseDecimals(values.map(toNumber));
  const isIntegerColumn = defaultDecimals === 0 && typeof options.decimals === "number";
  const decimals = isIntegerColumn ? 0 : (getSetting(column, options.decimals) ?? defaultDecimals);
  return {
    header: getOwn(options.headers, column.name) ?? column.name,
    isNumeric: column.entries.some(({ value }) => [value].flat().some((v) => !isNaN(toNumber(v)))),
    cells: column.entries.map((entry) => ({
      ...entry,
      text: formatCell(entry.value, decimals),
      intervalText: entry.interval ? formatCell(entry.interval, decimals) : "",
      isBest: false,
    })),
  };
}

function markBest(cells: GridCell[], direction: "max" | "min"): void {
  const best = (direction === "max" ? maxBy : minBy)(cells, (cell) => toNumber(cell.value));
  for (const cell of cells) cell.isBest ||= cell.text === best?.text;
}

/** The formatted columns of a table, which every output format shares. */
export function createGrid({ rows, options }: ResultTable): GridColumn[] {
  requireColumns(rows, Object.entries(options.intervals ?? {}).flat());
  const columns = options.pivot ? pivotColumns(rows, options) : selectColumns(rows, options);
  const known = [...listColumns(rows), ...columns.map((column) => column.name)];
  const settings = [options.headers, options.decimals, options.best];
  const keys = settings.flatMap((setting) => (isObject(setting) ? Object.keys(setting) : []));
  const unknown = difference(keys, known);
  if (unknown.length > 0) requireColumns(rows, unknown);
  const grid = columns.map((column) => formatColumn(column, columns, options));
  for (const direction of ["max", "min"] as const) {
    const candidates = grid
      .filter((_, i) => getSetting(columns[i], options.best) === direction)
      .map((column) => column.cells);
    for (const cells of options.bestIn === "row" ? unzip(candidates) : candidates) {
      markBest(cells, direction);
    }
  }
  return grid;
}
