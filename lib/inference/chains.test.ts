import { describe, expect, test } from "vitest";
import { chains, scoreTable, stateScores } from ".";
import { testDistributionContract } from "./contract.testing";
import { computeCartesianProduct, createRange } from "./enumeration.testing";

const STATE_COUNT = 3;

describe.each([false, true])("with transitions by position: %s", (byPosition) => {
  testDistributionContract({
    maxSize: 4,
    build: (n, sampleScore) =>
      chains(
        stateScores(n, STATE_COUNT, sampleScore),
        scoreTable([...(byPosition ? [n - 1] : []), STATE_COUNT, STATE_COUNT], sampleScore),
      ),
    enumerate: (n) =>
      computeCartesianProduct(createRange(n).map(() => createRange(STATE_COUNT))).map((states) => ({
        structure: { states },
        parts: [
          ...states.map((state, i) => [0, i, state]),
          ...states.slice(1).map((state, i) => [1, ...(byPosition ? [i] : []), states[i], state]),
        ],
      })),
  });
});

test("a chain of 50,000 positions needs no recursion", () => {
  const n = 50_000;
  const chain = chains(
    stateScores(n, 2, (i, state) => Number(state === i % 2)),
    scoreTable([2, 2], () => 0),
  );
  expect(chain.logPartition() / n).toBeCloseTo(Math.log(1 + Math.E), 9);
  expect(chain.topK(2).map(({ score }) => score)).toEqual([n, n - 1]);
});

test("null states are marginalized, and the shape of transitions is validated", () => {
  const states = stateScores(3, 2, () => 0);
  expect(
    chains(
      states,
      scoreTable([2, 2], () => 0),
    ).logProb([null, 1, null]),
  ).toBeCloseTo(Math.log(0.5), 12);
  expect(() =>
    chains(
      states,
      scoreTable([3, 3], () => 0),
    ),
  ).toThrow(/2 × 2 or 2 × 2 × 2/);
});
