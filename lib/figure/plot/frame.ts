import mapValues from "lodash/mapValues";
import sum from "lodash/sum";
import { computePageSize } from "../page";
import { measureMaxWidth, measureTextWidth, WIDTH_SAFETY_FACTOR, wrapText } from "../text/measure";
import { FONT_SIZE, type SeriesStyle } from "../theme";
import { type Axis, computeAxis, type Direction, toAxisFraction } from "./axis";
import type { Mark, ResolvedPlot } from "./marks";
import type { AnyPlotOptions } from "./options";
import { getLineHeight, measureHeight, wrapTexts } from "./text";
import { measureTicks } from "./ticks";

const { title: TITLE, body: BODY, label: LABEL, small: SMALL } = FONT_SIZE;
const PADDING = 10;
const TICK_SPACE = 8;
const SWATCH_WIDTH = 44;
const LEGEND_ROW_HEIGHT = 19;
const COLOR_BAR_WIDTH = 80;
const MIN_PANEL_SIZE = 40;
/** The approximate width of a y axis, and the minimum width of panels that share a row. */
const Y_AXIS_WIDTH = 70;
const MIN_FACET_WIDTH = 125;
export const TITLE_GAP = 8;
export const SLANT_DEGREES = 45;

export class PlotSizeError extends RangeError {}

export interface Panel {
  x: Axis;
  y: Axis;
  /** Plotly's names for the axes of successive panels: x, x2, x3 and so on. */
  xref: string;
  yref: string;
  row: number;
  column: number;
  isLastInColumn: boolean;
  isLastInRow: boolean;
}

/** The geometry of a plot in pixels, and its titles and labels wrapped into lines. */
export interface Frame {
  width: number;
  height: number;
  margin: { l: number; r: number; t: number; b: number };
  panels: Panel[];
  panelSize: { width: number; height: number };
  gap: { x: number; y: number };
  title: string[];
  axisTitles: { x: string[]; y: string[] };
  categories: { x?: string[][]; y?: string[][] };
  isSlanted: boolean;
  facetTitles: string[][];
  legend: { side: "top" | "right" | "none"; entries: string[][] };
  /** The height above a panel of its reference labels, and of those plus its facet title. */
  referenceHeight: number;
  headerHeight: number;
  /** The width of the reference labels to the right of the panels. */
  referenceWidth: number;
}

/** The marks of one series in one panel, and the context for their traces. */
export interface TraceContext {
  marks: Mark[];
  style: SeriesStyle;
  /** The offset of the series among the others within a category, from -0.5 to 0.5. */
  dodge: number;
  panel: Panel;
  plot: ResolvedPlot;
  frame: Frame;
}

/** The width and height of a panel when the page has no fixed size. */
function getPreferredSize(plot: ResolvedPlot, columns: number, yLabelHeight: number): number[] {
  const { kind, options, categories, series } = plot;
  const [xCount, yCount] = [categories.x?.length ?? 0, categories.y?.length ?? 0];
  if (kind === "heatmap") {
    const [cellWidth, cellHeight] = Math.max(xCount, yCount) <= 20 ? [44, 28] : [16, 16];
    const rowHeight = Math.max(cellHeight, yLabelHeight);
    return [Math.max(120, xCount * cellWidth), Math.max(90, yCount * rowHeight)];
  }
  const [width, height] = [[420, 290][columns - 1] ?? 220, columns === 1 ? 250 : 210];
  if (kind === "forestPlot") {
    const rowHeight = Math.max(20, 8 + 8 * series.length, yLabelHeight + 6);
    return [width * 0.85, Math.max(60, yCount * rowHeight)];
  }
  if (kind !== "barPlot") return [Math.max(width, xCount * 22), height];
  const barWidth = options.decimals === undefined ? 11 : 24 + 6 * options.decimals;
  const minWidth = Math.min(width, 100 + 60 * xCount * series.length);
  return [Math.max(minWidth, xCount * Math.max(22, (barWidth * series.length) / 0.8)), height];
}

/** Wraps category labels, and slants them if they do not fit a `slot` pixels wide. */
function fitCategories(names: string[], slot: number): { labels: string[][]; isSlanted: boolean } {
  const upright = wrapTexts(names, LABEL, (slot - 6) / WIDTH_SAFETY_FACTOR);
  // A long label may extend into its neighbours' slots, but not into the margins.
  const widths = [slot, ...upright.map((lines) => measureMaxWidth(lines, LABEL) + 2), slot];
  const areApart = widths.slice(1).every((width, i) => width + widths[i] <= 2 * slot);
  if (areApart && upright.every((lines) => lines.length <= 4)) {
    return { labels: upright, isSlanted: false };
  }
  const wrapped = [150, 220]
    .map((width) => wrapTexts(names, LABEL, width))
    .find((labels) => measureHeight(labels, LABEL) + getLineHeight(LABEL) <= Math.SQRT1_2 * slot);
  return { labels: wrapped ?? names.map((name) => [name]), isSlanted: true };
}

/** The lowest tier in which the label of each vertical reference line overlaps no other, or -1. */
export function assignLabelTiers(options: AnyPlotOptions, axis: Axis, width: number): number[] {
  const labels: { tier: number; middle: number; halfWidth: number }[] = [];
  return (options.references ?? []).map((line) => {
    if (!("x" in line) || !line.label) return -1;
    const middle = toAxisFraction(axis, line.x) * width;
    const halfWidth = measureTextWidth(line.label, SMALL) / 2 + 5;
    const overlapping = labels.filter((b) => Math.abs(b.middle - middle) < b.halfWidth + halfWidth);
    let tier = 0;
    while (overlapping.some((other) => other.tier === tier)) tier++;
    labels.push({ tier, middle, halfWidth });
    return tier;
  });
}

/**
 * Lays out a plot from measured text. The figure grows to fit its labels, unless its size is fixed,
 * in which case the panels shrink.
 */
export function computeFrame(plot: ResolvedPlot): Frame {
  const { options, categories, facets } = plot;
  const count = facets.length;
  const page = computePageSize(options);
  const fixedWidth = page.width && Math.floor(page.width);
  const fixedHeight = page.height && Math.floor(page.height);
  const panelsWidth = (fixedWidth ?? Infinity) - Y_AXIS_WIDTH;
  const maxColumns = Math.max(1, Math.floor(panelsWidth / MIN_FACET_WIDTH));
  const defaultColumns = Math.min(maxColumns, count === 4 ? 2 : 3);
  const columns = Math.min(count, options.facetColumns ?? defaultColumns);
  const rows = Math.ceil(count / columns);
  const panels = facets.map((_, i) => ({
    x: computeAxis(plot, i, "x"),
    y: computeAxis(plot, i, "y"),
    xref: `x${i > 0 ? i + 1 : ""}`,
    yref: `y${i > 0 ? i + 1 : ""}`,
    row: Math.floor(i / columns),
    column: i % columns,
    isLastInColumn: i + columns >= count,
    isLastInRow: i === count - 1 || i % columns === columns - 1,
  }));
  const yLabels = categories.y && wrapTexts(categories.y, LABEL, Math.min(210, 0.5 * panelsWidth));
  const preferred = getPreferredSize(plot, columns, measureHeight(yLabels ?? [], LABEL));
  // A narrow page also reduces the panel height, unless the y axis is categorical.
  if (!yLabels)
    preferred[1] = Math.min(preferred[1], Math.max(150, (0.66 * panelsWidth) / columns));
  const getTitle = (axis: Direction): string =>
    options[`${axis}Title`] ?? (categories[axis] ? "" : options[axis]);
  const measureTitle = (lines: string[]): number =>
    lines.join("") ? measureHeight([lines], BODY) + TITLE_GAP : 0;

  const titleSpan = Math.max(preferred[1] + (rows === 1 ? 30 : 0), 120);
  const yTitle = wrapText(getTitle("y"), BODY, fixedHeight ? fixedHeight / rows - 70 : titleSpan);
  const measureAxis = (axis: Direction): number =>
    Math.max(...panels.map((panel) => measureTicks(panel[axis])));
  const yTickWidth = yLabels ? measureMaxWidth(yLabels.flat(), LABEL) : measureAxis("y");
  const references = options.references ?? [];
  const sideLabels = references.flatMap((line) => ("y" in line && line.label) || []);
  const referenceWidth = sideLabels.length > 0 ? measureMaxWidth(sideLabels, SMALL) + 6 : 0;
  // The label of a tick at the edge of a panel extends half its width past the edge.
  const xTickWidth = categories.x ? 0 : measureAxis("x");
  const gapX = Math.max(options.independent && !yLabels ? yTickWidth + 26 : 24, xTickWidth);

  const getPanelWidth = (margins: number): number =>
    fixedWidth ? (fixedWidth - margins - gapX * (columns - 1)) / columns : preferred[0];
  let left = PADDING + measureTitle(yTitle) + yTickWidth + TICK_SPACE;
  const sideWidth = Math.max(referenceWidth, plot.kind === "heatmap" ? COLOR_BAR_WIDTH : 12);
  let right = Math.max(PADDING + sideWidth, xTickWidth / 2);
  const names = plot.series.map(({ name }) => name);
  const legendWidth = sum(names.map((name) => measureTextWidth(name, LABEL) + SWATCH_WIDTH));
  const maxLegendWidth = columns * getPanelWidth(left + right);
  const perRow = Math.floor(maxLegendWidth / (measureMaxWidth(names, LABEL) + SWATCH_WIDTH));
  const legendRows = legendWidth <= maxLegendWidth ? 1 : Math.ceil(names.length / perRow);
  // With a fixed width, a legend on the right would narrow the panels.
  const fitsOnTop = legendRows <= (fixedWidth ? 4 : 1);
  const legendSide = options.series === undefined ? "none" : fitsOnTop ? "top" : "right";
  const isLegendRight = legendSide === "right";
  const entries = wrapTexts(names, LABEL, isLegendRight ? 170 : Infinity);
  if (isLegendRight) right += measureMaxWidth(entries.flat(), LABEL) + SWATCH_WIDTH + PADDING;

  const slotWidth = getPanelWidth(left + right) / (categories.x?.length ?? 1);
  const { labels: xLabels, isSlanted } = fitCategories(categories.x ?? [], slotWidth);
  const slantedWidths = xLabels.map((lines) => Math.SQRT1_2 * measureMaxWidth(lines, LABEL));
  if (isSlanted)
    left = Math.max(left, ...slantedWidths.map((extent, i) => PADDING + extent - i * slotWidth));
  const panelWidth = getPanelWidth(left + right);
  const width = left + right + columns * panelWidth + (columns - 1) * gapX;

  const title = options.title
    ? wrapText(options.title, TITLE, (width - 2 * PADDING) / WIDTH_SAFETY_FACTOR, true)
    : [];
  const xTitle = wrapText(getTitle("x"), BODY, panelWidth + gapX / 2);
  const facetTitles = wrapTexts(facets, BODY, panelWidth);
  const tiers = panels.flatMap((panel) => assignLabelTiers(options, panel.x, panelWidth));
  const referenceHeight = getLineHeight(SMALL) * (1 + Math.max(-1, ...tiers));
  const headerHeight = referenceHeight + (options.facet ? measureHeight(facetTitles, BODY) + 4 : 0);
  const xTickHeight = isSlanted
    ? Math.max(...slantedWidths) + measureHeight(xLabels, LABEL)
    : measureHeight([["0"], ...xLabels], LABEL);
  const footerHeight = TICK_SPACE + xTickHeight + measureTitle(xTitle);
  const legendSpace = legendSide === "top" ? 9 + LEGEND_ROW_HEIGHT * legendRows : 6;
  const top = PADDING + measureHeight([title], TITLE) + legendSpace + headerHeight;
  const bottom = footerHeight + PADDING + (plot.sample ? getLineHeight(SMALL) : 0);
  const gapY = headerHeight + TICK_SPACE + xTickHeight + 12;

  const legendHeight = sum(entries.map((lines) => measureHeight([lines], LABEL) + 4)) + 12;
  const panelHeight = fixedHeight
    ? (fixedHeight - top - bottom - gapY * (rows - 1)) / rows
    : Math.max(preferred[1], isLegendRight ? legendHeight / rows : 0);
  const clipsLegend = isLegendRight && top + legendHeight > (fixedHeight ?? Infinity);
  if (clipsLegend || !(Math.min(panelWidth, panelHeight) >= MIN_PANEL_SIZE)) {
    throw new PlotSizeError(`${plot.kind}: width or height is too small for the labels.`);
  }
  return {
    width: Math.round(width),
    height: Math.round(top + bottom + rows * panelHeight + (rows - 1) * gapY),
    margin: mapValues({ l: left, r: right, t: top, b: bottom }, Math.round),
    panels,
    panelSize: { width: panelWidth, height: panelHeight },
    gap: { x: gapX, y: gapY },
    title,
    axisTitles: { x: xTitle, y: yTitle },
    categories: { x: categories.x && xLabels, y: yLabels },
    isSlanted,
    facetTitles,
    legend: { side: legendSide, entries },
    referenceHeight,
    headerHeight,
    referenceWidth,
  };
}
