import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { seededRandom } from "../../math";
import { binaryTrees } from "../bracketings";
import { chains } from "../chains";
import { projectiveTrees, spanningTrees } from "../dependency-trees";
import { enumerateTrees, listArcs, scoreSamplers, createRange } from "../enumeration.testing";
import { defineChart } from "../custom-chart";
import {
  arcScores,
  labelledArcScores,
  scoreTable,
  siblingScores,
  spanScores,
  stateScores,
} from "../scores";
import { dot, expectClose, perturb, sum } from "../fixtures.testing";
import { sparseMap } from "./sparse-map";

const createNormalSampler = (seed, deviation = 1) => {
  const random = seededRandom(seed);
  return () => deviation * random.normal();
};
const flattenTables = (tables) => tables.flatMap(({ values }) => [...values]);
const createMultiRootTrees = (arcs) => spanningTrees(arcs, { roots: "many" });

/** Paths of n steps, each of which uses one of three shared parts or none: counts, with repeats. */
const countChart = defineChart((chart, kind, length) => {
  const [n] = length.shape;
  const prefix = chart.items("prefix", n + 1);
  chart.add(prefix(0));
  for (let i = 1; i <= n; i++) {
    chart.add(prefix(i), prefix(i - 1), length(i - 1));
    chart.add(prefix(i), prefix(i - 1), kind([0, 2]));
  }
  return prefix(n);
});

const FAMILIES = {
  "spanning trees": (n, sampleScore) => spanningTrees(arcScores(n, sampleScore), { roots: "one" }),
  "projective trees": (n, sampleScore) =>
    projectiveTrees(arcScores(n, sampleScore), { roots: "many" }),
  siblings: (n, sampleScore) =>
    projectiveTrees(arcScores(n, sampleScore), {
      roots: "one",
      siblings: siblingScores(n, sampleScore),
    }),
  "labelled trees": (n, sampleScore) =>
    createMultiRootTrees(labelledArcScores(Math.min(n, 3), 2, sampleScore)),
  bracketings: (n, sampleScore) => binaryTrees(spanScores(n + 2, sampleScore)),
  chains: (n, sampleScore) =>
    chains(stateScores(n, 3, sampleScore), scoreTable([3, 3], sampleScore)),
  "a chart of repeated parts": (n, sampleScore) =>
    countChart(scoreTable([3], sampleScore), scoreTable([n], sampleScore)),
};

describe.each(Object.entries(FAMILIES))("over %s", (_, family) => {
  test("the result is a mixture that no structure improves", () => {
    const penalties = fc.constantFrom("first", "all");
    const sizes = fc.integer({ min: 1, max: 4 });
    const scales = fc.constantFrom(1, 0.1);
    fc.assert(
      fc.property(
        sizes,
        penalties,
        scoreSamplers,
        scales,
        fc.nat(),
        (n, penalty, sampleScore, scale, seed) => {
          const random = seededRandom(seed);
          const distribution = family(n, () => scale * sampleScore(random));
          const derivations = distribution.solver.topK(distribution.scores, 1000);
          if (derivations.length === 0) {
            expect(() => sparseMap(distribution)).toThrow("forbid every one");
            return;
          }
          const { allMarginals, support, converged, objective } = sparseMap(distribution, {
            penalty,
          });
          expect(converged).toBe(true);
          expect(support.every(({ weight }) => weight > 0)).toBe(true);
          expect(sum(support.map(({ weight }) => weight))).toBeCloseTo(1, 9);

          const [scores, marginals] = [
            flattenTables(distribution.tables),
            flattenTables(allMarginals),
          ];
          const penalized = flattenTables(
            penalty === "all" ? allMarginals : allMarginals.slice(0, 1),
          );
          const residuals = scores.map((score, part) => score - (penalized[part] ?? 0));
          const best = Math.max(
            ...derivations.map(({ parts }) => sum(parts.map((p) => residuals[p]))),
          );
          expectClose([best], [dot(marginals, residuals)], 1e-8);
          expectClose([objective], [dot(marginals, scores) - dot(penalized, penalized) / 2], 1e-8);
        },
      ),
      { seed: 1, numRuns: 200 },
    );
  });

  test.each(["first", "all"])(
    "the gradient of μ matches finite differences, penalty %s",
    (penalty) => {
      const sampleScore = createNormalSampler(2, 0.4);
      let max = 0;
      for (let trial = 0; trial < 10; trial++) {
        const distribution = family(5, sampleScore);
        const sampleTables = () =>
          distribution.tables.map((table) => table.withValues(table.values.map(sampleScore)));
        const [direction, upstream] = [
          sampleTables(),
          sampleTables().slice(0, penalty === "all" ? undefined : 1),
        ];
        const computeLoss = (step) => {
          const scores = distribution.tables.map(
            (table, i) => perturb(table, direction[i], step).values,
          );
          const result = sparseMap(distribution.withScores(scores), { penalty, tolerance: 0 });
          return dot(flattenTables(upstream), flattenTables(result.allMarginals));
        };
        const gradient = sparseMap(distribution, { penalty }).backward({ marginals: upstream });
        const derivative = dot(flattenTables(gradient), flattenTables(direction));
        expect(derivative).toBeCloseTo((computeLoss(1e-6) - computeLoss(-1e-6)) / 2e-6, 6);
        max = Math.max(max, Math.abs(derivative));
      }
      expect(max).toBeGreaterThan(0.01);
    },
  );
});

test("the support's trees are trees, and mix to the marginals", () => {
  const arcs = arcScores(5, createNormalSampler(3, 0.3));
  const { support, marginals } = sparseMap(projectiveTrees(arcs, { roots: "one" }));
  const known = enumerateTrees(5, { roots: "one", projective: true }).map(String);
  const mixed = new Float64Array(36);
  for (const { heads, weight, score } of support) {
    expect(known).toContain(`${heads}`);
    expect(score).toBeCloseTo(sum(listArcs(heads).map((arc) => arcs.at(...arc))), 12);
    for (const arc of listArcs(heads)) mixed[arcs.offsetOf(arc)] += weight;
  }
  expect(support.length).toBeGreaterThan(5);
  expectClose(marginals.values, mixed, 1e-12);
});

test("the gradient of the weights matches finite differences with the support frozen", () => {
  const sampleScore = createNormalSampler(4, 0.5);
  const [arcs, direction] = [arcScores(6, sampleScore), arcScores(6, sampleScore)];
  const { support, backward } = sparseMap(createMultiRootTrees(arcs));
  const losses = new Map(support.map(({ heads }) => [`${heads}`, sampleScore()]));
  const partLists = support.map(({ heads }) => listArcs(heads).map((arc) => arcs.offsetOf(arc)));
  const argmax = ([scores]) =>
    partLists
      .map((parts) => ({ parts, score: sum(parts.map((part) => scores[part])) }))
      .reduce((first, second) => (second.score > first.score ? second : first));
  const computeLoss = (step) => {
    const frozen = Object.assign(createMultiRootTrees(perturb(arcs, direction, step)), {
      solver: { argmax },
    });
    return sum(
      sparseMap(frozen).support.map(({ heads, weight }) => weight * losses.get(`${heads}`)),
    );
  };
  const weights = [...losses.values()];
  sparseMap(createMultiRootTrees(direction));
  const derivative = dot(backward({ weights })[0].values, direction.values);
  expect(Math.abs(derivative)).toBeGreaterThan(0.01);
  expect(derivative).toBeCloseTo((computeLoss(1e-6) - computeLoss(-1e-6)) / 2e-6, 6);

  const marginals = arcScores(6, sampleScore);
  const summed = perturb(backward({ weights })[0], backward({ marginals })[0], 1);
  expectClose(backward({ weights, marginals })[0].values, summed.values, 1e-12);
});

test("one-hot structures reduce to sparsemax", () => {
  const states = stateScores(1, 12, createNormalSampler(5, 0.3));
  const sorted = [...states.values].sort((a, b) => b - a);
  const threshold = Math.max(...createRange(12, 1).map((k) => (sum(sorted.slice(0, k)) - 1) / k));
  const { marginals } = sparseMap(
    chains(
      states,
      scoreTable([12, 12], () => 0),
    ),
  );
  expectClose(
    marginals.values,
    states.values.map((score) => Math.max(0, score - threshold)),
    1e-12,
  );
});

test("with large scores the support is the best tree, and the gradient is 0", () => {
  const trees = createMultiRootTrees(arcScores(10, createNormalSampler(6, 1e6)));
  const { support, backward } = sparseMap(trees);
  expect(support).toEqual([{ ...trees.argmax(), weight: expect.closeTo(1, 14) }]);
  expect(backward({ weights: [3] })[0].values.some(Boolean)).toBe(false);
});

test("a constant on the arcs into one word, or a table of zeros, changes nothing", () => {
  const arcs = arcScores(8, createNormalSampler(7));
  const shifted = arcScores(8, (head, dep) => arcs.at(head, dep) + (dep === 3 ? 1e5 : 0));
  const [plain, ...others] = [
    projectiveTrees(arcs, { roots: "one" }),
    projectiveTrees(shifted, { roots: "one" }),
    projectiveTrees(arcs, { roots: "one", siblings: siblingScores(8, () => 0) }),
  ].map((trees) => sparseMap(trees).marginals.values);
  for (const other of others) expectClose(other, plain, 1e-9);
});

test("the second parse has weight 0 at a margin of 1, and ¼ at a margin of ½", () => {
  const [full, half] = [1, 0.5].map((margin) => {
    const allowed = { "01": 0, 12: 0, 43: 0, 14: margin, 24: 0 };
    return sparseMap(
      createMultiRootTrees(arcScores(4, (head, dep) => allowed[`${head}${dep}`] ?? -Infinity)),
    );
  });
  expect(full.marginals.at(2, 4)).toBe(0);
  expectClose(
    half.support.map(({ weight }) => weight),
    [0.75, 0.25],
    1e-14,
  );
});

test.each([
  ["spanning trees", 50, 0.1],
  ["spanning trees", 100, 0.1],
  ["spanning trees", 50, 0],
  ["projective trees", 50, 0.1],
  ["siblings", 30, 0.1],
  ["chains", 50, 0.1],
])(
  "%s converge by default at n = %d, with scores of standard deviation %d",
  (name, n, deviation) => {
    const { converged, gap } = sparseMap(FAMILIES[name](n, createNormalSampler(8, deviation)));
    expect(converged).toBe(true);
    expect(gap).toBeLessThanOrEqual(1e-9);
  },
);

test("a capped run reports a gap that bounds its distance from the optimum", () => {
  const trees = createMultiRootTrees(arcScores(15, createNormalSampler(9, 0.3)));
  const full = sparseMap(trees);
  const [short, small] = [{ maxIterations: 10 }, { maxSupport: 4 }].map((limit) =>
    sparseMap(trees, limit),
  );
  expect(short.history).toEqual(full.history.slice(0, 10));
  expect(small.support).toHaveLength(4);
  for (const { converged, objective, gap } of [short, small]) {
    expect(converged).toBe(false);
    expect(objective).toBeLessThan(full.objective);
    expect(objective + gap).toBeGreaterThan(full.objective);
  }
  const objectives = full.history.map(({ objective }) => objective);
  expect(objectives.every((value, i) => i === 0 || value > objectives[i - 1] - 1e-12)).toBe(true);
});

test("invalid input is rejected by name", () => {
  const arcs = arcScores(3, createNormalSampler(10, 0.1));
  const trees = createMultiRootTrees(arcs);
  expect(() => sparseMap(arcs)).toThrow("needs a distribution");
  expect(() => sparseMap(trees, { maxIterations: 0 })).toThrow("maxIterations");
  expect(() => sparseMap(trees, { maxSupport: 1.5 })).toThrow("maxSupport");
  expect(() => sparseMap(trees, { tolerance: NaN })).toThrow("tolerance");
  expect(() => sparseMap(trees, { penalty: "arcs" })).toThrow('penalty "arcs"');
  const { backward, support } = sparseMap(trees);
  expect(() => backward(arcs)).toThrow("{ marginals } or { weights }");
  expect(() => backward({ weights: [1] })).toThrow(`Expected ${support.length}`);
  expect(() => backward({ weights: support.map(() => NaN) })).toThrow("support[0] is NaN");
  expect(() => backward({ marginals: arcScores(4, () => 0) })).toThrow("5 × 5");
});
