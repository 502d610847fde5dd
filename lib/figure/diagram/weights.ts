import * as option from "../../validation/schema";
import { DECIMALS } from "../options";

/** A two-dimensional table, such as arc marginals or a chart. */
export interface Weights {
  readonly shape?: readonly number[];
  at(i: number, j: number): number;
}

export const WEIGHT_SCHEMA = {
  /** Weights of smaller magnitude are not drawn. Default 0.05. */
  threshold: option.number(() => true, "a number").default(0.05),
  /** The number of decimals in the weights' labels. Default 2. */
  decimals: DECIMALS.default(2),
};

export function isVisible(weight: number, threshold: number): boolean {
  return Number.isFinite(weight) && weight !== 0 && Math.abs(weight) >= threshold;
}

/** The weight that gets the thickest line: the largest magnitude, or 1 if that is greater. */
export function getMaxWeight(rows: { weight: number | null }[]): number {
  return rows.reduce((maximum, { weight }) => Math.max(maximum, Math.abs(weight ?? 0)), 1);
}

export function requireShape(owner: string, { shape }: Weights, expected: number[]): void {
  if (!shape || String(shape) === String(expected)) return;
  throw new RangeError(
    `${owner}: these words need a ${expected.join(" × ")} table, got ${shape.join(" × ")}.`,
  );
}
