import { expect, test } from "vitest";
import { seededRandom } from "../math";
import { binaryTrees, spanScores } from ".";
import { testDistributionContract } from "./contract.testing";
import { enumerateBracketings, createRange } from "./enumeration.testing";

testDistributionContract({
  maxSize: 6,
  build: (n, sampleScore) => binaryTrees(spanScores(n, sampleScore)),
  enumerate: (n) =>
    enumerateBracketings(0, n).map((spans) => ({
      structure: { spans },
      parts: spans.map((span) => [0, ...span]),
    })),
});

test("the enumerator's counts are the Catalan numbers", () => {
  expect(createRange(6, 1).map((n) => enumerateBracketings(0, n).length)).toEqual([
    1, 1, 2, 5, 14, 42,
  ]);
});

test("conditioning on a span sets its marginal to 1", () => {
  const random = seededRandom(1);
  const trees = binaryTrees(spanScores(6, () => random.normal()));
  const conditioned = trees.given({ spans: [[2, 5]] });
  expect(conditioned.marginals().at(2, 5)).toBeCloseTo(1, 12);
  expect(Math.exp(conditioned.logPartition() - trees.logPartition())).toBeCloseTo(
    trees.marginals().at(2, 5),
    12,
  );
  expect(() => trees.given({ spans: [[4, 9]] })).toThrow(/no span from 4 to 9/);
});
