import { parseOptions, type Schema } from "../../validation/schema";
import { createFigure } from "../figure";
import type { Data } from "../rows";
import { resolvePlot } from "./marks";
import { type AnyPlotOptions, type Plot, PLOT_SCHEMAS, type PlotOptions } from "./options";

export type SeriesPlotOptions = PlotOptions<"forestPlot">;
export type LinePlotOptions = PlotOptions<"linePlot">;
export type ScatterPlotOptions = PlotOptions<"scatterPlot">;
export type BarPlotOptions = PlotOptions<"barPlot">;
export type HeatmapOptions = PlotOptions<"heatmap">;

export function createPlot(kind: Plot["kind"], data: Data, options: AnyPlotOptions): Plot {
  parseOptions<Schema>(kind, PLOT_SCHEMAS[kind], options);
  const plot = createFigure(kind, data, options) as Plot;
  resolvePlot(plot); // Throws for invalid rows now, not when the plot is rendered.
  return plot;
}

/** A line of `y` against `x` for each series. An `x` column of text is a categorical axis. */
export function linePlot(data: Data, options: LinePlotOptions): Plot {
  return createPlot("linePlot", data, options);
}

/** A point for each row. */
export function scatterPlot(data: Data, options: ScatterPlotOptions): Plot {
  return createPlot("scatterPlot", data, options);
}

/** Bars of height `y` for each category in `x`, one per series. */
export function barPlot(data: Data, options: BarPlotOptions): Plot {
  return createPlot("barPlot", data, options);
}

/** A dot plot: an estimate `x`, with its interval if any, on a line for each category in `y`. */
export function forestPlot(data: Data, options: SeriesPlotOptions): Plot {
  return createPlot("forestPlot", data, options);
}

/** A grid of the categories in `x` and `y`, shaded by `value`. */
export function heatmap(data: Data, options: HeatmapOptions): Plot {
  return createPlot("heatmap", data, options);
}
