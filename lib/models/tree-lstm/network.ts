// The output layers and losses. Each tree, or each pair of trees, has one row of outputs.
import type { Tensor, Tensor1D, Tensor2D } from "@tensorflow/tfjs";
import type { Random } from "../../math/random";
import { tf } from "../../neural/backend/tensorflow";
import { computeRowLosses } from "../../neural/layers/cross-entropy";
import { linear, linearParameters } from "../../neural/layers/dense";
import { glorotParameter, type ParameterSet } from "../../neural/parameters";
import type { Weights } from "../../neural/weights";
import {
  createEncoderParameters,
  type EncoderConfig,
  encodeSentences,
  type Encoding,
  type ForwardOptions,
} from "./encoder";
import { getTokenLists, type TreeLstmInput } from "./inputs";

/** Stored in the model file. */
export interface NetworkConfig extends EncoderConfig {
  /** Whether the inputs are sentence pairs. */
  readonly pairs: boolean;
  /** The output size: the number of labels, or the dimensions of a word vector. */
  readonly outputs: number;
}

export interface BatchOutputs {
  /** The output layer's values, of shape [rows, output size]. */
  values: Tensor2D;
  /** p(h | x), of shape [rows, 1]. */
  probabilities: Tensor2D;
  /** For each row, the index of its input. */
  inputIndices: number[];
  inputCount: number;
  encoding: Encoding;
}

const EPSILON = 1e-12;

export function createParameters(config: NetworkConfig, random: Random): ParameterSet {
  const { width } = config.architecture;
  return {
    ...linearParameters("output", width, config.outputs, random),
    ...(config.pairs && {
      ...linearParameters("first", width, width, random),
      second: glorotParameter(width, width, random),
      distance: glorotParameter(width, width, random),
      product: glorotParameter(width, width, random),
    }),
    ...createEncoderParameters(config, random),
  };
}

/**
 * A tanh layer over [r₁; r₂; |r₁ − r₂|; r₁ ⊙ r₂], for every pair of trees. The authors' code has
 * the signed difference, which adds nothing to a linear map of r₁ and r₂.
 */
function combinePairs(
  weights: Weights,
  { states, probabilities, trees }: Encoding,
): { states: Tensor; probabilities: Tensor; inputIndices: number[] } {
  const [firstRows, secondRows, inputIndices]: number[][] = [[], [], []];
  for (let pair = 0, start = 0; 2 * pair < trees.length; pair++) {
    const middle = start + trees[2 * pair].length;
    const end = middle + trees[2 * pair + 1].length;
    for (let first = start; first < middle; first++) {
      for (let second = middle; second < end; second++) {
        firstRows.push(first);
        secondRows.push(second);
        inputIndices.push(pair);
      }
    }
    start = end;
  }
  const [gatherFirst, gatherSecond] = [firstRows, secondRows].map((rows) => {
    const indices = tf.tensor1d(Int32Array.from(rows), "int32");
    return (values: Tensor): Tensor => tf.gather(values, indices);
  });
  const [r1, r2] = [gatherFirst(states), gatherSecond(states)];
  const terms = [
    gatherFirst(linear(weights, "first", states)),
    gatherSecond(tf.matMul(states, weights.get("second"))),
    tf.matMul(tf.abs(tf.sub(r1, r2)), weights.get("distance")),
    tf.matMul(tf.mul(r1, r2), weights.get("product")),
  ];
  return {
    states: tf.tanh(tf.addN(terms)),
    probabilities: tf.mul(gatherFirst(probabilities), gatherSecond(probabilities)),
    inputIndices,
  };
}

export function computeOutputs(
  weights: Weights,
  config: NetworkConfig,
  inputs: readonly TreeLstmInput[],
  options: ForwardOptions,
): BatchOutputs {
  const encoding = encodeSentences(weights, config, inputs.flatMap(getTokenLists), options);
  const { states, probabilities, inputIndices } = config.pairs
    ? combinePairs(weights, encoding)
    : { ...encoding, inputIndices: encoding.trees.flatMap((trees, i) => trees.map(() => i)) };
  return {
    values: linear(weights, "output", states),
    probabilities: tf.reshape(probabilities, [-1, 1]),
    inputIndices,
    inputCount: inputs.length,
    encoding,
  };
}

/** Σ_h p(h | x) · values_h, for each input. */
function computeExpectation(
  { probabilities, inputIndices, inputCount }: BatchOutputs,
  values: Tensor,
): Tensor2D {
  const weighted = tf.mul<Tensor2D>(values, probabilities);
  return tf.unsortedSegmentSum(weighted, Int32Array.from(inputIndices), inputCount);
}

/** p(y | x) = Σ_h p(h | x) p(y | h, x) */
export function computeLabelProbabilities(outputs: BatchOutputs): Tensor2D {
  return computeExpectation(outputs, tf.softmax(outputs.values));
}

/** Σ_h p(h | x) · −log p(y | h, x) for each input, or its lower bound −log p(y | x). */
export function computeLabelLosses(
  outputs: BatchOutputs,
  labelIds: readonly number[],
  loss: "expected" | "marginal",
): Tensor1D {
  const targets = outputs.inputIndices.map((index) => labelIds[index]);
  const treeLosses = tf.reshape(computeRowLosses(outputs.values, targets), [-1, 1]);
  if (loss === "expected") return tf.reshape(computeExpectation(outputs, treeLosses), [-1]);
  const likelihoods = computeExpectation(outputs, tf.exp(tf.neg(treeLosses)));
  return tf.reshape(tf.neg(tf.log(tf.add(likelihoods, EPSILON))), [-1]);
}

/** Scales each row to an L2 norm of 1. */
export function normalizeRows(x: Tensor): Tensor2D {
  return tf.div(x, tf.sqrt(tf.add(tf.sum(tf.mul(x, x), 1, true), EPSILON)));
}

/** For each input, the expectation of its trees' normalized outputs. */
export function computeMeanDirections(outputs: BatchOutputs): Tensor2D {
  return computeExpectation(outputs, normalizeRows(outputs.values));
}
