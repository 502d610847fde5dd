import { expect, test } from "vitest";
import { seededRandom } from "../../math";
import { claim } from "./claim";

const base = {
  claim: "New beats old",
  paper: 0.1,
  variant: { system: "new" },
  baseline: { system: "old" },
};
const overLanguages = { ...base, measure: "accuracy", over: "language" };

/** Languages differ far more than systems, so only a paired test sees the gain. */
const createLanguageRows = (gains) =>
  gains.flatMap((gain, language) => [
    { system: "old", language, accuracy: 10 * language, unused: "x" },
    { system: "new", language, accuracy: 10 * language + gain, unused: "x" },
  ]);

test.each([
  [[1, 2, 1, 2, 1, 2], undefined, "reproduced"],
  [[-1, -2, -1, -2, -1, -2], undefined, "contradicted"],
  [[3, -2, 1, -1, 2, -2], undefined, "inconclusive"],
  [[1, 2, 1, 2, 1, 2], 3, "reproduced"],
  [[1, 2, 1, 2, 1, 2], 0.5, "contradicted"],
  [[-1, -2, -1, -2, -1, -2], 0.5, "contradicted"],
  [[1, 2, 1, 2, 1, 2], 1.5, "inconclusive"],
  [[1, 1], undefined, "inconclusive"],
])("gains %j with margin %s are %s", (gains, within, verdict) => {
  const result = claim({ ...overLanguages, rows: createLanguageRows(gains), within });
  expect(result.verdict).toBe(verdict);
  expect(result.ours).toBeCloseTo(gains.reduce((a, b) => a + b) / gains.length, 10);
});

test.each([
  [{ atLeast: 0.5 }, "reproduced"],
  [{ atLeast: -0.3 }, "reproduced"],
  [{ atLeast: 1.5 }, "inconclusive"],
  [{ atLeast: 3 }, "contradicted"],
  [{ atMost: 3 }, "reproduced"],
  [{ atMost: 0 }, "contradicted"],
  [{ atLeast: 0, atMost: 3 }, "reproduced"],
  [{ atLeast: 0, atMost: 2 }, "inconclusive"],
])("a gain of 1.5 ± 0.6 with margin %j is %s", (margin, verdict) => {
  const rows = createLanguageRows([1, 2, 1, 2, 1, 2]);
  expect(claim({ ...overLanguages, rows, ...margin }).verdict).toBe(verdict);
});

test("with one factor, the interval is that of the paired t-test", () => {
  // The mean is 3, the standard deviation √7, and the quantile of t with 2 degrees 4.302653.
  const margin = 4.302653 * Math.sqrt(7 / 3);
  for (const factor of [{ over: "language" }, { seeds: "language" }]) {
    const { interval } = claim({
      ...base,
      measure: "accuracy",
      rows: createLanguageRows([1, 2, 6]),
      ...factor,
    });
    expect(interval).toEqual([expect.closeTo(3 - margin, 4), expect.closeTo(3 + margin, 4)]);
  }
});

test("folds are pooled, and get the correction of Nadeau and Bengio", () => {
  const options = { ...base, folds: "language" };
  const { interval } = claim({
    ...options,
    measure: "accuracy",
    rows: createLanguageRows([1, 2, 6]),
  });
  expect(interval[1]).toBeCloseTo(3 + 4.302653 * Math.sqrt(7 * (1 / 3 + 1 / 2)), 4);

  const rows = [[1], [1, 0], [0, 0, 1, 0, 0]].map((correct, language) => ({
    language,
    correct,
    total: correct.map(() => 1),
  }));
  const measure = { correct: "correct", total: "total" };
  const pooled = claim({ ...options, variant: {}, baseline: 0, measure, rows });
  expect(pooled.ours).toBe(3 / 8);
  expect(claim({ ...pooled.options, rows: pooled.rows })).toEqual(pooled);
});

test("a single run has an unbounded interval", () => {
  expect(claim({ ...overLanguages, rows: createLanguageRows([1]) })).toMatchObject({
    ours: 1,
    interval: [-Infinity, Infinity],
    verdict: "inconclusive",
  });
});

test("id and source default from the text and the paper's effect", () => {
  const options = { ...overLanguages, rows: createLanguageRows([1, 2, 3]) };
  expect(claim(options)).toMatchObject({ id: "new-beats-old", source: "paper" });
  expect(claim({ ...options, paper: null }).source).toBe("extension");
  const explicit = { id: "gain", source: "paper" };
  expect(claim({ ...options, paper: null, ...explicit })).toMatchObject(explicit);
});

const counts = { ...base, measure: { correct: "correct", total: "words" } };
const createRun = (system, seed, correct) => ({
  system,
  seed,
  correct,
  words: correct.map(() => 10),
});

test("the interval over sentences matches the normal approximation", () => {
  const random = seededRandom(1);
  const gains = Array.from({ length: 400 }, (_, i) => (i % 2 ? 3 : -1));
  const old = gains.map(() => 1 + random.integer(7));
  const rows = [
    createRun("old", 1, old),
    createRun(
      "new",
      1,
      old.map((n, i) => n + gains[i]),
    ),
  ];
  const { ours, interval } = claim({ ...counts, rows });
  expect(ours).toBeCloseTo(0.1, 10);
  expect(interval[0]).toBeCloseTo(0.1 - (1.96 * 0.2) / 20, 2.4);
  expect(interval[1]).toBeCloseTo(0.1 + (1.96 * 0.2) / 20, 2.4);
});

test("variation between seeds widens the interval, against a baseline without seeds", () => {
  const getVerdict = (scores) => {
    const rows = scores.map((score, seed) => createRun("new", seed, Array(50).fill(score)));
    return claim({ ...counts, rows: [...rows, createRun("old", null, Array(50).fill(5))] }).verdict;
  };
  expect(getVerdict([6, 6, 6])).toBe("reproduced");
  expect(getVerdict([10, 4, 4])).toBe("inconclusive");
});

test("a correlation is compared with a fixed value", () => {
  const rows = Array.from({ length: 30 }, (_, seed) => ({ seed, x: seed, y: -seed + (seed % 3) }));
  const result = claim({
    ...base,
    rows,
    variant: {},
    baseline: 0,
    measure: { correlation: ["x", "y"] },
  });
  expect(result.ours).toBeLessThan(-0.99);
  expect(result.verdict).toBe("contradicted");
});

test("a claim is recomputed from its own compact JSON, in any order of rows", () => {
  const rows = [0, 1, 2, 3].flatMap((language) =>
    ["new", "old", "other"].map((system, i) => ({
      ...createRun(system, 1, [language, (language * i) % 3]),
      language,
      unused: 1,
    })),
  );
  const result = claim({ ...counts, rows, over: "language" });
  const stored = JSON.parse(JSON.stringify(result));
  expect(stored.rows).toHaveLength(8);
  expect(stored.rows[1]).toEqual({ system: "new", seed: 1, correct: 1, words: 20, language: 1 });
  expect(claim({ ...stored.options, rows: stored.rows })).toEqual(result);
  expect(claim({ ...stored.options, rows: rows.toReversed() }).interval).toEqual(result.interval);
});

const rows = createLanguageRows([1, 2, 3]);
test.each([
  [{ rows: rows.slice(1) }, "Only one side of the claim has language 0"],
  [{ over: undefined }, "differ in: language, accuracy"],
  [{ measure: "acuracy" }, 'no column "acuracy"'],
  [{ variant: { system: "newer" } }, 'No row has {"system":"newer"}'],
  [{ variant: { system: "old" } }, "the same rows"],
  [{ rows: createLanguageRows([1, NaN, 3]) }, "finite numbers, got NaN"],
  [{ margin: 1 }, 'not "margin"'],
  [{ within: 0 }, "must be positive"],
  [{ within: 1, atLeast: 0 }, '"within" cannot be combined with "atLeast"'],
  [{ atLeast: 1, atMost: 0 }, "less than atMost, got 1 and 0"],
  [{ atMost: "1" }, "atMost must be a finite number"],
  [{ folds: "language" }, "mutually exclusive"],
  [{ source: "talk" }, "extension"],
  [{ id: " " }, "non-empty string"],
  [{ baseline: undefined }, 'requires the option "baseline"'],
])("invalid comparison %# is rejected", (change, message) => {
  expect(() => claim({ ...overLanguages, rows, ...change })).toThrow(message);
});
