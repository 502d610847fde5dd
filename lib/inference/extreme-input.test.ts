import { describe, expect, test } from "vitest";
import { seededRandom } from "../math/random";
import {
  arcScores,
  binaryTrees,
  contextFreeGrammar,
  defineChart,
  labelledArcScores,
  projectiveTrees,
  scoreTable,
  siblingScores,
  spanningTrees,
  spanScores,
} from ".";

const ONE_ROOT = { roots: "one" };

function createNormalSampler() {
  const random = seededRandom(1);
  return () => random.normal();
}

describe.each([projectiveTrees, spanningTrees].map((trees) => [trees.name, trees]))(
  "%s",
  (_, trees) => {
    test("ignore a dense matrix's scores for arcs that cannot occur", () => {
      for (const arcs of [
        arcScores(3, createNormalSampler()),
        labelledArcScores(3, 2, createNormalSampler()),
      ]) {
        const dense = arcs.withValues(
          arcs.values.map((score) => (score === -Infinity ? 5 : score)),
        );
        expect(trees(dense, ONE_ROOT).argmax()).toEqual(trees(arcs, ONE_ROOT).argmax());
        expect(trees(dense, ONE_ROOT).topK(99)).toEqual(trees(arcs, ONE_ROOT).topK(99));
      }
    });

    test("reject NaN in a wrapped array, and copy a valid one", () => {
      const arcs = arcScores(3, createNormalSampler());
      const buffer = arcs.values.slice();
      const before = trees(arcs.withValues(buffer), ONE_ROOT);
      buffer[6] = NaN;
      expect(() => trees(arcs.withValues(buffer), ONE_ROOT)).toThrow(/arc 1 → 2 is NaN/);
      expect(before.logPartition()).toBe(trees(arcs, ONE_ROOT).logPartition());
    });

    test("treat the lowest double as a mask", () => {
      const createMaskedTrees = (mask) =>
        trees(
          arcScores(3, (head, dep) => (head < dep ? 0 : mask)),
          ONE_ROOT,
        );
      expect(createMaskedTrees(-Number.MAX_VALUE).topK(99)).toEqual(
        createMaskedTrees(-Infinity).topK(99),
      );
    });

    test("keep their entropy when a large constant is added to labelled arcs", () => {
      const computeEntropy = (constant) => {
        const sampleScore = createNormalSampler();
        return trees(
          labelledArcScores(3, 3, () => constant + sampleScore()),
          ONE_ROOT,
        ).entropy();
      };
      expect(computeEntropy(1e9)).toBeCloseTo(computeEntropy(0), 4);
    });

    test("list labelled trees in order, even near ties", () => {
      const arcs = labelledArcScores(
        3,
        2,
        (head, dep, label) => ((head + 2 * dep + label) % 4) / 10,
      );
      const scores = trees(arcs, ONE_ROOT)
        .topK(99)
        .map(({ score }) => score);
      expect(scores).toEqual(scores.toSorted((first, second) => second - first));
    });

    test("reject a topK past the memory limit, unless few trees exist", () => {
      const all = trees(arcScores(20, createNormalSampler()), { roots: "many" });
      expect(() => all.topK(1e9)).toThrow(/1000000000 structures.*1 GiB/);
      expect(all.given((head) => head === 0).topK(1e9)).toHaveLength(1);
    });

    test("take heads in a typed array", () => {
      const all = trees(arcScores(3, createNormalSampler()), ONE_ROOT);
      expect(all.logProb(Int32Array.of(-1, 0, 1, 2))).toBe(all.logProb([-1, 0, 1, 2]));
    });
  },
);

describe("a custom chart", () => {
  test("distinguishes tables of the same shape and different sentence lengths", () => {
    const last = defineChart((chart, score) => score(0, chart.n - 1));
    expect(last(spanScores(3, (_, j) => j)).logPartition()).toBeCloseTo(2);
    expect(last(scoreTable([4, 4], (_, j) => j)).logPartition()).toBeCloseTo(3);
  });

  test("is summed even if its derivations are too long to list", () => {
    const squarings = defineChart((chart, base) => {
      const power = chart.items("power", 13);
      chart.add(power(0), base(0));
      for (let i = 1; i <= 12; i++) chart.add(power(i), power(i - 1), power(i - 1));
      return power(12);
    })(scoreTable([1], () => 0.001));
    expect(squarings.logPartition()).toBeCloseTo(4.096, 9);
    expect(() => squarings.argmax()).toThrow(/far larger than its chart/);
  });

  test.each([0, 1])(
    "returns a structure's probability when its derivation %d is masked",
    (masked) => {
      const optional = defineChart((chart, part, variant) => {
        const goal = chart.items("goal");
        chart.add(goal(), part(0), variant([0, 1]));
        chart.add(goal());
        return goal();
      })(
        scoreTable([1], () => -2),
        scoreTable([2], (i) => (i === masked ? -1e30 : 0)),
      );
      expect(optional.logProb({ cells: [[0]] })).toBeCloseTo(-Math.log(1 + Math.E ** 2), 12);
    },
  );
});

test("arguments of the wrong type are rejected by name", () => {
  const arcs = arcScores(3, () => 0);
  const trees = spanningTrees(arcs, ONE_ROOT);
  const siblings = siblingScores(3, () => 0);
  expect(() => arcs.withValues(new Float64Array(9))).toThrow(/length 16, got 9/);
  expect(() => spanningTrees(arcs, { ...ONE_ROOT, siblings })).toThrow(/Only projective/);
  expect(() => trees.klDivergence(arcs)).toThrow(/other must be a distribution/);
  expect(() => trees.hessianProduct(arcs.values)).toThrow(/must be a table/);
  expect(() => trees.given([-1, 0, null, null])).toThrow(/\{ heads \}/);
  expect(() => binaryTrees(spanScores(3, () => 0)).given([[0, 2]])).toThrow(/\{ spans \}/);
  expect(() => contextFreeGrammar([{ parent: "S", children: [], word: "a" }])).toThrow(/Rule 0/);
  expect(() => contextFreeGrammar([{ parent: "S", word: "a", score: 1e301 }])).toThrow(/S → "a"/);
});
