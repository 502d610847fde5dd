import kebabCase from "lodash/kebabCase";
import { estimateDifference } from "./interval";
import { type ClaimOptions, type ClaimSource, validateClaimOptions } from "./options";
import { assertPaired, compactRows, selectSystem, type SystemResults } from "./rows";
import type { Row } from "../job";

export type Verdict = "reproduced" | "contradicted" | "inconclusive";

export interface Claim {
  id: string;
  source: ClaimSource;
  claim: string;
  paper: number | string | null;
  /** The variant's metric minus the baseline's. */
  ours: number;
  /** The 95% confidence interval of `ours`. It is unbounded if there is one unit and one seed. */
  interval: [number, number];
  verdict: Verdict;
  /** Only the rows and columns that were used: `claim({ ...options, rows })` returns this again. */
  rows: Row[];
  options: ClaimOptions;
}

/** Two discrete scores often tie by chance, and their interval then has no width. */
const MIN_SAMPLE_SIZE = 3;

function getSampleSize(systems: readonly SystemResults[]): number {
  return Math.max(
    ...systems.flatMap(({ observations }) => [observations.length, observations[0].length]),
  );
}

function decideVerdict([low, high]: [number, number], options: ClaimOptions): Verdict {
  const { within, atLeast, atMost } = options;
  if ((within ?? atLeast ?? atMost) === undefined) {
    return low > 0 ? "reproduced" : high <= 0 ? "contradicted" : "inconclusive";
  }
  const [min, max] = [atLeast ?? -(within ?? Infinity), atMost ?? within ?? Infinity];
  if (low >= min && high <= max) return "reproduced";
  return low > max || high < min ? "contradicted" : "inconclusive";
}

/**
 * Tests a finding by a paired t-interval whose variance covers both units and seeds. It is
 * `reproduced` when the 95% interval lies wholly inside the claim, `contradicted` when wholly
 * outside, else `inconclusive`.
 *
 * @example
 * claim({
 *   claim: "Model B initializes the DMV better than the harmonic initializer",
 *   paper: 0.061,
 *   rows,
 *   variant: { init: "concave-b" },
 *   baseline: { init: "harmonic" },
 *   measure: "accuracy",
 *   over: "language",
 * });
 */
export function claim({ rows, ...options }: ClaimOptions & { rows: readonly object[] }): Claim {
  validateClaimOptions(options);
  const { variant, baseline, paper } = options;
  const systems = [selectSystem(rows as Row[], variant, options)];
  if (typeof baseline !== "number") {
    systems.push(selectSystem(rows as Row[], baseline, options));
    assertPaired(systems[0], systems[1], options);
  }
  const constant = typeof baseline === "number" ? baseline : 0;
  const difference = estimateDifference(systems, options);
  const interval = difference.interval.map((bound) => bound - constant) as [number, number];
  const hasEnoughData = getSampleSize(systems) >= MIN_SAMPLE_SIZE;
  return {
    id: options.id ?? kebabCase(options.claim),
    source: options.source ?? ((paper ?? null) === null ? "extension" : "paper"),
    claim: options.claim,
    paper,
    ours: difference.estimate - constant,
    interval,
    verdict: hasEnoughData ? decideVerdict(interval, options) : "inconclusive",
    ...structuredClone({ rows: compactRows(systems, options), options }),
  };
}
