import { times } from "lodash";
import { expect, test } from "vitest";
import { summarizeSystems } from "./figures";
import { computeShapes, scoreLabels, scoreRanks } from "./metrics";
import { trainNaiveBayes } from "./naive-bayes";

test("each sentence is a unit, but sentence pairs are clustered in nines", () => {
  const predicted = times(10, (i) => (i < 2 ? "no" : "yes"));
  const sentences = times(10, () => ({ words: ["a"], label: "yes" }));
  expect(scoreLabels(sentences, predicted)).toEqual({
    points: [0, 0, ...Array(8).fill(100)],
    total: Array(10).fill(1),
    accuracy: 80,
  });
  const pairs = sentences.map((example) => ({ ...example, second: ["b"] }));
  expect(scoreLabels(pairs, predicted)).toEqual({
    points: [700, 100],
    total: [9, 1],
    accuracy: 80,
  });
});

test("ranks start at 0, so rank 100 is outside the top 100", () => {
  expect(scoreRanks([0, 9, 10, 99, 100])).toEqual({
    points: [100, 100, 100, 100, 0],
    total: [1, 1, 1, 1, 1],
    accuracy: 80,
    top10: 40,
    medianRank: 10,
  });
});

test("a mixture's shape is the expectation over its trees", () => {
  const mixture = [
    { heads: [-1, 0, 0], weight: 0.25 },
    { heads: [-1, 0, 1], weight: 0.75 },
  ];
  const [latent, reference] = computeShapes([mixture], [[-1, 2, 0]]);
  expect(latent).toEqual({
    kind: "Latent",
    support: 2,
    depth: 1.75,
    underRoot: 62.5,
    flat: 25,
    directed: 12.5,
    undirected: 50,
  });
  expect(reference).toMatchObject({ kind: "Reference", depth: 2, directed: 100 });
});

test("a summary has the t-interval of the accuracy, limited to 100%", () => {
  const createRow = (accuracy) => ({
    system: `System ${accuracy}`,
    seed: 1,
    accuracy,
    points: times(100, (i) => (i < accuracy ? 100 : 0)),
    total: times(100, () => 1),
  });
  const [half, high] = summarizeSystems([createRow(50), createRow(99)]);
  expect(half).toMatchObject({ accuracy: 50, seeds: [50, 50] });
  // The half-width is t(99) × 50 / √99.
  expect(half.interval[0]).toBeCloseTo(50 - (1.9842 * 50) / Math.sqrt(99), 2);
  expect(high.interval[1]).toBe(100);
});

test("naive Bayes falls back on the prior for unknown words", () => {
  const classify = trainNaiveBayes([
    { words: ["good"], label: "yes" },
    { words: ["good"], label: "yes" },
    { words: ["bad"], label: "no" },
  ]);
  // For "bad", "yes" has 2 × 1/4 and "no" has 1 × 2/3.
  expect([["BAD"], ["unseen"]].map((words) => classify({ words }))).toEqual(["no", "yes"]);
});
