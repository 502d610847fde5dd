import { getExtent } from "../numbers";
import type { Mark, ResolvedPlot } from "./marks";

export type Direction = "x" | "y";
export type PlotlyObject = Record<string, unknown>;

/** The range is computed here, so that labels can be positioned before Plotly renders. */
export interface Axis {
  /** From left to right, or bottom to top. On a log axis the values are base-10 logarithms. */
  range: [number, number];
  isLog: boolean;
  /** The distinct x values, such as 1, 2, 4, 8, if they are suitable as ticks. */
  dataTicks?: number[];
}

const PADDING = 0.05;
const LABEL_PADDING = 0.12;

/** Converts `value` to the units of `range`. */
export function toAxisUnits(axis: Pick<Axis, "isLog">, value: number): number {
  return axis.isLog ? Math.log10(value) : value;
}

/** The position of `value` along `axis`, from 0 to 1. */
export function toAxisFraction(axis: Axis, value: number): number {
  return (toAxisUnits(axis, value) - axis.range[0]) / (axis.range[1] - axis.range[0]);
}

/** The distinct x values, if they are short integers whose labels would not overlap. */
function findDataTicks(axis: Axis, marks: Mark[]): number[] | undefined {
  const values = [...new Set(marks.map((mark) => mark.x))].sort((a, b) => a - b);
  const fractions = values.map((value) => toAxisFraction(axis, value));
  const minGap = 0.03 * (1 + String(values.at(-1)).length);
  const areApart = fractions.every(
    (fraction, i) => i === 0 || fraction - fractions[i - 1] > minGap,
  );
  const areShort = values.every((value) => Number.isInteger(value) && Math.abs(value) < 1e7);
  return areApart && areShort ? values : undefined;
}

export function computeAxis(plot: ResolvedPlot, facet: number, direction: Direction): Axis {
  const { options } = plot;
  const count = plot.categories[direction]?.length;
  if (count !== undefined) {
    const range: Axis["range"] = direction === "x" ? [-0.5, count - 0.5] : [count - 0.5, -0.5];
    return { range, isLog: false };
  }

  const isLog = Boolean(direction === "x" ? options.logX : options.logY);
  const isValueAxis = direction === plot.valueKey;
  const inPanel = plot.marks.filter((mark) => mark.facet === facet);
  const marks = options.independent && inPanel.length > 0 ? inPanel : plot.marks;
  const includesZero = plot.kind === "barPlot" && !isLog;
  const fixedRange = direction === "x" ? options.xRange : options.yRange;
  const values = [
    ...marks.flatMap((mark) => [mark[direction], ...((isValueAxis && mark.interval) || [])]),
    ...(options.references ?? []).flatMap((line) => Reflect.get(line, direction) ?? []),
    ...(includesZero ? [0] : []),
  ];
  const toUnits = (value: number): number => toAxisUnits({ isLog }, value);
  const drawable = values.map(toUnits).filter(Number.isFinite);
  const [low, high] = getExtent(drawable);
  const hasLabels = options.label !== undefined || options.decimals !== undefined;
  const padding = (high - low || Math.abs(high) || 1) * (hasLabels ? LABEL_PADDING : PADDING);
  const minBarHeight = plot.kind === "barPlot" && isLog ? 0.3 : 0;
  const range = (fixedRange?.map(toUnits) ?? [
    includesZero && low === 0 ? 0 : low - padding - minBarHeight,
    includesZero && high === 0 && low < 0 ? 0 : high + padding,
  ]) as Axis["range"];
  if (!range.every(Number.isFinite) || range[0] === range[1]) {
    const expected = `two different ${isLog ? "positive" : "finite"} numbers`;
    throw new RangeError(`${direction}Range must be ${expected}, got [${fixedRange}].`);
  }

  const axis = { range, isLog };
  const usesDataTicks = plot.kind === "linePlot" && direction === "x" && !fixedRange;
  return usesDataTicks ? { ...axis, dataTicks: findDataTicks(axis, marks) } : axis;
}
