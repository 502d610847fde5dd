import minBy from "lodash/minBy";
import range from "lodash/range";
import sortBy from "lodash/sortBy";
import uniq from "lodash/uniq";
import { formatNumber, trimPrecision } from "../numbers";
import { groupInOrder } from "../rows";
import { BLACK, FONT_SIZE, type SeriesStyle, tintColor } from "../theme";
import { type PlotlyObject, toAxisFraction } from "./axis";
import type { Frame, TraceContext } from "./frame";
import { createHeatmapTraces } from "./heatmap-traces";
import type { Mark, ResolvedPlot } from "./marks";
import { positionLabels } from "./point-labels";
import { escapePlotly, joinPlotlyLines } from "./text";

/** A line with more points shows only `SPARSE_MARKER_COUNT` markers. */
const MAX_MARKERS = 20;
const SPARSE_MARKER_COUNT = 7;
const BAR_GROUP_WIDTH = 0.8;
const HATCH_STYLE = { fillmode: "overlay", fgcolor: "#fff", size: 6, solidity: 0.25 };

function getCoordinates(marks: (Mark | null)[]): PlotlyObject {
  return {
    x: marks.map((mark) => mark && trimPrecision(mark.x)),
    y: marks.map((mark) => mark && trimPrecision(mark.y)),
  };
}

function createErrorBars(marks: Mark[], color: string): PlotlyObject | undefined {
  if (!marks.some((mark) => mark.interval)) return undefined;
  return {
    array: marks.map(({ interval, value }) => interval && trimPrecision(interval[1] - value)),
    arrayminus: marks.map(({ interval, value }) => interval && trimPrecision(value - interval[0])),
    color,
    thickness: 1.2,
    width: 2.5,
  };
}

function createMarker({ color, marker: symbol }: SeriesStyle, size: number): PlotlyObject {
  return { color, symbol, size: symbol === "circle" || symbol === "square" ? size : size + 1 };
}

function createBand(line: Mark[], { style, panel }: TraceContext): PlotlyObject {
  const floor = panel.y.isLog ? 10 ** Math.min(...panel.y.range) : -Infinity;
  const getEdge = (end: 0 | 1): Mark[] =>
    line.map((mark) => ({ ...mark, y: Math.max(floor, mark.interval?.[end] ?? mark.y) }));
  return {
    ...getCoordinates([...getEdge(0), ...getEdge(1).reverse()]),
    mode: "none",
    fill: "toself",
    fillcolor: style.color,
    opacity: 0.18,
    hoverinfo: "skip",
    showlegend: false,
  };
}

/** Selects marks that are evenly spaced on the axis, and staggered between series. */
function sampleMarks(marks: Mark[], { panel, dodge }: TraceContext): Mark[] {
  const nearest = range(SPARSE_MARKER_COUNT).map((i) => {
    const target = (i + 0.5 + dodge) / SPARSE_MARKER_COUNT;
    return minBy(marks, (mark) => Math.abs(toAxisFraction(panel.x, mark.x) - target))!;
  });
  return uniq(nearest);
}

function createLineTraces(context: TraceContext): PlotlyObject[] {
  const { style, dodge, plot } = context;
  // Series are offset within a category, so that their error bars do not overlap.
  const shift = plot.categories.x && plot.marks.some((mark) => mark.interval) ? 0.2 * dodge : 0;
  const marks = context.marks.map((mark) => ({ ...mark, x: mark.x + shift }));
  const lines = groupInOrder(sortBy(marks, "x"), (mark) => mark.group);
  const hasBand = (line: Mark[]): boolean =>
    line.length > 1 && !plot.categories.x && line.some((mark) => mark.interval);
  const isGrouped = plot.options.group !== undefined && lines.some((line) => line.length > 1);
  const joined = lines.flatMap((line, i) => (i === 0 ? line : [null, ...line]));
  const isDense = !isGrouped && joined.length > MAX_MARKERS;
  const main = {
    ...getCoordinates(joined),
    mode: isGrouped ? "lines" : "lines+markers",
    line: { color: style.color, dash: style.dash, width: isGrouped ? 1 : 1.8 },
    marker: createMarker(style, 6),
    error_y:
      lines.length === 1 && !hasBand(lines[0]) ? createErrorBars(lines[0], style.color) : undefined,
  };
  const bands = lines.filter(hasBand).map((line) => createBand(line, context));
  if (!isDense) return [...bands, main];
  // The nulls stop the marker trace from drawing the line that its legend entry shows.
  const points = getCoordinates(sampleMarks(marks, context).flatMap((mark) => [mark, null]));
  const markers = { ...main, ...points, error_y: undefined, hoverinfo: "skip" };
  return [...bands, { ...main, mode: "lines", showlegend: false }, markers];
}

/** A separate trace keeps "Aa" out of the legend. Transparent markers of `size` offset the text. */
function createLabelTrace(marks: Mark[], size: number, sides: string[]): PlotlyObject {
  return {
    ...getCoordinates(marks),
    mode: "markers+text",
    marker: { size, opacity: 0 },
    text: marks.map((mark) => escapePlotly(mark.label)),
    textposition: sides,
    textfont: { size: FONT_SIZE.small },
    hoverinfo: "skip",
    showlegend: false,
  };
}

function createScatterTraces(context: TraceContext): PlotlyObject[] {
  const { marks, style, plot } = context;
  const trace = {
    ...getCoordinates(marks),
    mode: "markers",
    marker: { ...createMarker(style, plot.marks.length > 300 ? 4 : 7), opacity: 0.85 },
    error_y: createErrorBars(marks, style.color),
  };
  if (plot.options.label === undefined) return [trace];
  return [trace, createLabelTrace(marks, 7, positionLabels(context))];
}

function createBarTraces({ marks, style, dodge, plot }: TraceContext): PlotlyObject[] {
  const width = BAR_GROUP_WIDTH / plot.series.length;
  const shift = BAR_GROUP_WIDTH * dodge;
  const pattern = { shape: style.hatch, ...HATCH_STYLE };
  const bars = {
    type: "bar",
    ...getCoordinates(marks),
    width: 0.92 * width,
    offset: shift - 0.46 * width,
    marker: { color: tintColor(style.color, 0.85), pattern },
    error_y: createErrorBars(marks, BLACK),
  };
  const { decimals } = plot.options;
  if (decimals === undefined) return [bars];
  const anchors = marks.map((mark) => {
    const y = mark.interval?.[mark.y < 0 ? 0 : 1] ?? mark.y;
    return { ...mark, x: mark.x + shift, y, label: formatNumber(mark.y, decimals) };
  });
  const sides = marks.map((mark) => (mark.y < 0 ? "bottom center" : "top center"));
  return [bars, createLabelTrace(anchors, 6, sides)];
}

function createForestTraces({ marks, style, dodge, plot }: TraceContext): PlotlyObject[] {
  const shift = (plot.marks.some((mark) => mark.interval) ? 0.68 : 0.24) * dodge;
  const trace = {
    ...getCoordinates(marks.map((mark) => ({ ...mark, y: mark.y + shift }))),
    mode: "markers",
    marker: createMarker(style, 7),
    error_x: createErrorBars(marks, style.color),
    hoverinfo: "x+name",
  };
  return [trace];
}

const TRACE_BUILDERS = {
  linePlot: createLineTraces,
  scatterPlot: createScatterTraces,
  barPlot: createBarTraces,
  forestPlot: createForestTraces,
  heatmap: createHeatmapTraces,
};

export function createTraces(plot: ResolvedPlot, frame: Frame): PlotlyObject[] {
  const sorted = sortBy(plot.marks, "series");
  const groups = groupInOrder(sorted, (mark) => `${mark.series} ${mark.facet}`);
  const traces = groups.flatMap((marks, i): PlotlyObject[] => {
    const { series, facet } = marks[0];
    const panel = frame.panels[facet];
    const shared = {
      type: "scatter",
      name: joinPlotlyLines(frame.legend.entries[series]),
      legendgroup: String(series),
      showlegend: plot.kind !== "heatmap" && series !== groups[i - 1]?.[0].series,
      xaxis: panel.xref,
      yaxis: panel.yref,
    };
    const dodge = (series + 0.5) / plot.series.length - 0.5;
    const context = { marks, style: plot.series[series], dodge, panel, plot, frame };
    return TRACE_BUILDERS[plot.kind](context).map((trace) => ({ ...shared, ...trace }));
  });
  return sortBy(traces, (trace) => !trace.fill); // Bands are drawn below all lines.
}
