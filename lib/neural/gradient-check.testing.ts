import type { Tensor } from "@tensorflow/tfjs";
import { expect } from "vitest";
import { gradientsOf, type ParameterSet, tensorFlow, type Weights, withWeights } from ".";
import { getRowWidth } from "./parameters";

/** Compares every gradient with central differences, and checks that no tensor leaks. */
export async function checkGradients(
  parameters: ParameterSet,
  loss: (weights: Weights) => Tensor,
  { step = 1e-2, tolerance = 2e-3 } = {},
): Promise<void> {
  const tf = await tensorFlow();
  const tensorCount = tf.memory().numTensors;
  const { gradients } = gradientsOf(parameters, loss);
  for (const [name, parameter] of Object.entries(parameters)) {
    const { values } = parameter;
    const { rows, values: gradientValues } = gradients.get(name)!;
    const width = getRowWidth(parameter);
    values.forEach((value, i) => {
      const [above, below] = [step, -step].map((delta) => {
        values[i] = value + delta;
        return withWeights(parameters, (weights) => loss(weights).dataSync()[0]);
      });
      values[i] = value;
      const rowIndex = rows ? rows.indexOf(Math.floor(i / width)) : Math.floor(i / width);
      const gradient = rowIndex < 0 ? 0 : gradientValues[rowIndex * width + (i % width)];
      const error = Math.abs(gradient - (above - below) / (2 * step));
      expect(error, `${name}[${i}]`).toBeLessThan(tolerance * (1 + Math.abs(gradient)));
    });
  }
  expect(tf.memory().numTensors).toBe(tensorCount);
}
