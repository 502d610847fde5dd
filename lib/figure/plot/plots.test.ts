import { colord } from "colord";
import { expect, test } from "vitest";
import { barPlot, forestPlot, heatmap, linePlot, scatterPlot } from "./plots";
import { createPlotlySpec } from "./spec";

const xy = { x: "x", y: "y" };
const rows = [
  { model: "b", x: 2, y: 5, low: 4, high: 8 },
  { model: "b", x: 1, y: 3, low: 2, high: 4 },
  { model: "a", x: 1, y: 7, low: 6, high: 9 },
];
const getTraces = (plot) => createPlotlySpec(plot).data;

test("lines are sorted by x, follow seriesOrder, and differ in dash and marker", () => {
  const [a, b] = getTraces(linePlot(rows, { ...xy, series: "model", seriesOrder: ["a"] }));
  expect([a.name, b.name, b.x, b.y]).toEqual(["a", "b", [1, 2], [3, 5]]);
  expect(a.line.dash).not.toBe(b.line.dash);
  expect(a.marker.symbol).not.toBe(b.marker.symbol);
});

test("seriesNames and colors override the defaults", () => {
  const getStyles = (options) =>
    getTraces(linePlot(rows, { ...xy, series: "model", ...options })).map((t) => [
      t.name,
      t.line.color,
    ]);
  expect(getStyles({ seriesNames: { a: "Ours", elsewhere: "x" }, colors: { a: "teal" } })).toEqual([
    ["b", "#0b5394"],
    ["Ours", "#008080"],
  ]);
  expect(getStyles({ colors: ["#F00"] })[0]).toEqual(["b", "#ff0000"]);
  expect(() => getStyles({ seriesNames: { A: "Ours" } })).toThrow('Did you mean "a"?');
  expect(() => getStyles({ colors: ["tael"] })).toThrow('"tael" is not a colour');
});

test("nine series are distinguishable without colour", () => {
  const nine = [..."abcdefghi"].map((model) => ({ model, x: 1, y: 1 }));
  const [lines, bars] = [linePlot, barPlot].map((plot) =>
    getTraces(plot(nine, { ...xy, series: "model" })),
  );
  expect(new Set(lines.map((line) => line.marker.symbol)).size).toBe(9);
  const fills = bars.map(({ marker }) => marker.pattern.shape || colord(marker.color).isDark());
  expect(new Set(fills).size).toBe(9);
});

test("a long line's sampled markers are evenly spaced on a log axis", () => {
  const long = Array.from({ length: 1000 }, (_, i) => ({ x: i + 1, y: i }));
  const [line, markers] = getTraces(linePlot(long, { ...xy, logX: true }));
  expect(line.x).toHaveLength(1000);
  expect(markers.x.filter((x) => x !== null && x < 30).length).toBeGreaterThanOrEqual(3);
});

test("an interval is a band around a line, and error bars on bars and dots", () => {
  const options = { ...xy, series: "model", interval: ["low", "high"] };
  expect(getTraces(linePlot(rows, options))[0]).toMatchObject({ x: [1, 2, 2, 1], y: [2, 4, 8, 4] });
  const bars = { array: [3, 1], arrayminus: [1, 1] };
  expect(getTraces(barPlot(rows, options))[0].error_y).toMatchObject(bars);
  expect(getTraces(forestPlot(rows, { ...options, x: "y", y: "x" }))[0].error_x).toMatchObject(
    bars,
  );
});

test("axis ranges include every interval and reference, and zero for bars", () => {
  const options = { ...xy, series: "model", interval: ["low", "high"], references: [{ y: 1 }] };
  const [low, high] = createPlotlySpec(linePlot(rows, options)).layout.yaxis.range;
  expect(low > 0 && low < 1 && high > 9).toBe(true);
  expect(createPlotlySpec(barPlot(rows, options)).layout.yaxis.range[0]).toBe(0);
});

test("rows at the same position are rejected unless averaged", () => {
  expect(() => barPlot(rows, xy)).toThrow("2 rows would be drawn at x = 1");
  expect(getTraces(barPlot(rows, { ...xy, average: true }))[0]).toMatchObject({
    y: [5, 5],
    error_y: { array: [null, 2], arrayminus: [null, 2] },
  });
});

test("a heat map leaves missing cells empty", () => {
  const [{ z }] = getTraces(heatmap(rows, { x: "x", y: "model", value: "y" }));
  expect(z).toEqual([
    [5, 3],
    [null, 7],
  ]);
});

test("missing and infinite values are omitted", () => {
  const data = [null, NaN, -Infinity, 4].map((y, x) => ({ x, y }));
  expect(getTraces(scatterPlot(data, xy))[0]).toMatchObject({ x: [3], y: [4] });
});

test("a plot copies its rows", () => {
  const data = [{ x: 1, y: 2 }];
  const plot = linePlot(data, xy);
  data[0].y = 3;
  expect(plot.rows).toEqual([{ x: 1, y: 2 }]);
});

test.each([
  [[], xy, "no rows"],
  [undefined, xy, "Expected an array of rows"],
  [rows, { x: "x" }, 'needs the option "y"'],
  [rows, { x: "x", y: "constructor" }, 'no column "constructor". They have: model, x, y'],
  [rows, { x: "x", y: "model" }, 'Column "model" must contain numbers'],
  [rows, { ...xy, interval: "low" }, "must contain [low, high]"],
  [rows, { ...xy, interval: ["high", "low"] }, "reversed"],
  [[{ x: 1, y: 0 }], { ...xy, logY: true }, 'cannot show 0 in "y"'],
  [rows, { ...xy, facet: "model", facetColumns: 0 }, "facetColumns"],
  [[{ x: 1, y: null }], xy, "No row has finite values"],
])("invalid input %# throws an error that names the cause", (data, options, message) => {
  expect(() => scatterPlot(data, options)).toThrow(message);
});
