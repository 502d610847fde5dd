import { seededRandom, withHeads } from "treelab";
import { fitNetwork, gradientsOf, tensorFlow } from "treelab/neural";
import { expect, test } from "vitest";
import { parseTokens } from "../shared/examples";
import * as baselines from "./baselines";
import { computeMetrics } from "./metrics";

test("the linear CRF computes gradients for a batch of one sentence", async () => {
  const sentence = parseTokens("dogs/NOUN bark/VERB", ["upos"]);
  const crf = baselines.createLinearCrf(await tensorFlow(), [sentence]);
  const random = seededRandom(1);
  const { loss } = gradientsOf(crf.initialize(random), (weights) =>
    crf.loss(weights, [sentence], { random }),
  );
  // With every weight 0, the four tag sequences are equally likely.
  expect(loss).toBeCloseTo(Math.log(4), 5);
});

test.each([
  ["Tagging", baselines.createLinearCrf],
  ["Parsing", baselines.createLstmParser],
  ["Compression", baselines.createLstmCompressor],
])("the %s baseline fits two sentences", async (task, createBaseline) => {
  const train = [
    { text: "the/DET dogs/NOUN bark/VERB", heads: [-1, 2, 3, 0], keep: [false, true, true] },
    { text: "feed/VERB the/DET cats/NOUN", heads: [-1, 0, 3, 1], keep: [true, false, true] },
  ].map(({ text, heads, keep }) => ({ ...withHeads(parseTokens(text, ["upos"]), heads), keep }));
  const baseline = createBaseline(await tensorFlow(), train);
  const options = { epochs: 30, learningRate: 0.02 };
  const { parameters } = await fitNetwork({ ...baseline, kind: task }, train, options);
  const predicted = await baselines.createPredictor(baseline, parameters)(train);
  expect(computeMetrics(task, train, predicted).score).toBe(100);
});
