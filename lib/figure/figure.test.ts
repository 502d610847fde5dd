import { expect, test } from "vitest";
import * as figures from ".";
import { arcScores } from "../inference";
import { sentenceOf } from "../treebank";

const rows = [{ a: 1, b: 2 }];

test.each([
  ...["linePlot", "scatterPlot", "barPlot", "forestPlot", "heatmap", "table"].map((kind) => [
    kind,
    [rows],
  ]),
  ["arcDiagram", [["hi"], [-1, 0]]],
  ["alignmentDiagram", [["a"], ["b"], [[1]]]],
  ["chartDiagram", [arcScores(1, () => 0)]],
  ["graphDiagram", [[{ id: "a", x: 0, y: 0 }], []]],
  ["treeDiagram", [{ label: "S", children: ["hi"] }]],
])("%s rejects a misspelt option", (kind, data) => {
  expect(() => figures[kind](...data, { titel: "x" })).toThrow('Did you mean "title"?');
});

test.each([
  [
    'best must be one of "max", "min", got "maximum"',
    () => figures.table(rows, { best: "maximum" }),
  ],
  [
    'best[a] must be one of "max", "min", got "least"',
    () => figures.table(rows, { best: { a: "least" } }),
  ],
  ['got "rows". Did you mean "row"?', () => figures.table(rows, { best: "max", bestIn: "rows" })],
  ['tags "pos"', () => figures.arcDiagram(sentenceOf(["hi"]), { tags: "pos" })],
  [
    'positions must be one of "root", "fenceposts", got "fence"',
    () =>
      figures.chartDiagram(
        arcScores(1, () => 0),
        { positions: "fence" },
      ),
  ],
  ['shape "box"', () => figures.graphDiagram([{ id: "a", x: 0, y: 0, shape: "box" }], [])],
  ["an x or a y", () => figures.linePlot(rows, { x: "a", y: "b", references: [{ at: 1 }] })],
])("a value that would be ignored is rejected: %s", (message, createFigure) => {
  expect(createFigure).toThrow(message);
});

test.each([
  ["logY must be true or false", () => figures.linePlot(rows, { x: "a", y: "b", logY: "no" })],
  ["colors must be an object", () => figures.barPlot(rows, { x: "a", y: "b", colors: "teal" })],
  ["decimals must be an integer", () => figures.arcDiagram(["a"], { decimals: -1 })],
  ["decimals[a] must be an integer", () => figures.table(rows, { decimals: { a: 0.5 } })],
  ["spacing must be above 0", () => figures.graphDiagram([], [], { spacing: 0 })],
  ["title must be a string", () => figures.restyle(figures.arcDiagram(["a"]), { title: 1 })],
  ['not "tags"', () => figures.restyle(figures.arcDiagram(["a"]), { tags: ["N"] })],
  [
    'Unknown a "2"',
    () => figures.table(rows, { pivot: { rows: "b", columns: "a", values: "b" }, columns: ["2"] }),
  ],
])("an invalid option throws when the figure is created: %s", (message, createFigure) => {
  expect(createFigure).toThrow(message);
});

test("a figure stores its options in their order, without defaults", () => {
  const nodes = [{ id: "a", x: 0, y: 0 }];
  const stored = [
    figures.linePlot(rows, { y: "b", title: undefined, x: "a" }),
    figures.arcDiagram(["a"], { labels: false }),
    figures.graphDiagram(nodes, []),
    figures.restyle(figures.table(rows, { best: "max" }), { name: "t" }),
  ].map(({ options }) => JSON.stringify(options));
  expect(stored).toEqual([
    '{"y":"b","x":"a"}',
    '{"words":["a"],"tags":[]}',
    JSON.stringify({ nodes }),
    '{"best":"max","name":"t"}',
  ]);
});
