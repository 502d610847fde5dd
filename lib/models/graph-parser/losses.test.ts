import { expect, test } from "vitest";
import {
  arcScores,
  beliefPropagation,
  exactGrandparents,
  pairScores,
  projectiveTrees,
} from "../../inference";
import { seededRandom } from "../../math";
import { annealedRisk, conditionalLikelihood, l2Distance } from ".";

const GOLD = [-1, 2, 0, 4, 2];
const STEP = 1e-6;

/** The maximum difference between a loss's gradient and central differences of its value. */
function computeGradientError(loss, infer, scoreRange) {
  const random = seededRandom(1);
  const sampleScore = () => scoreRange * (2 * random.uniform() - 1);
  const arcs = arcScores(4, (head, dep) => (dep === 3 && head !== 4 ? -Infinity : sampleScore()));
  const scores = { arcs, pairs: pairScores(arcs, { grandparent: sampleScore }) };
  const evaluateLoss = ({ arcs, pairs }) => loss(infer(arcs, pairs), GOLD, 0.5);
  const gradient = evaluateLoss(scores);
  const errors = Object.entries(scores).flatMap(([kind, table]) =>
    Array.from(table.values, (score, i) => {
      const perturbScore = (delta) =>
        evaluateLoss({ ...scores, [kind]: table.withValues(table.values.with(i, score + delta)) });
      return Math.abs(
        (perturbScore(STEP).value - perturbScore(-STEP).value) / (2 * STEP) - gradient[kind][i],
      );
    }),
  );
  return Math.max(...errors);
}

const createPropagation = (iterations) => (arcs, pairs) =>
  beliefPropagation(projectiveTrees(arcs, { roots: "many" }), pairs, { iterations });
const inferExactly = (arcs, pairs) => exactGrandparents(arcs, pairs, { roots: "many" });

test.each([l2Distance, annealedRisk])("%o has the gradient of the computed beliefs", (loss) => {
  for (const infer of [
    createPropagation(1),
    createPropagation(2),
    createPropagation(3),
    inferExactly,
  ]) {
    for (const scoreRange of [1, 25])
      expect(computeGradientError(loss, infer, scoreRange)).toBeLessThan(1e-6);
  }
});

test("the likelihood's update is a gradient only if inference is exact or has converged", () => {
  expect(computeGradientError(conditionalLikelihood, inferExactly, 1)).toBeLessThan(1e-6);
  expect(computeGradientError(conditionalLikelihood, createPropagation(50), 1)).toBeLessThan(1e-6);
  expect(computeGradientError(conditionalLikelihood, createPropagation(1), 1)).toBeGreaterThan(
    0.01,
  );
});

test("the likelihood of a crossing tree is that of the nearest projective one", () => {
  const arcs = arcScores(3, (head, dep) => (head === 0 && dep !== 2 ? -Infinity : head));
  const beliefs = createPropagation(1)(arcs, pairScores(arcs, {}));
  const { value } = conditionalLikelihood(beliefs, [-1, 3, 0, 2], 0);
  expect(value).toBeCloseTo(-beliefs.trees.logProb([-1, 2, 0, 2]), 10);
});
