import { expect, test } from "vitest";
import { seededRandom } from "./random";
import { bootstrap, correlation, mean, quantile, standardDeviation } from "./statistics";

test("summaries of a small sample", () => {
  expect(mean([1, 2, 6])).toBe(3);
  expect(standardDeviation([1e9 + 1, 1e9 + 2, 1e9 + 6])).toBeCloseTo(Math.sqrt(7), 12);
  expect(standardDeviation([4])).toBe(0);
  expect(correlation([1, 2, 3], [1, 3, 2])).toBeCloseTo(0.5, 12);
  expect([0, 0.25, 0.5, 1].map((q) => quantile([10, 2, 1], q))).toEqual([1, 1.5, 2, 10]);
});

test.each([3, 7, 60])(
  "over %i units, the interval excludes the true mean about 5 times in 100",
  (size) => {
    const random = seededRandom(1);
    const rejections = Array.from({ length: 1500 }, (_, seed) => {
      const values = Array.from({ length: size }, () => random.normal());
      const { interval, p } = bootstrap([size], (indices) => mean(indices.map((i) => values[i])), {
        resamples: 199,
        seed,
      });
      const excludesZero = interval[0] > 0 || interval[1] < 0;
      if (p < 0.05) expect(excludesZero).toBe(true);
      if (p > 0.08) expect(excludesZero).toBe(false);
      return Number(excludesZero);
    });
    expect(mean(rejections)).toBeGreaterThan(0.03);
    expect(mean(rejections)).toBeLessThan(0.07);
  },
);

test("each factor is resampled, and has separate degrees of freedom", () => {
  const computeMargin = (statistic) => {
    const { estimate, interval } = bootstrap([3, 100], statistic, { resamples: 2000 });
    return interval[1] - estimate;
  };
  // The indices 0…2 have a standard deviation of 1, and 0…99 one of 29.01.
  expect(computeMargin((seeds) => mean(seeds)) / (4.303 / Math.sqrt(3))).toBeCloseTo(1, 1);
  expect(computeMargin((_, sentences) => mean(sentences)) / (1.984 * 2.901)).toBeCloseTo(1, 1);
});

test("invalid arguments are rejected", () => {
  expect(() => mean([])).toThrow("no values");
  expect(() => correlation([1], [1, 2])).toThrow("equal lengths, got 1 and 2");
  expect(() => quantile([1], 95)).toThrow("between 0 and 1");
  expect(() => bootstrap([0], mean)).toThrow("nothing to resample");
  expect(() => bootstrap([2], () => NaN)).toThrow("NaN");
});
