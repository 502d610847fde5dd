import { useScale } from "treelab/study";
import { expect, test, vi } from "vitest";
import { tuneLearningRates } from "./tuning";

vi.mock("./jobs", () => ({
  trainAndEvaluate: ({ learningRate }) => ({ system: "Mock", devScore: learningRate }),
}));

test.each([
  ["quick", 0.005],
  ["full", 0.0125],
])("at %s scale, a rising score selects %f times the multiplier", async (scale, rate) => {
  useScale(scale);
  const { createRun } = await tuneLearningRates({ treebank: "main" }, { treebank: "news" });
  const getMultiplier = (task, overrides) => createRun(task, overrides).learningRate / rate;
  expect(getMultiplier("Parsing", { lookahead: 0 })).toBeCloseTo(1);
  expect(getMultiplier("Parsing", { layers: 1 })).toBeCloseTo(6.25);
  expect(getMultiplier("Tagging", { training: "Baseline" })).toBeCloseTo(25);
});
