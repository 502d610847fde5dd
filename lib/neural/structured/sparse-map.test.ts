import { beforeAll, expect, test } from "vitest";
import {
  gradientsOf,
  normalParameter,
  sparseMixtures,
  type TensorFlow,
  tensorFlow,
  withWeights,
} from "..";
import {
  arcScores,
  chains,
  scoreTable,
  seededRandom,
  spanningTrees,
  sparseMap,
  stateScores,
} from "../..";
import { checkGradients } from "../gradient-check.testing";

let tf: TensorFlow;
beforeAll(async () => void (tf = await tensorFlow()));

const createTrees = (n: number, score: (head: number, dep: number) => number = () => 0) =>
  spanningTrees(arcScores(n, score), { roots: "many" });
const createSineVector = (size: number) =>
  tf.tensor1d(Array.from({ length: size }, (_, i) => Math.sin(3 * i)));

test("a batch matches the solver on each problem", () => {
  const scores = normalParameter([9 + 25], 0.5, seededRandom(1));
  const expected = [
    createTrees(2, (head, dep) => scores.values[3 * head + dep]),
    createTrees(4, (head, dep) => scores.values[9 + 5 * head + dep]),
  ].map((problem) => sparseMap(problem, { maxIterations: 3 }));
  withWeights({ scores }, (weights) => {
    const mixtures = sparseMixtures([createTrees(2), createTrees(4)], weights.get("scores"), {
      maxIterations: 3,
    });
    expect(mixtures.weights().dataSync()).toEqual(
      Float32Array.from(expected.flatMap(({ support }) => support.map(({ weight }) => weight))),
    );
    expect(mixtures.marginals().dataSync()).toEqual(
      Float32Array.from(expected.flatMap(({ marginals }) => [...marginals.values])),
    );
    expect(() => sparseMixtures([createTrees(2)], weights.get("scores"))).toThrow(
      "Expected 9 scores, but got 34",
    );
  });
});

test("the marginals' gradient matches finite differences, for trees and for chains", async () => {
  const chain = chains(
    stateScores(3, 2, () => 0),
    scoreTable([2, 2], () => 0),
  );
  const parameters = {
    arcs: normalParameter([16 + 25], 0.5, seededRandom(2)),
    states: normalParameter([3, 2], 0.3, seededRandom(3)),
  };
  await checkGradients(
    parameters,
    (weights) =>
      tf.add(
        tf.dot(
          sparseMixtures([createTrees(3), createTrees(4)], weights.get("arcs")).marginals(),
          createSineVector(41),
        ),
        tf.dot(sparseMixtures([chain], weights.get("states")).marginals(), createSineVector(6)),
      ),
    { step: 1e-3 },
  );
});

test("with the support fixed by maxIterations, the weights' gradient matches finite differences", async () => {
  const parameters = { scores: normalParameter([25 + 16], 0.4, seededRandom(4)) };
  const supports = new Set<string>();
  await checkGradients(
    parameters,
    (weights) => {
      const mixtures = sparseMixtures([createTrees(4), createTrees(3)], weights.get("scores"), {
        maxIterations: 3,
      });
      supports.add(
        JSON.stringify(mixtures.solutions.map(({ support }) => support.map(({ heads }) => heads))),
      );
      return tf.dot(mixtures.weights(), createSineVector(6));
    },
    { step: 1e-3 },
  );
  expect(supports.size).toBe(1);
});

test("a support of one tree has a zero gradient", () => {
  const { gradients } = gradientsOf(
    { scores: normalParameter([16], 100, seededRandom(1)) },
    (weights) => tf.dot(sparseMixtures([createTrees(3)], weights.get("scores")).weights(), [5]),
  );
  expect(gradients.get("scores")!.values.every((value) => value === 0)).toBe(true);
});
