import type { Tensor, Tensor2D } from "@tensorflow/tfjs";
import type { Random } from "../../math/random";
import { tf } from "../backend/tensorflow";
import { constantParameter, glorotParameter, type ParameterSet } from "../parameters";
import type { Weights } from "../weights";

/** `name.weights` and `name.bias`, for `linear`. */
export function linearParameters(
  name: string,
  inputSize: number,
  outputSize: number,
  random: Random,
): ParameterSet {
  return {
    [`${name}.weights`]: glorotParameter(inputSize, outputSize, random),
    [`${name}.bias`]: constantParameter([outputSize]),
  };
}

/** x W + b, where `x` has shape [batch, inputSize]. */
export function linear(weights: Weights, name: string, x: Tensor): Tensor2D {
  return tf.add(tf.matMul(x, weights.get(`${name}.weights`)), weights.get(`${name}.bias`));
}
