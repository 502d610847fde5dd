// Typed access to the cells of a row.
import type { Row } from "../experiment";

/** The name of a column of `[low, high]`, or the names of a low and a high column. */
export type IntervalColumns = string | readonly [string, string];

export type Cell = Row[string];

/** Reads an own property, so that a key such as `constructor` is not found on the prototype. */
export function getOwn<T>(record: Record<string, T> | undefined, key: string): T | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}

export function getCell(row: Row, column: string): Cell {
  return getOwn(row, column) ?? null;
}

/** A cell as a category name. Empty and non-numeric arrays become JSON, to keep names distinct. */
export function getText(row: Row, column: string | undefined): string {
  const cell = column === undefined ? null : getCell(row, column);
  const isJson =
    Array.isArray(cell) && (cell.length === 0 || cell.some((item) => typeof item !== "number"));
  return isJson ? JSON.stringify(cell) : String(cell ?? "");
}

function toFiniteNumber(cell: unknown, column: string): number | null {
  if (typeof cell === "number") return cell;
  if (cell === null || cell === "Infinity" || cell === "-Infinity") return null;
  throw new TypeError(`Column "${column}" must contain numbers, got ${JSON.stringify(cell)}.`);
}

/** The number in a cell, or null if it is missing or infinite. */
export function getNumber(row: Row, column: string): number | null {
  return toFiniteNumber(getCell(row, column), column);
}

export function getInterval(row: Row, columns?: IntervalColumns): [number, number] | null {
  if (columns === undefined) return null;
  const bounds =
    typeof columns === "string" ? getCell(row, columns) : columns.map((name) => getCell(row, name));
  if (bounds === null) return null;
  if (!Array.isArray(bounds) || bounds.length !== 2) {
    throw new TypeError(
      `Column "${columns}" must contain [low, high], got ${JSON.stringify(bounds)}.`,
    );
  }
  const [low, high] = bounds.map((bound) => toFiniteNumber(bound, String(columns)));
  if (low === null || high === null) return null;
  if (low > high)
    throw new RangeError(`The interval [${low}, ${high}] in "${columns}" is reversed.`);
  return [low, high];
}
