import castArray from "lodash/castArray";
import type { Row } from "../experiment";
import { type Cell, getText } from "./cells";

/** The properties of a danfo DataFrame or Series that figures read. */
export interface DataFrameLike {
  readonly columns: string[];
  readonly values: unknown[];
  readonly index?: (string | number)[];
}

type ColumnNames = string | readonly string[] | undefined;

/** Plain rows, or a DataFrame. */
export type Data = readonly object[] | DataFrameLike;

export function isDataFrame(value: unknown): value is DataFrameLike {
  const frame = value as Partial<DataFrameLike> | null | undefined;
  return Array.isArray(frame?.columns) && Array.isArray(frame.values);
}

/** JSON has no NaN or infinity, so NaN becomes null and an infinity becomes a string. */
function toJsonCell(value: unknown): Cell {
  if (value === undefined || value === null || Number.isNaN(value)) return null;
  if (typeof value === "number") return Number.isFinite(value) ? value + 0 : String(value);
  if (typeof value === "string" || typeof value === "boolean") return value;
  if (Array.isArray(value)) return value.map(toJsonCell) as number[];
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** Copies `data` to rows that a JSON round trip leaves unchanged. */
export function toRows(data: Data): Row[] {
  if (!Array.isArray(data) && !isDataFrame(data)) {
    throw new TypeError(`Expected an array of rows or a DataFrame, got ${String(data)}.`);
  }
  const records = isDataFrame(data)
    ? data.values.map((cells) =>
        Object.fromEntries(data.columns.map((name, i) => [name, castArray(cells)[i]])),
      )
    : data;
  return records.map((row, i) => {
    if (typeof row !== "object" || row === null) {
      throw new TypeError(`Row ${i + 1} must be an object, got ${String(row)}.`);
    }
    return Object.fromEntries(Object.entries(row).map(([key, cell]) => [key, toJsonCell(cell)]));
  });
}

export function listColumns(rows: readonly Row[]): string[] {
  const columns = new Set<string>();
  for (const row of rows) for (const column of Object.keys(row)) columns.add(column);
  return [...columns];
}

export function requireColumns(rows: readonly Row[], names: readonly ColumnNames[]): void {
  if (rows.length === 0) throw new Error("There are no rows to draw.");
  const present = listColumns(rows);
  const missing = names.flat().find((name) => name !== undefined && !present.includes(name));
  if (missing !== undefined) {
    throw new Error(`The rows have no column "${missing}". They have: ${present.join(", ")}.`);
  }
}

/** A column's distinct values as text: those in `order`, then the rest in order of appearance. */
export function listLevels(rows: Row[], column?: string, order: readonly unknown[] = []): string[] {
  const present = new Set(rows.map((row) => getText(row, column)));
  return [...new Set([...order.map(String).filter((level) => present.has(level)), ...present])];
}

/** Like lodash's `groupBy`, but preserves the order of first appearance for numeric keys too. */
export function groupInOrder<T>(items: readonly T[], getKey: (item: T) => unknown): T[][] {
  const groups = new Map<unknown, T[]>();
  for (const item of items) {
    const value = getKey(item);
    const id = typeof value === "object" ? JSON.stringify(value) : value;
    const group = groups.get(id);
    if (group) group.push(item);
    else groups.set(id, [item]);
  }
  return [...groups.values()];
}
