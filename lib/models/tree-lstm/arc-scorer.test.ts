import { expect, test } from "vitest";
import { tensorFlow } from "../../neural";
import { scoreArcs } from "./arc-scorer";

const tf = await tensorFlow();

test.each([1e-20, -1e-8, 1e-6, 1e-3, -0.2, 3])("the kernel's tanh is accurate at %d", (value) => {
  const scores = scoreArcs(tf.fill([2, 4], value), tf.zeros([2, 4]), tf.fill([4], 0.25), [1]);
  expect(Math.abs(scores.dataSync()[1] / Math.tanh(value) - 1)).toBeLessThan(5e-7);
});
