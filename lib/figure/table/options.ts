import isObject from "lodash/isObject";
import * as v from "valibot";
import * as option from "../../validation/schema";
import type { IntervalColumns } from "../cells";
import { FIGURE_SCHEMA, type FigureData } from "../figure";
import { createObjectOption, DECIMALS } from "../options";

type ByColumn<T> = Readonly<Record<string, T>>;
/** One value for every numeric column, or a value for each named column. */
export type PerColumn<T> = T | ByColumn<T>;

function allowPerColumn<T>({ schema }: option.Optional<T>): option.Optional<PerColumn<T>> {
  const record = v.record(v.string(), schema);
  return new option.Option(v.lazy((input) => (isObject(input) ? record : schema)));
}

export const TABLE_SCHEMA = {
  ...FIGURE_SCHEMA,
  /** The columns to show, in order. Default all. With `pivot`, these name the pivoted columns. */
  columns: option.array(option.string()),
  /** Column headers that replace the column names. */
  headers: createObjectOption<ByColumn<string>>(),
  /** Default: three significant digits. An integer column has 0 decimals unless it is named. */
  decimals: allowPerColumn(DECIMALS),
  /** The interval columns of each column of estimates: `{ uas: ["low", "high"] }`. */
  intervals: createObjectOption<ByColumn<IntervalColumns>>(),
  /** Which value is bold. Values that are equal after rounding tie. */
  best: allowPerColumn(option.oneOf(["max", "min"] as const)),
  /** Whether `best` compares within each column (the default) or within each row. */
  bestIn: option.oneOf(["column", "row"]),
  /** Long to wide format: a row for each value of `rows`, and a column for each of `columns`. */
  pivot: createObjectOption<{
    rows: string | readonly string[];
    columns: string;
    values: string;
  }>(),
  /** With `pivot`, shows the mean of the rows that map to the same cell. */
  average: option.boolean(),
};

export type TableOptions = option.Options<typeof TABLE_SCHEMA>;

export type ResultTable = FigureData<"table", TableOptions>;
