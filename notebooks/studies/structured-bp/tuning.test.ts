import { useScale } from "treelab/study";
import { expect, test, vi } from "vitest";
import { getSecondBestRate, tuneHyperparameters } from "./tuning";

// CLL peaks at a learning rate of 0.1 / K, and prefers regularization. The others peak above the grid.
vi.mock("./jobs", () => ({
  trainAndEvaluate: ({ objective, K, learningRate, regularization }) => ({
    devUas:
      objective === "CLL"
        ? regularization - Math.abs(learningRate - 0.1 / K)
        : learningRate - regularization,
  }),
}));

test("each run uses the hyperparameters of its objective and its nearest tuned model", async () => {
  useScale("full");
  const { trials, createRun } = await tuneHyperparameters({ treebank: "sample" });
  const rates = [1, 2, 3, 4].map((K) => createRun("CLL", { K }).learningRate);
  expect(rates).toEqual([0.12, 0.05, 0.05, 0.02]);
  expect(createRun("CLL", { K: 1 }).regularization).toBe(10);
  expect(getSecondBestRate(trials, "CLL", 1)).toBe(0.05);

  const l2 = { learningRate: 0.6, regularization: 0 };
  expect(createRun("L2", { factors: "Unary" })).toMatchObject(l2);
  expect(createRun("L2+AR", { K: 1 })).toMatchObject({ ...l2, warmStart: l2 });
  const cllTrials = trials.filter(({ objective }) => objective === "CLL");
  expect(cllTrials.map(({ regularization }) => regularization)).toEqual(Array(20).fill(10));
});
