import clamp from "lodash/clamp";
import isEqual from "lodash/isEqual";
import meanBy from "lodash/meanBy";
import {
  addSums,
  computeJackknife,
  estimateVarianceComponents,
  type Jackknife,
  subtractJackknives,
  type Sums,
} from "../../math/jackknife";
import { computeMarginOfError } from "../../math/margin-of-error";
import { type ClaimOptions, isCorrelation } from "./options";
import type { SystemResults } from "./rows";

export interface IntervalEstimate {
  estimate: number;
  interval: [number, number];
}

/** The margin of error of one system's statistic, or of the difference between two. */
type MarginFunction = (variant: Jackknife, baseline?: Jackknife) => number;

const LEVEL = 0.95;
/** The standard normal quantile at `LEVEL`, two-sided. */
const NORMAL_QUANTILE = 1.959964;
/** Keeps Fisher's z finite, and equal for perfect correlations that differ by rounding. */
const MAX_CORRELATION = 1 - 1e-12;

function estimateRatioDifference(
  systems: readonly SystemResults[],
  computeMargin: MarginFunction,
): IntervalEstimate {
  const [variant, baseline] = systems.map(({ observations }) =>
    computeJackknife(
      observations.map((units) => units.map(addSums)),
      ([numerator, denominator]) => numerator / denominator,
    ),
  );
  const estimate = variant.estimate - (baseline?.estimate ?? 0);
  const margin = computeMargin(variant, baseline);
  return { estimate, interval: [estimate - margin, estimate + margin] };
}

function computeFisherZ([count, x, y, xx, yy, xy]: Sums): number {
  const r = (count * xy - x * y) / Math.sqrt((count * xx - x * x) * (count * yy - y * y));
  // A constant column is uncorrelated with any other.
  return Number.isFinite(r) ? Math.atanh(clamp(r, -MAX_CORRELATION, MAX_CORRELATION)) : 0;
}

/** A t-interval on Fisher's z, at least as wide as for independent normal observations. */
function estimateCorrelation({ observations }: SystemResults, computeMargin: MarginFunction) {
  const points = observations.flat(2);
  // Centred, so that the sums of squares do not cancel.
  const [meanX, meanY] = [0, 1].map((axis) => meanBy(points, (point) => point[axis]));
  const computeMoments = (x: number, y: number): Sums => [1, x, y, x * x, y * y, x * y];
  const cells = observations.map((units) =>
    units.map((unit) => addSums(unit.map(([x, y]) => computeMoments(x - meanX, y - meanY)))),
  );
  const jackknife = computeJackknife(cells, computeFisherZ);
  const jackknifeMargin = computeMargin(jackknife);
  const normalMargin = NORMAL_QUANTILE / Math.sqrt(Math.max(0, points.length - 3));
  const margin = Math.max(jackknifeMargin, normalMargin);
  const r = Math.tanh(jackknife.estimate);
  const below = r - Math.tanh(jackknife.estimate - margin);
  const above = Math.tanh(jackknife.estimate + margin) - r;
  return { jackknife, jackknifeMargin, r, below, above };
}

function estimateCorrelationDifference(
  systems: readonly SystemResults[],
  computeMargin: MarginFunction,
): IntervalEstimate {
  const [a, b] = systems.map((system) => estimateCorrelation(system, computeMargin));
  if (!b) return { estimate: a.r, interval: [a.r - a.below, a.r + a.above] };
  // Zou (2007) combines the two intervals, given the correlation between the two estimates.
  const pairedMargin = computeMargin(a.jackknife, b.jackknife);
  const covariance = (a.jackknifeMargin ** 2 + b.jackknifeMargin ** 2 - pairedMargin ** 2) / 2;
  const dependence = clamp(covariance / (a.jackknifeMargin * b.jackknifeMargin) || 0, -1, 1);
  const combineMargins = (p: number, q: number): number =>
    Math.sqrt((p - q) ** 2 + 2 * (1 - dependence) * p * q);
  const estimate = a.r - b.r;
  return {
    estimate,
    interval: [
      estimate - combineMargins(a.below, b.above),
      estimate + combineMargins(a.above, b.below),
    ],
  };
}

/** The first system's metric, minus the second's if there is one, with its 95% interval. */
export function estimateDifference(
  systems: readonly SystemResults[],
  { measure, folds }: ClaimOptions,
): IntervalEstimate {
  const areSeedsPaired = isEqual(systems[0].seeds, systems[1]?.seeds);
  const computeMargin: MarginFunction = (variant, baseline) =>
    computeMarginOfError(
      estimateVarianceComponents(
        baseline && areSeedsPaired ? [subtractJackknives(variant, baseline)] : [variant, baseline],
        folds !== undefined,
      ),
      LEVEL,
    );
  return isCorrelation(measure)
    ? estimateCorrelationDifference(systems, computeMargin)
    : estimateRatioDifference(systems, computeMargin);
}
