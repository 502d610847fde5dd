import { mapValues } from "lodash";
import { expect, test } from "vitest";
import { searchLearningRates } from "./tuning";

/** The score peaks at `learningRate` = `optimum`, and a regularization of 1 adds 0.5. */
async function search(optima, growthFactor?) {
  const grid = optima.flatMap((optimum) =>
    [0, 1].flatMap((regularization) =>
      [1, 4, 2].map((learningRate) => ({ optimum, regularization, learningRate })),
    ),
  );
  const { best, rows } = await searchLearningRates(
    (run) => ({ score: run.regularization / 2 - Math.abs(run.learningRate - run.optimum) }),
    grid,
    { label: "Tuning", getKey: (run) => String(run.optimum), metric: "score", growthFactor },
  );
  const selected = mapValues(best, (row) => [row.learningRate, row.regularization]);
  return { selected, extensions: rows.slice(grid.length) };
}

test("each configuration selects its best trial, and a tie keeps the first", async () => {
  const { selected, extensions } = await search([1.5, 2], 2);
  expect(selected).toEqual({ 1.5: [1, 1], 2: [2, 1] });
  expect(extensions).toEqual([]);
});

test("if the largest learning rate wins, one larger is tried at each regularization", async () => {
  const { selected, extensions } = await search([2, 5, 100], 2);
  expect(selected).toEqual({ 2: [2, 1], 5: [4, 1], 100: [8, 1] });
  expect(extensions.map((row) => [row.optimum, row.learningRate, row.regularization])).toEqual([
    [5, 8, 0],
    [5, 8, 1],
    [100, 8, 0],
    [100, 8, 1],
  ]);
});

test("without a growth factor, the grid is not extended", async () => {
  expect(await search([100])).toEqual({ selected: { 100: [4, 1] }, extensions: [] });
});
