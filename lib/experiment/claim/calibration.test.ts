// Simulations in which the true difference is known. With 1,500 trials, a rate of 5% has a
// standard error of 0.6%.
import { range, sum, times } from "lodash";
import { expect, test } from "vitest";
import { mean, seededRandom, standardDeviation } from "../../math";
import { claim } from "./claim";

const TRIAL_COUNT = 1500;
const SYSTEMS = ["new", "old"];
const comparison = {
  claim: "New beats old",
  paper: null,
  variant: { system: "new" },
  baseline: { system: "old" },
  measure: "score",
};
const counts = { measure: { correct: "correct", total: "total" } };
const correlation = { measure: { correlation: ["x", "y"] } };

function simulateErrorRate(createOptions, truth = 0) {
  const random = seededRandom(1);
  const errors = times(TRIAL_COUNT, () => {
    const [low, high] = claim({ ...comparison, ...createOptions(random) }).interval;
    return Number(low > truth || high < truth);
  });
  return mean(errors);
}

/** Scores of two equal systems, each with random effects of the seed and of the unit. */
function createScores(random, { seeds, units, seedNoise = 0, unitNoise = 0, unpaired = false }) {
  return SYSTEMS.flatMap((system, side) => {
    const unitEffects = times(units, () => unitNoise * random.normal());
    return range([seeds].flat().at(-side)).flatMap((seed) => {
      const seedEffect = seedNoise * random.normal();
      return unitEffects.map((unitEffect, unit) => ({
        system,
        seed: unpaired ? `${system} ${seed}` : seed,
        unit,
        score: 10 * unit + unitEffect + seedEffect + random.normal(),
      }));
    });
  });
}

test.each([
  { seeds: 3, units: 1 },
  { seeds: 5, units: 1 },
  { seeds: 1, units: 7 },
  { seeds: 3, units: 1, unpaired: true },
  { seeds: 3, units: 7 },
  { seeds: 3, units: 7, seedNoise: 0.6 },
  { seeds: 3, units: 7, unitNoise: 2 },
  { seeds: 10, units: 3, unitNoise: 1 },
  { seeds: [5, 1], units: 7, seedNoise: 0.3, unitNoise: 1, unpaired: true },
])("equal systems differ in 2% to 7% of trials: %j", (design) => {
  const rate = simulateErrorRate((random) => ({
    rows: createScores(random, design),
    over: "unit",
  }));
  expect(rate).toBeLessThanOrEqual(0.07);
  expect(rate).toBeGreaterThan(0.02);
});

/** Each word is correct with a probability that depends on the sentence, the system and the seed. */
function createCounts(random, { seeds, seedNoise, sentenceNoise }) {
  const total = times(60, () => 3 + random.integer(12));
  const difficulty = total.map(() => 0.1 * random.normal());
  return SYSTEMS.flatMap((system) => {
    const sentenceEffects = difficulty.map((value) => value + sentenceNoise * random.normal());
    return times(seeds, (seed) => {
      const accuracy = 0.6 + seedNoise * random.normal();
      const correct = total.map((length, i) =>
        sum(times(length, () => Number(random.uniform() < accuracy + sentenceEffects[i]))),
      );
      return { system, seed, correct, total };
    });
  });
}

test.each([
  { seeds: 3, seedNoise: 0.1, sentenceNoise: 0 },
  { seeds: 3, seedNoise: 0.04, sentenceNoise: 0.1 },
  { seeds: 3, seedNoise: 0.02, sentenceNoise: 0 },
  { seeds: 3, seedNoise: 0, sentenceNoise: 0.2 },
  { seeds: 2, seedNoise: 0.05, sentenceNoise: 0.1 },
  { seeds: 1, seedNoise: 0, sentenceNoise: 0.1 },
])("over 60 sentences, equal systems differ in 2% to 7% of trials: %j", (design) => {
  const rate = simulateErrorRate((random) => ({ ...counts, rows: createCounts(random, design) }));
  expect(rate).toBeLessThanOrEqual(0.07);
  expect(rate).toBeGreaterThan(0.02);
});

test("with noisy seeds and sentences, the power is that of a paired t-test over seeds", () => {
  const random = seededRandom(1);
  const gain = 0.25;
  const trials = times(500, () => {
    const rows = createCounts(random, { seeds: 3, seedNoise: 0.05, sentenceNoise: 0 });
    const scores = rows.map((row) => sum(row.correct) / sum(row.total));
    const gains = range(3).map((seed) => scores[seed] + gain - scores[seed + 3]);
    return {
      ours: claim({ ...comparison, ...counts, rows, atLeast: -gain }).verdict === "reproduced",
      pairedT: mean(gains) > (4.302653 * standardDeviation(gains)) / Math.sqrt(3),
    };
  });
  const computePower = (method) => mean(trials.map((trial) => Number(trial[method])));
  expect(computePower("pairedT")).toBeGreaterThan(0.5);
  expect(computePower("ours")).toBeGreaterThan(computePower("pairedT") - 0.02);
});

/** Two nearest-mean classifiers, each on its own 30 equally weak features, cross-validated. */
function crossValidate(random, foldCount) {
  const [exampleCount, featureCount] = [60, 30];
  return SYSTEMS.flatMap((system) => {
    // Features are multiplied by the label, so a positive score is a correct prediction.
    const examples = times(exampleCount, () => times(featureCount, () => 0.03 + random.normal()));
    return times(foldCount, (fold) => {
      const weights = new Float64Array(featureCount);
      examples.forEach((features, i) => {
        if (i % foldCount !== fold) features.forEach((value, k) => (weights[k] += value));
      });
      const correct = examples
        .filter((_, i) => i % foldCount === fold)
        .map((features) => Number(sum(features.map((value, k) => value * weights[k])) > 0));
      return { system, fold, correct, total: correct.map(() => 1) };
    });
  });
}

test("over cross-validation folds, equal learners differ in at most 7% of trials", () => {
  const simulate = (units) =>
    simulateErrorRate((random) => ({ ...counts, ...units, rows: crossValidate(random, 10) }));
  expect(simulate({ folds: "fold" })).toBeLessThanOrEqual(0.07);
  // Treated as independent, the folds give too many.
  expect(simulate({ over: "fold" })).toBeGreaterThan(0.07);
});

function createPoints(random, count, r) {
  return times(count, (seed) => {
    const x = random.normal();
    return { seed, x: 1e6 + x, y: r * x + Math.sqrt(1 - r * r) * random.normal() };
  });
}

test.each([
  [3, 0],
  [5, 0],
  [20, 0.95],
  [50, 0.3],
])(
  "over %i runs, the interval of a correlation of %f misses it in at most 7 of 100 trials",
  (count, r) => {
    const createOptions = (random) => ({
      ...correlation,
      variant: {},
      baseline: 0,
      rows: createPoints(random, count, r),
    });
    const rate = simulateErrorRate(createOptions, r);
    expect(rate).toBeLessThanOrEqual(0.07);
    if (count >= 20) expect(rate).toBeGreaterThan(0.02);
  },
);

test("equal correlations differ in 2% to 7% of trials", () => {
  const rate = simulateErrorRate((random) => {
    const shared = createPoints(random, 20, 0.8);
    const rows = SYSTEMS.flatMap((system) =>
      shared.map((point) => ({ ...point, system, y: point.y + 0.5 * random.normal() })),
    );
    return { ...correlation, rows };
  });
  expect(rate).toBeLessThanOrEqual(0.07);
  expect(rate).toBeGreaterThan(0.02);
});
