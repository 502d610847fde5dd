import { expect } from "vitest";

export function expectClose(actual, expected, tolerance = 1e-9) {
  expect(actual.length).toBe(expected.length);
  let error = 0;
  for (let i = 0; i < actual.length; i++)
    error = Math.max(error, Math.abs(actual[i] - expected[i]));
  expect(error).toBeLessThanOrEqual(tolerance);
}

export const sum = (values) => values.reduce((total, value) => total + value, 0);

export const dot = (first, second) => sum(first.map((value, i) => value && value * second[i]));

/** Returns table + step · direction. Forbidden parts stay `-Infinity`. */
export const perturb = (table, direction, step) =>
  table.withValues(
    table.values.map((score, i) =>
      score === -Infinity ? score : score + step * direction.values[i],
    ),
  );
