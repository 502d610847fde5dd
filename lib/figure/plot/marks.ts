import difference from "lodash/difference";
import mean from "lodash/mean";
import type { Row } from "../../experiment";
import { formatSuggestion } from "../../validation/options";
import { getCell, getInterval, getNumber, getOwn, getText } from "../cells";
import { toHexColor } from "../color";
import type { FigureData } from "../figure";
import { getExtent } from "../numbers";
import { groupInOrder, listLevels, requireColumns } from "../rows";
import { getSeriesStyle, type SeriesStyle } from "../theme";
import type { AnyPlotOptions, PlotKind } from "./options";

type AnyPlot = FigureData<PlotKind, AnyPlotOptions>;

/** One point, bar or cell. `facet`, `series` and categories are indices into a `ResolvedPlot`. */
export interface Mark {
  facet: number;
  series: number;
  group: string;
  label: string;
  x: number;
  y: number;
  /** The dependent variable: equal to `y`, or to `x` in a forest plot, or the value of a cell. */
  value: number;
  interval: [number, number] | null;
}

/** `name` is the legend label. */
export type Series = SeriesStyle & { name: string };

/** A plot whose rows have been converted to marks. */
export interface ResolvedPlot extends AnyPlot {
  /** The option that names the dependent variable. */
  valueKey: "x" | "y" | "value";
  marks: Mark[];
  facets: string[];
  series: Series[];
  /** The categories along each axis; undefined where it is numeric. */
  categories: { x?: string[]; y?: string[] };
}

function containsText(rows: readonly Row[], column: string): boolean {
  return rows.some((row) => {
    const cell = getCell(row, column);
    return typeof cell === "boolean" || (typeof cell === "string" && !/^-?Infinity$/.test(cell));
  });
}

/** Averages the marks that have the same position, or throws if `average` is not set. */
function mergeDuplicates(plot: ResolvedPlot): ResolvedPlot {
  const { kind, options, valueKey, categories } = plot;
  const axes = (["x", "y"] as const).filter((axis) => axis !== valueKey);
  const groups = groupInOrder(plot.marks, (mark) =>
    [mark.facet, mark.series, ...axes.map((axis) => mark[axis]), mark.group].join(),
  );
  const marks = groups.map((group): Mark => {
    const [mark] = group;
    if (group.length === 1) return mark;
    if (!options.average) {
      const position = axes.map((a) => `${options[a]} = ${categories[a]?.[mark[a]] ?? mark[a]}`);
      throw new Error(
        `${kind}: ${group.length} rows would be drawn at ${position.join(", ")}. ` +
          "Separate them with `series`, `facet` or a line's `group`, or pass `average: true`.",
      );
    }
    const values = group.map(({ value }) => value).sort((a, b) => a - b);
    const value = mean(values);
    return { ...mark, value, [valueKey]: value, interval: getExtent(values) };
  });
  return { ...plot, marks };
}

/**
 * One mapping may be shared by plots of different series, so an unknown key is rejected only if it
 * is probably a typo of a series without an entry, or if no key matches.
 */
function lookUpBySeries(
  name: string,
  mapping: object = {},
  levels: string[],
): (string | undefined)[] {
  const unset = levels.filter((level) => getOwn(mapping as Row, level) === undefined);
  for (const key of difference(Object.keys(mapping), levels)) {
    const hint = formatSuggestion(key, unset);
    if (hint || unset.length === levels.length) {
      throw new Error(`${name}: "${key}" is not one of the series ${levels.join(", ")}.${hint}`);
    }
  }
  return levels.map((level) => getOwn(mapping as Record<string, string>, level));
}

function createSeries(levels: string[], { seriesNames, colors }: AnyPlotOptions): Series[] {
  const names = lookUpBySeries("seriesNames", seriesNames, levels);
  const palette = Array.isArray(colors) ? colors : lookUpBySeries("colors", colors, levels);
  return levels.map((level, i) => ({
    ...getSeriesStyle(i),
    ...(palette[i] !== undefined && { color: toHexColor(palette[i]) }),
    name: names[i] ?? level,
  }));
}

/** Rows whose position or value is missing or infinite are omitted. */
export function resolvePlot(plot: AnyPlot): ResolvedPlot {
  const { kind, rows, options } = plot;
  const { x, y, facet, group, label, interval } = options;
  const valueKey: ResolvedPlot["valueKey"] =
    kind === "forestPlot" ? "x" : kind === "heatmap" ? "value" : "y";
  const missing = (["x", "y", valueKey] as const).find((key) => options[key] === undefined);
  if (missing) throw new Error(`${kind} needs the option "${missing}", the name of a column.`);
  requireColumns(rows, [x, y, options.value, facet, options.series, group, label, interval]);
  if (options.average && interval) {
    throw new Error("Intervals cannot be averaged: pass `average` or `interval`, not both.");
  }

  const hasCategoricalX =
    valueKey !== "x" && (kind === "barPlot" || kind === "heatmap" || containsText(rows, x));
  const categories = {
    x: hasCategoricalX ? listLevels(rows, x, options.categoryOrder) : undefined,
    y: valueKey === "y" ? undefined : listLevels(rows, y, options.categoryOrder),
  };
  const getPosition = (row: Row, axis: "x" | "y"): number | null =>
    categories[axis]?.indexOf(getText(row, options[axis])) ?? getNumber(row, options[axis]);
  const facets = listLevels(rows, facet, options.facetOrder);
  const levels = listLevels(rows, options.series, options.seriesOrder);

  const marks = rows
    .map((row) => ({
      facet: facets.indexOf(getText(row, facet)),
      series: levels.indexOf(getText(row, options.series)),
      group: getText(row, group),
      label: getText(row, label),
      x: getPosition(row, "x"),
      y: getPosition(row, "y"),
      value: getNumber(row, options[valueKey]!),
      interval: getInterval(row, interval),
    }))
    .filter((mark): mark is Mark => mark.x !== null && mark.value !== null);
  if (marks.length === 0) throw new Error(`No row has finite values of both "${x}" and "${y}".`);
  for (const axis of ["x", "y"] as const) {
    if (categories[axis] || !options[axis === "x" ? "logX" : "logY"]) continue;
    const [low] = getExtent(marks.map((mark) => mark[axis]));
    if (low <= 0) throw new RangeError(`A log axis cannot show ${low} in "${options[axis]}".`);
  }

  const series = createSeries(levels, options);
  const result = { ...plot, valueKey, marks, facets, categories, series };
  return kind === "scatterPlot" && !options.average ? result : mergeDuplicates(result);
}
