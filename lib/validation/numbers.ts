import { quote } from "./quote";

/** Throws unless `isValid`. `expected` completes the sentence "<name> must be …". */
export function assertValid(
  isValid: boolean,
  name: string,
  value: unknown,
  expected: string,
): void {
  if (isValid) return;
  const received = typeof value === "number" ? value : quote(String(value));
  throw new RangeError(`${name} must be ${expected}, got ${received}.`);
}

/** `assertValid`, for a condition that a string such as "0.5" would satisfy too. */
export function assertNumber(
  name: string,
  value: number,
  isValid: boolean,
  expected: string,
): void {
  assertValid(typeof value === "number" && isValid, name, value, expected);
}

interface NumberConstraint {
  isValid(value: number): boolean;
  /** Completes the sentence "<name> must be …". */
  expected: string;
}

export const NON_NEGATIVE: NumberConstraint = {
  isValid: (value) => value >= 0 && value < Infinity,
  expected: "0 or more",
};
export const RATE: NumberConstraint = {
  isValid: (value) => value >= 0 && value < 1,
  expected: "from 0 to below 1",
};

/** Returns a function that checks each value of a record, named by its key. */
function createAssertion({
  isValid,
  expected,
}: NumberConstraint): (values: Record<string, number>) => void {
  return (values) => {
    for (const [name, value] of Object.entries(values))
      assertNumber(name, value, isValid(value), expected);
  };
}

export const assertNonNegative = createAssertion(NON_NEGATIVE);
export const assertRate = createAssertion(RATE);

/** With `max` given as `Infinity`, that value is valid too. */
export interface IntegerRange {
  min: number;
  max?: number;
}

export function isIntegerInRange(value: number, { min, max }: IntegerRange): boolean {
  return (Number.isInteger(value) || value === max) && value >= min && value <= (max ?? Infinity);
}

export function describeIntegerRange({ min, max = Infinity }: IntegerRange): string {
  return `an integer from ${min}${max < Infinity ? ` to ${max}` : ""}`;
}

/** Checks each value, named by its key. */
export function assertInteger(values: Record<string, number>, range: IntegerRange): void {
  for (const [name, value] of Object.entries(values)) {
    if (!isIntegerInRange(value, range))
      assertValid(false, name, value, describeIntegerRange(range));
  }
}
