/** The contribution of one factor, such as seeds or sentences, to the variance of an estimate. */
export interface VarianceComponent {
  variance: number;
  degreesOfFreedom: number;
}

function computeStudentQuantile(probability: number, degreesOfFreedom: number): number {
  // Loaded on first use, because it would add half to the import time of `treelab`.
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  const { studentt } = require("jstat") as typeof import("jstat");
  return studentt.inv(probability, degreesOfFreedom);
}

/**
 * Half the width of a confidence interval with coverage `level`. With one component it is that of
 * Student's t-interval. With several, the critical value is the variance-weighted mean of theirs
 * (Cochran and Cox 1950): Satterthwaite's pooled degrees of freedom would reject a true null
 * hypothesis over 8% of the time with three seeds. It is `Infinity` if no variance is estimable.
 */
export function computeMarginOfError(
  components: readonly VarianceComponent[],
  level: number,
): number {
  let totalVariance = 0;
  let weightedQuantiles = 0;
  for (const { variance, degreesOfFreedom } of components) {
    totalVariance += variance;
    weightedQuantiles += variance * computeStudentQuantile((1 + level) / 2, degreesOfFreedom);
  }
  if (components.length === 0 || !Number.isFinite(totalVariance)) return Infinity;
  return totalVariance === 0 ? 0 : weightedQuantiles / Math.sqrt(totalVariance);
}
