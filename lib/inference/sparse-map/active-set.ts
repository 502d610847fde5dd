import { allocateZeros } from "../../math/slab";
import { concatenate, type Derivation, type PartValues, type Solver, splitLike } from "../solver";
import { addAt, AffineHull, sumAt } from "./affine-hull";

/** Smaller weights are rounding errors around zero. */
const MIN_WEIGHT = 1e-13;

export interface Limits {
  /** Stop when the duality gap is at most this. Default 1e-9. */
  readonly tolerance: number;
  /** Each iteration adds one structure, starting with the best. Default 100,000. */
  readonly maxIterations: number;
  /** Stop when the support has this size. Default and maximum 11,576, which fills 1 GiB. */
  readonly maxSupport: number;
}

export interface SparseMapIteration {
  readonly iteration: number;
  readonly objective: number;
  /** The optimum is at most this far above `objective`. */
  readonly gap: number;
  readonly supportSize: number;
}

export interface WeightedDerivation extends Derivation {
  /** The parts that the quadratic penalty covers. */
  readonly penalized: readonly number[];
  weight: number;
}

/** Optimizes the weights within the support, removing each structure whose weight reaches 0. */
function reweight(support: WeightedDerivation[], hull: AffineHull): void {
  for (;;) {
    const target = hull.solveWeights(1);
    let step = Infinity;
    let blocking = -1;
    for (let i = 0; i < support.length; i++) {
      if (target[i] >= MIN_WEIGHT) continue;
      const { weight } = support[i];
      const maxStep = target[i] < 0 ? weight / (weight - target[i]) : 1;
      if (maxStep < step) {
        step = maxStep;
        blocking = i;
      }
    }
    if (blocking < 0) {
      for (let i = 0; i < support.length; i++) support[i].weight = target[i];
      return;
    }
    for (let i = 0; i < support.length; i++) {
      support[i].weight = Math.max(0, support[i].weight + step * (target[i] - support[i].weight));
    }
    support.splice(blocking, 1);
    hull.remove(blocking);
  }
}

/**
 * Maximizes η·μ − ½‖μ‖² over mixtures of structures, the norm covering the first `penalizedCount`
 * parts, by Wolfe's (1976) active set. It starts from the `best` structure.
 */
export function runActiveSet(
  solver: Solver,
  scoreTables: PartValues,
  best: Derivation,
  penalizedCount: number,
  { tolerance, maxIterations, maxSupport }: Limits,
): { support: WeightedDerivation[]; history: SparseMapIteration[]; converged: boolean } {
  const scores = concatenate(scoreTables);
  const residuals = concatenate(scoreTables);
  const residualTables = splitLike(residuals, scoreTables);
  const marginals = allocateZeros(penalizedCount);
  const hull = new AffineHull(penalizedCount);
  const support: WeightedDerivation[] = [];
  const history: SparseMapIteration[] = [];
  // Only parts that some structure has used can have a marginal, and they are few.
  const used: number[] = [];
  const isUsed = allocateZeros(penalizedCount);
  // Subtracting the best score keeps a large common term out of the linear algebra.
  const baseline = sumAt(scores, best.parts);

  function createMember({ parts }: Derivation): WeightedDerivation {
    const penalized =
      penalizedCount === scores.length ? parts : parts.filter((part) => part < penalizedCount);
    return { parts, penalized, score: sumAt(scores, parts), weight: 0 };
  }

  for (let entering = createMember(best); ;) {
    support.push(entering);
    hull.add(entering.penalized, entering.score - baseline);
    for (const part of entering.penalized) if (isUsed[part]++ === 0) used.push(part);
    reweight(support, hull);
    const isStalled = support.at(-1) !== entering;

    let expectedScore = 0;
    let squaredNorm = 0;
    for (const part of used) marginals[part] = 0;
    for (const { penalized, score, weight } of support) {
      addAt(marginals, penalized, weight);
      expectedScore += weight * (score - baseline);
    }
    for (const part of used) {
      residuals[part] = scores[part] - marginals[part];
      squaredNorm += marginals[part] * marginals[part];
    }

    // A new array, because a solver may cache its work by the identity of the scores.
    entering = createMember(solver.argmax([...residualTables])!);
    const advantage = entering.score - baseline - sumAt(marginals, entering.penalized);
    const gap = Math.max(0, advantage - (expectedScore - squaredNorm));
    const objective = baseline + expectedScore - squaredNorm / 2;
    history.push({ iteration: history.length + 1, objective, gap, supportSize: support.length });

    let magnitude = squaredNorm;
    for (const part of entering.parts) magnitude += Math.abs(scores[part]);
    const converged = gap <= Math.max(tolerance, 16 * Number.EPSILON * magnitude);
    if (converged || isStalled || history.length >= maxIterations || support.length >= maxSupport) {
      return { support, history, converged };
    }
  }
}
