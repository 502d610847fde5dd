import { expect, test } from "vitest";
import { assertNonNegative, assertRate } from "./numbers";

test.each([
  [assertNonNegative, 0, [-1, Infinity, NaN, "1"]],
  [assertRate, 0, [-0.1, 1, NaN, "0.5"]],
])("a number outside its range is rejected by name (%#)", (assertRange, valid, invalidValues) => {
  for (const second of invalidValues)
    expect(() => assertRange({ first: valid, second })).toThrow(/^second must be/);
});
