import { describe, expect, test } from "vitest";
import { seededRandom } from "../math";
import {
  arcScores,
  binaryTrees,
  chartItems,
  defineChart,
  projectiveTrees,
  scoreTable,
  spanningTrees,
  spanScores,
} from ".";
import { testDistributionContract } from "./contract.testing";
import { computeCartesianProduct, createRange } from "./enumeration.testing";

const enumerateSubsets = (items) =>
  computeCartesianProduct(items.map((item) => [[], [item]])).map((choices) => choices.flat());

describe("segmentations, which read scores down a column", () => {
  const segmentations = defineChart((chart, span) => {
    const prefix = chart.items("prefix", chart.n + 1);
    chart.add(prefix(0));
    for (let j = 1; j <= chart.n; j++)
      chart.add(prefix(j), prefix([0, j - 1]), span([0, j - 1], j));
    return prefix(chart.n);
  });
  testDistributionContract({
    maxSize: 6,
    build: (n, sampleScore) => segmentations(spanScores(n, sampleScore)),
    enumerate: (n) =>
      enumerateSubsets(createRange(n - 1, 1)).map((cuts) => {
        const spans = [...cuts, n].map((end, i) => [cuts[i - 1] ?? 0, end]);
        return { structure: { spans }, parts: spans.map((span) => [0, ...span]) };
      }),
  });
});

describe("non-empty subsets, where structures contain one another and shared scores repeat", () => {
  const subsets = defineChart((chart, member, shared) => {
    const endingAt = chart.items("ending at", chart.n);
    const total = chart.items("total");
    for (let i = 0; i < chart.n; i++) {
      chart.add(endingAt(i), member(i), shared(0), shared(0), shared(1));
      chart.add(endingAt(i), member(i), shared(1), endingAt([0, i - 1]));
    }
    chart.add(total(), endingAt([0, chart.n - 1]));
    return total();
  });
  testDistributionContract({
    maxSize: 5,
    build: (n, sampleScore) => subsets(scoreTable([n], sampleScore), scoreTable([2], sampleScore)),
    enumerate: (n) =>
      enumerateSubsets(createRange(n))
        .slice(1)
        .map((members) => ({
          structure: { cells: members.map((i) => [i]) },
          parts: [
            [1, 0],
            [1, 0],
            ...members.flatMap((i) => [
              [0, i],
              [1, 1],
            ]),
          ],
        })),
  });
});

test("a table can be read along all three of its axes, and unbuilt items are 0", () => {
  const threeAxes = defineChart((chart, score) => {
    const cube = chart.items("cube", 2, 2, 2);
    const total = chart.items("total");
    for (const index of computeCartesianProduct([
      [0, 1],
      [0, 1],
      [0, 1],
    ]).slice(0, -1))
      chart.add(cube(...index), score(...index));
    chart.add(total(), cube([0, 1], 1, 0), cube(1, [0, 1], 0), cube(1, 0, [0, 1]));
    chart.add(total(), cube([0, 1], 1, 1));
    return total();
  });
  const getWeight = (i, j, k) => 2 + 4 * i + 2 * j + k;
  const result = threeAxes(scoreTable([2, 2, 2], (...index) => Math.log(getWeight(...index))));
  const total = 4 * 6 * 6 + 8 * 8 * 7 + 5;
  expect(Math.exp(result.logPartition())).toBeCloseTo(total, 9);
  expect(result.marginals().at(1, 1, 0)).toBeCloseTo((2 * 8 * 8 * 7) / total, 12);
});

test("sums are exact when an intermediate product underflows", () => {
  const triple = defineChart((chart, a, b, c) => {
    const total = chart.items("total");
    chart.add(total(), a([0, 1]), b([0, 1]), c([0, 1]));
    return total();
  });
  const createPair = (first, second) => scoreTable([2], (i) => (i ? second : first));
  const result = triple(createPair(-400, -50), createPair(-400, -50), createPair(700, 0));
  expect(result.logPartition()).toBeCloseTo(Math.log(2) - 100, 10);
});

test.each([
  [/outside its 3 table/, (chart, item) => chart.add(item(3))],
  [
    /item\(0\) is added to after it was used/,
    (chart, item) => [chart.add(item(1), item(0)), chart.add(item(0))],
  ],
  [/item\(0\) is added to after it was used/, (chart, item) => chart.add(item(0), item(0))],
  [/differ in length/, (chart, item, score) => chart.add(item(2), item([0, 1]), score([0, 2]))],
  [
    /more than 3 slices/,
    (chart, item, score) => chart.add(item(2), ...createRange(4).map(() => score([0, 1]))),
  ],
  [/must be a single item/, (chart, _, score) => chart.add(score(0))],
  [/got 0.5/, (chart, item) => chart.add(item(0), 0.5)],
])("an invalid description is rejected: %s", (message, addInvalid) => {
  const invalidChart = defineChart((chart, score) => {
    const item = chart.items("item", 3);
    addInvalid(chart, item, score);
    return item(2);
  });
  expect(() => invalidChart(scoreTable([3], () => 0))).toThrow(message);
});

describe("chartItems", () => {
  const random = seededRandom(1);
  const spans = spanScores(5, () => random.normal());
  const trees = binaryTrees(spans);

  test("an item's value is that of its subproblem", () => {
    const middle = binaryTrees(spanScores(3, (start, end) => spans.at(start + 1, end + 1)));
    expect(chartItems(trees, "inside").at(1, 4)).toBeCloseTo(middle.logPartition(), 12);
    expect(chartItems(trees, "inside", "best").at(1, 4)).toBeCloseTo(middle.argmax().score, 12);
    expect(chartItems(trees, "inside", "marginal").at(1, 4)).toBeCloseTo(
      trees.marginals().at(1, 4),
      12,
    );
    expect(chartItems(trees, "inside").at(4, 1)).toBe(-Infinity);
  });

  test("an unknown table, or a distribution with no chart, is rejected", () => {
    const arcs = arcScores(2, () => 0);
    expect(() => chartItems(projectiveTrees(arcs, { roots: "one" }), "inside")).toThrow(
      /complete, incomplete/,
    );
    expect(() => chartItems(spanningTrees(arcs, { roots: "one" }), "inside")).toThrow(/no chart/);
  });
});

test("a chart may read a few scattered scores, in every role that an operand has", () => {
  const random = seededRandom(1);
  const scores = scoreTable([60], () => random.normal());
  const getWeight = (i) => Math.exp(scores.at(i));
  for (const start of createRange(9)) {
    const scattered = defineChart((chart, score) => {
      const total = chart.items("total", 1);
      chart.add(total(0), score(start));
      chart.add(total(0), score(59), score([start + 15, start + 17]), score([40, 42]));
      return total(0);
    })(scores);
    const sliceSum = [0, 1, 2].reduce(
      (sum, k) => sum + getWeight(start + 15 + k) * getWeight(40 + k),
      0,
    );
    const Z = getWeight(start) + getWeight(59) * sliceSum;
    expect(scattered.logPartition()).toBeCloseTo(Math.log(Z), 12);
    expect(scattered.marginals().at(start)).toBeCloseTo(getWeight(start) / Z, 12);
    expect(scattered.marginals().at(30)).toBe(0);
  }
});
