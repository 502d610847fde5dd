import get from "lodash/get";
import * as option from "../../validation/schema";
import type { IntervalColumns } from "../cells";
import { type FigureData, PICTURE_SCHEMA } from "../figure";
import { createObjectOption, DECIMALS } from "../options";

/** A line across every panel, at a value of x or of y. */
type Reference = ({ x: number } | { y: number }) & { label?: string };

const REFERENCE = option
  .unchecked<Reference>()
  .check((line) => get(line, "x", get(line, "y")) !== undefined, "an object with an x or a y");
const ORDER = option.array(option.unchecked<string | number>());

const PLOT_SCHEMA = {
  ...PICTURE_SCHEMA,
  /** The column on the horizontal axis. */
  x: option.string(),
  /** The column on the vertical axis. */
  y: option.string(),
  /** Axis titles. Default: the column name on a numeric axis. "" removes the title. */
  xTitle: option.string(),
  yTitle: option.string(),
  /** A column with a panel for each of its values. */
  facet: option.string(),
  facetOrder: ORDER,
  /** Panels per row. Default: up to 3, or 2 if there are 4 panels. */
  facetColumns: option.integer({ min: 1 }),
  /** The order of categories. Default: their order of appearance in the rows. */
  categoryOrder: ORDER,
  /** Draws the mean of rows at the same position, such as seeds, with their range as interval. */
  average: option.boolean(),
  /** Merged over the Plotly layout. Its text is Plotly markup, and is not escaped. */
  layout: createObjectOption<Record<string, unknown>>(),
};

const SERIES_SCHEMA = {
  ...PLOT_SCHEMA,
  /** A column with a colour, dash and marker for each of its values. */
  series: option.string(),
  seriesOrder: ORDER,
  /** The legend label of each value of `series`: `{ cll: "Likelihood" }`. */
  seriesNames: createObjectOption<Readonly<Record<string, string>>>(),
  /** CSS colours, in series order or by value of `series`. Dashes and markers are unchanged. */
  colors: createObjectOption<readonly string[] | Readonly<Record<string, string>>>(),
  /** Drawn as a band around a line, and as error bars in other plots. */
  interval: option.unchecked<IntervalColumns>(),
  references: option.array(REFERENCE),
  logX: option.boolean(),
  logY: option.boolean(),
  xRange: createObjectOption<readonly [number, number]>(),
  yRange: createObjectOption<readonly [number, number]>(),
  /** Computes the axis ranges of each panel separately. */
  independent: option.boolean(),
};

export const PLOT_SCHEMAS = {
  linePlot: {
    ...SERIES_SCHEMA,
    /** A column, such as the seed, with a thin line for each value in the style of its series. */
    group: option.string(),
  },
  scatterPlot: {
    ...SERIES_SCHEMA,
    /** A column of labels for the points. */
    label: option.string(),
  },
  barPlot: {
    ...SERIES_SCHEMA,
    /** Labels each bar with its value, to this many decimals. */
    decimals: DECIMALS,
  },
  forestPlot: SERIES_SCHEMA,
  heatmap: {
    ...PLOT_SCHEMA,
    /** The column that determines the cells' colours. */
    value: option.string(),
    valueTitle: option.string(),
    decimals: DECIMALS,
  },
};

type Schemas = typeof PLOT_SCHEMAS;
export type PlotKind = keyof Schemas;
export type PlotOptions<Kind extends PlotKind> = option.Options<Schemas[Kind]> &
  Record<Kind extends "heatmap" ? "x" | "y" | "value" : "x" | "y", string>;

/** The options of all kinds of plot, for the code that they share. */
export type AnyPlotOptions = PlotOptions<"linePlot"> &
  option.Options<Schemas["scatterPlot"] & Schemas["heatmap"]>;

export type Plot = { [Kind in PlotKind]: FigureData<Kind, PlotOptions<Kind>> }[PlotKind];
