// The properties that every distribution must satisfy, checked against enumeration.
import fc from "fast-check";
import { expect, test } from "vitest";
import { logSumExp } from "../math/log-space";
import { seededRandom } from "../math/random";
import { scoreSamplers } from "./enumeration.testing";
import { sum } from "./fixtures.testing";

const getKey = (structure) => JSON.stringify({ ...structure, score: undefined });

function expectClose(actual, expected, tolerance = 1e-8) {
  if (!(actual === expected || Math.abs(actual - expected) <= tolerance))
    expect(actual).toBe(expected);
}

/** Each structure with its score and probability, best first. A part is [table, ...index]. */
function scoreStructures(tables, structures) {
  const allowed = structures
    .map((entry) => ({
      ...entry,
      score: sum(entry.parts.map(([table, ...index]) => tables[table].at(...index))),
    }))
    .filter(({ score }) => score > -Infinity)
    .sort((first, second) => second.score - first.score);
  const logZ = logSumExp(allowed.map(({ score }) => score));
  return { logZ, scored: allowed.map((entry) => ({ ...entry, p: Math.exp(entry.score - logZ) })) };
}

/** Σ getValue(structure) · count(part, structure), for each part. */
function sumByPart(tables, scored, getValue) {
  const totals = tables.map(({ values }) => new Float64Array(values.length));
  for (const entry of scored) {
    for (const [table, ...index] of entry.parts)
      totals[table][tables[table].offsetOf(index)] += getValue(entry);
  }
  return totals;
}

function expectTables(actual, expected, tolerance) {
  expect(actual).toHaveLength(expected.length);
  actual.forEach(({ values }, table) =>
    values.forEach((value, part) => expectClose(value, expected[table][part], tolerance)),
  );
}

/**
 * `build(n, sampleScore)` returns a distribution with scores from `sampleScore()`, and
 * `enumerate(n, distribution)` lists its family as { structure, parts }.
 */
export function testDistributionContract({ maxSize, build, enumerate }) {
  const testProperty = (name, check) =>
    test(name, () => {
      const property = fc.property(
        fc.integer({ min: 1, max: maxSize }),
        scoreSamplers,
        fc.nat(),
        (n, sampleScore, seed) => {
          const random = seededRandom(seed);
          const distribution = build(n, () => sampleScore(random));
          const structures = enumerate(n, distribution);
          const { logZ, scored } = scoreStructures(distribution.tables, structures);
          if (scored.length > 0)
            check({
              distribution,
              structures,
              logZ,
              scored,
              random,
              createOther: () => build(n, () => sampleScore(random)),
            });
          else {
            expect(distribution.logPartition()).toBe(-Infinity);
            expect(distribution.topK(2)).toEqual([]);
            for (const query of ["argmax", "marginals", "entropy"])
              expect(() => distribution[query]()).toThrow(/There is no/);
          }
        },
      );
      fc.assert(property, { seed: 1, numRuns: 40 });
    });

  testProperty(
    "log Z, marginals and entropy are sums over the structures",
    ({ distribution, logZ, scored }) => {
      expectClose(distribution.logPartition(), logZ);
      const marginals = distribution.allMarginals();
      expectTables(
        marginals,
        sumByPart(distribution.tables, scored, ({ p }) => p),
        1e-9,
      );
      expect(
        distribution
          .marginals()
          .values.every((p, part) => p === 0 || distribution.scores[0][part] > -Infinity),
      ).toBe(true);
      expectClose(
        distribution.entropy(),
        -sum(scored.map(({ p, score }) => p * (score - logZ))),
        1e-7,
      );
    },
  );

  testProperty("topK is sorted and has no duplicates", ({ distribution, scored }) => {
    const scores = new Map(scored.map(({ structure, score }) => [getKey(structure), score]));
    const top = distribution.topK(40);
    expect(new Set(top.map(getKey)).size).toBe(Math.min(40, scored.length));
    [distribution.argmax(), ...top].forEach((found, i) => {
      expectClose(found.score, scored[Math.max(0, i - 1)].score);
      expectClose(found.score, scores.get(getKey(found)));
    });
  });

  testProperty(
    "logProb is the structure's score minus log Z",
    ({ distribution, structures, logZ, scored, random }) => {
      const scores = new Map(scored.map(({ structure, score }) => [structure, score]));
      for (const { structure } of [scored[0], random.pick(structures), random.pick(structures)]) {
        expectClose(distribution.logProb(structure), (scores.get(structure) ?? -Infinity) - logZ);
      }
    },
  );

  testProperty(
    "KL divergence is the expected log-ratio",
    ({ distribution, logZ, scored, createOther }) => {
      const other = createOther();
      const otherResult = scoreStructures(other.tables, scored);
      const logQ = new Map(otherResult.scored.map(({ structure, score }) => [structure, score]));
      const ratios = scored.map(({ structure, p, score }) =>
        logQ.has(structure)
          ? p * (score - logZ - logQ.get(structure) + other.logPartition())
          : Infinity,
      );
      expectClose(distribution.klDivergence(other), sum(ratios), 1e-6);
    },
  );

  testProperty(
    "the minimum-risk structure has the most expected correct parts",
    ({ distribution, scored }) => {
      const marginals = distribution.marginals();
      const computeGain = ({ parts }) =>
        sum(parts.map(([table, ...index]) => (table === 0 ? marginals.at(...index) : 0)));
      const found = distribution.minimumRisk();
      expectClose(found.score, Math.max(...scored.map(computeGain)));
      expectClose(
        found.score,
        computeGain(scored.find(({ structure }) => getKey(structure) === getKey(found))),
      );
    },
  );

  testProperty("the Hessian is the covariance of the parts", ({ distribution, scored, random }) => {
    const direction = distribution.tables.map((table) =>
      table.withValues(table.values.map(() => random.normal())),
    );
    const project = ({ parts }) =>
      sum(parts.map(([table, ...index]) => direction[table].at(...index)));
    const mean = sum(scored.map((entry) => entry.p * project(entry)));
    const covariances = sumByPart(
      distribution.tables,
      scored,
      (entry) => entry.p * (project(entry) - mean),
    );
    expectTables(distribution.hessianProduct(direction), covariances, 1e-8);
  });

  testProperty(
    "forbidding parts keeps the structures without them",
    ({ distribution, scored, random }) => {
      const forbidden = random
        .pick(random.pick(scored).parts.filter(([table]) => table === 0))
        .slice(1)
        .join();
      const kept = scored.filter(
        ({ parts }) => !parts.some((part) => part.join() === `0,${forbidden}`),
      );
      const conditioned = distribution.given((...index) => index.join() !== forbidden);
      expectClose(conditioned.logPartition(), logSumExp(kept.map(({ score }) => score)));
    },
  );

  test("marginals and Hessian products are the finite differences of log Z and of marginals", () => {
    const random = seededRandom(2);
    const distribution = build(maxSize + 4, () => random.normal());
    const direction = distribution.tables.map((table) =>
      table.withValues(table.values.map(() => random.normal())),
    );
    const step = 1e-5;
    const [plus, minus] = [step, -step].map((delta) =>
      distribution.withScores(
        distribution.scores.map((scores, table) =>
          scores.map((score, part) => score + delta * direction[table].values[part]),
        ),
      ),
    );
    const derivative = sum(
      distribution
        .allMarginals()
        .flatMap(({ values }, table) =>
          [...values].map((p, part) => p * direction[table].values[part]),
        ),
    );
    expectClose((plus.logPartition() - minus.logPartition()) / (2 * step), derivative, 1e-6);
    const minusMarginals = minus.allMarginals();
    const differences = plus
      .allMarginals()
      .map(({ values }, table) =>
        values.map((p, part) => (p - minusMarginals[table].values[part]) / (2 * step)),
      );
    expectTables(distribution.hessianProduct(direction), differences, 1e-6);
  });

  test.each([0, 3000])(
    "sample frequencies match the probabilities, with %d added to scores",
    (offset) => {
      const random = seededRandom(3);
      const distribution = build(3, () => offset + random.normal());
      const { scored } = scoreStructures(distribution.tables, enumerate(3, distribution));
      const sampleCount = 4000;
      const samples = Array.from({ length: sampleCount }, () => distribution.sample(random));
      const counts = new Map();
      for (const key of samples.map(getKey)) counts.set(key, (counts.get(key) ?? 0) + 1);
      expect(sum(scored.map(({ structure }) => counts.get(getKey(structure)) ?? 0))).toBe(
        sampleCount,
      );
      for (const { structure, p } of scored) {
        expectClose(
          counts.get(getKey(structure)) ?? 0,
          sampleCount * p,
          1 + 4.5 * Math.sqrt(sampleCount * p * (1 - p)),
        );
      }
      expectClose(
        samples[0].score,
        scored.find(({ structure }) => getKey(structure) === getKey(samples[0])).score,
      );
    },
  );
}
