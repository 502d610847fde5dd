import * as option from "../../validation/schema";

/** The column values that a row must have. */
export type Selector = Record<string, unknown>;

/** The metric that a claim compares. */
export type Measure =
  /** A numeric column, averaged over units and seeds. */
  | string
  /** Two columns of counts, one entry per test sentence. The metric is the ratio of their sums. */
  | { correct: string; total: string }
  /** Pearson's r between two numeric columns, across the runs. */
  | { correlation: [string, string] };

/** Whether the reproduced paper makes a claim, or it is an extension of that paper. */
export type ClaimSource = "paper" | "extension";

const REQUIRED_SCHEMA = {
  /** The finding, as a sentence. */
  claim: option.string(),
  /** The paper's result, in the units of `ours`, or as text. */
  paper: option.unchecked<number | string | null>(),
  /** Selects the rows of the system that the claim is about, such as `{ init: "concave-b" }`. */
  variant: option.unchecked<Selector>(),
  /** Selects the rows that `variant` is compared with, or is a constant. */
  baseline: option.unchecked<Selector | number>(),
  measure: option.unchecked<Measure>(),
};

const OPTIONAL_SCHEMA = {
  /** A stable key for the claim in `claims.json`. Default: `claim` in kebab case. */
  id: option.string().check((id) => id.trim() !== "", "a non-empty string"),
  /** Default: "extension" if `paper` is null, else "paper". */
  source: option.oneOf<ClaimSource>(["paper", "extension"]),
  /** The column that pairs rows, such as "language". Without it, units are sentences or seeds. */
  over: option.string(),
  /** The column of cross-validation folds, which then are the units. Excludes `over`. */
  folds: option.string(),
  /** The column that distinguishes repeated runs. Default "seed". */
  seeds: option.string(),
  /** Claims that the difference is between −`within` and `within`. With no margin: above 0. */
  within: option.number((margin) => margin > 0, "positive"),
  /** Claims that the difference is at least this value. A negative one tests non-inferiority. */
  atLeast: option.number(),
  /** Claims that the difference is at most this value. */
  atMost: option.number(),
};

export interface ClaimOptions
  extends
    Required<option.Options<typeof REQUIRED_SCHEMA>>,
    option.Options<typeof OPTIONAL_SCHEMA> {}

export function validateClaimOptions(options: ClaimOptions): void {
  option.parseOptions("claim", { ...REQUIRED_SCHEMA, ...OPTIONAL_SCHEMA }, options);
  const { over, folds, within, atLeast, atMost } = options;
  for (const name of ["variant", "baseline", "measure"] as const) {
    if (options[name] === undefined) throw new TypeError(`claim requires the option "${name}".`);
  }
  if (over !== undefined && folds !== undefined) {
    throw new Error(`over and folds are mutually exclusive, got "${over}" and "${folds}".`);
  }
  if (within !== undefined && (atLeast ?? atMost) !== undefined) {
    throw new Error('"within" cannot be combined with "atLeast" or "atMost".');
  }
  if (atLeast !== undefined && atMost !== undefined && atLeast >= atMost) {
    throw new RangeError(`atLeast must be less than atMost, got ${atLeast} and ${atMost}.`);
  }
}

export function isCorrelation(measure: Measure): measure is { correlation: [string, string] } {
  return typeof measure === "object" && "correlation" in measure;
}

export function getMetricColumns(measure: Measure): string[] {
  if (typeof measure === "string") return [measure];
  return isCorrelation(measure) ? measure.correlation : [measure.correct, measure.total];
}
