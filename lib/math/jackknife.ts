// Variance components of a statistic over seeds crossed with units, by the delete-one jackknife.
// For a mean they are the mean squares of a two-way analysis of variance, over the cell count.
import type { VarianceComponent } from "./margin-of-error";
import { mean, standardDeviation } from "./statistics";

/** A statistic on all the data, and with one seed, unit or cell deleted. */
export interface Jackknife {
  estimate: number;
  withoutSeed: number[];
  withoutUnit: number[];
  /** `[seed][unit]`. */
  withoutCell: number[][];
}

/** Additive sufficient statistics, such as the counts of correct and of all words. */
export type Sums = readonly number[];

export function addSums(terms: readonly Sums[]): Sums {
  return terms.reduce((total, term) => total.map((value, i) => value + term[i]));
}

/** `cells` is indexed `[seed][unit]`, and `statistic` is a function of their total. */
export function computeJackknife(
  cells: readonly (readonly Sums[])[],
  statistic: (total: Sums) => number,
): Jackknife {
  const seedTotals = cells.map(addSums);
  const total = addSums(seedTotals);
  const computeWithout = (deleted: Sums): number =>
    statistic(total.map((value, i) => value - deleted[i]));
  return {
    estimate: statistic(total),
    withoutSeed: seedTotals.map(computeWithout),
    withoutUnit: cells[0].map((_, unit) => computeWithout(addSums(cells.map((row) => row[unit])))),
    withoutCell: cells.map((row) => row.map(computeWithout)),
  };
}

const subtractArrays = (a: number[], b: number[]): number[] => a.map((value, i) => value - b[i]);

/** The jackknife of the difference between two statistics with the same seeds and units. */
export function subtractJackknives(a: Jackknife, b: Jackknife): Jackknife {
  return {
    estimate: a.estimate - b.estimate,
    withoutSeed: subtractArrays(a.withoutSeed, b.withoutSeed),
    withoutUnit: subtractArrays(a.withoutUnit, b.withoutUnit),
    withoutCell: a.withoutCell.map((row, seed) => subtractArrays(row, b.withoutCell[seed])),
  };
}

function estimateVariance(replicates: readonly number[]): number {
  const count = replicates.length;
  return count < 2 ? 0 : (standardDeviation(replicates) * (count - 1)) ** 2 / count;
}

/** The seed × unit interaction, which the variances over seeds and over units both include. */
function estimateInteractionVariance({ withoutCell }: Jackknife): number {
  const [seedCount, unitCount] = [withoutCell.length, withoutCell[0].length];
  if (seedCount < 2 || unitCount < 2) return 0;
  const seedMeans = withoutCell.map(mean);
  let sumOfSquares = 0;
  for (let unit = 0; unit < unitCount; unit++) {
    const deviations = withoutCell.map((row, seed) => row[unit] - seedMeans[seed]);
    sumOfSquares += standardDeviation(deviations) ** 2;
  }
  const cellCount = seedCount * unitCount;
  return ((sumOfSquares / (unitCount - 1)) * (cellCount - 1) ** 2) / cellCount;
}

/** Welch's combination, which keeps its coverage when the components have equal sample sizes. */
function poolComponents([a, b]: VarianceComponent[]): VarianceComponent {
  const variance = a.variance + b.variance;
  const factor = variance > 0 ? variance ** 2 / (a.variance ** 2 + b.variance ** 2) : 1;
  return { variance, degreesOfFreedom: factor * a.degreesOfFreedom };
}

/**
 * The variance components of `first`, or of `first` − `second` where the two share their units and
 * in Hillis 2007). `isCrossValidation` means that the units are folds, whose training sets overlap.
 * in Hillis 2007). `isCrossValidation` means that the units are folds, whose training sets overlap.
 */
export function estimateVarianceComponents(
  [first, second]: readonly [Jackknife, Jackknife?],
  isCrossValidation: boolean,
): VarianceComponent[] {
  const unitCount = first.withoutUnit.length;
  const marginalUnitVariance = estimateVariance(
    second ? subtractArrays(first.withoutUnit, second.withoutUnit) : first.withoutUnit,
  );
  let unitVariance = marginalUnitVariance;
  // The variance among the units of a single seed, over `unitCount`.
  let withinSeedVariance = marginalUnitVariance;
  let components: VarianceComponent[] = [];
  for (const jackknife of second ? [first, second] : [first]) {
    const seedCount = jackknife.withoutSeed.length;
    const interaction = estimateInteractionVariance(jackknife);
    let variance = estimateVariance(jackknife.withoutSeed);
    if (seedCount <= unitCount) unitVariance -= interaction;
    else variance = Math.max(0, variance - interaction);
    withinSeedVariance += (seedCount - 1) * interaction;
    if (seedCount > 1) components.push({ variance, degreesOfFreedom: seedCount - 1 });
  }
  if (components.length === 2 && first.withoutSeed.length === second?.withoutSeed.length) {
    components = [poolComponents(components)];
  }
  if (unitCount < 2) return components;
  // Nadeau and Bengio (2003) add the variance among folds times test size over training size.
  const overlap = isCrossValidation ? (withinSeedVariance * unitCount) / (unitCount - 1) : 0;
  const variance = Math.max(0, unitVariance) + overlap;
  return [...components, { variance, degreesOfFreedom: unitCount - 1 }];
}
