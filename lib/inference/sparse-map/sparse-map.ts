import { assertValid } from "../../validation/numbers";
import { checkChoice, checkOptions } from "../../validation/options";
import { allocateZeros } from "../../math/slab";
import { Distribution, type Scored } from "../distribution";
import { assertCount } from "../scores";
import { concatenate, splitLike } from "../solver";
import type { Table } from "../table";
import { type Limits, runActiveSet, type SparseMapIteration } from "./active-set";
import { addAt, AffineHull, MAX_SUPPORT, sumAt } from "./affine-hull";

export interface SparseMapOptions extends Partial<Limits> {
  /**
   * Which tables' marginals the penalty ½‖μ‖² covers. By default the first alone (arcs, spans,
   * states), as in the paper: later ones (siblings, transitions) count only through their scores,
   * so adding a table of zeros changes nothing. Only penalized marginals are unique.
   */
  readonly penalty?: "first" | "all";
}

/** The gradient of a loss with respect to a result's marginals, its weights, or both. */
export interface SparseMapGradients {
  /** A table like `marginals`, or a list like `allMarginals`. */
  readonly marginals?: Table | readonly Table[];
  /** A number for each structure of `support`, in order. */
  readonly weights?: ArrayLike<number>;
}

export interface SparseMap<Structure = object, Scores extends Table = Table> {
  /** The expected count of each part of the first table. */
  readonly marginals: Scores;
  readonly allMarginals: [Scores, ...Table[]];
  /** Sorted by descending weight. Other mixtures may have the same marginals. */
  readonly support: (Scored<Structure> & { readonly weight: number })[];
  /** η·μ − ½‖μ‖², which is at most `gap` below the optimum. */
  readonly objective: number;
  readonly gap: number;
  /** Whether the gap is within the tolerance, or within the rounding error of the scores. */
  readonly converged: boolean;
  readonly history: SparseMapIteration[];
  /** The loss's gradient with respect to each table of scores, with the support held fixed. */
  backward(gradients: SparseMapGradients): [Scores, ...Table[]];
}

function resolveLimits(options: SparseMapOptions): Limits {
  const { tolerance = 1e-9, maxIterations = 100_000, maxSupport = Infinity } = options;
  assertValid(tolerance >= 0, "tolerance", tolerance, "0 or more");
  if (maxIterations !== Infinity) assertCount("maxIterations", maxIterations);
  if (maxSupport !== Infinity) assertCount("maxSupport", maxSupport);
  return { tolerance, maxIterations, maxSupport: Math.min(maxSupport, MAX_SUPPORT) };
}

/**
 * The mixture of a few structures whose marginals μ maximize η·μ − ½‖μ‖², for the distribution's
 * scores η (Niculae, Martins, Blondel and Cardie 2018). An iteration costs one `argmax`, and O(k²)
 * for a support of k. The smaller the scores, the larger the support.
 *
 * @example
 * const { support, backward } = sparseMap(spanningTrees(arcs, { roots: "many" }));
 * const [gradient] = backward({ weights: support.map(({ heads }) => loss(heads)) });
 */
export function sparseMap<Structure, Scores extends Table, Evidence>(
  distribution: Distribution<Structure, Scores, Evidence, never>,
  options: SparseMapOptions = {},
): SparseMap<Structure, Scores> {
  if (!(distribution instanceof Distribution))
    throw new TypeError("sparseMap needs a distribution, such as spanningTrees returns.");
  checkOptions("sparseMap", options, ["tolerance", "maxIterations", "maxSupport", "penalty"]);
  const { penalty = "first" } = options;
  checkChoice("penalty", penalty, ["first", "all"]);
  const { solver, scores } = distribution;
  const partCount = scores.reduce((count, table) => count + table.length, 0);
  const penalizedCount = penalty === "all" ? partCount : scores[0].length;
  const limits = resolveLimits(options);
  const best = distribution.requireFeasible(solver.argmax(scores));
  const result = runActiveSet(solver, scores, best, penalizedCount, limits);
  const { support, history, converged } = result;
  support.sort((first, second) => second.weight - first.weight);

  /** Σ coefficient · structure */
  function mixSupport(coefficients: ArrayLike<number>): [Scores, ...Table[]] {
    const values = allocateZeros(partCount);
    support.forEach(({ parts }, i) => addAt(values, parts, coefficients[i]));
    return distribution.toTables(splitLike(values, scores));
  }

  // The weights are affine in the structures' scores, with a symmetric Jacobian. Its product with
  // a gradient solves the same problem, with that gradient as scores and weights that sum to 0.
  function backward({ marginals, weights }: SparseMapGradients): [Scores, ...Table[]] {
    if (!marginals && !weights) throw new TypeError("backward takes { marginals } or { weights }.");
    if (weights && weights.length !== support.length)
      throw new RangeError(`Expected ${support.length} weight gradients, got ${weights.length}.`);
    const tables = marginals ? [marginals].flat() : [];
    distribution.assertLayout(tables, "The gradient");
    const byPart = concatenate(
      scores.map((table, i) => tables[i]?.values ?? allocateZeros(table.length)),
    );
    const gradients = support.map(
      ({ parts }, i) => sumAt(byPart, parts) + (weights ? weights[i] : 0),
    );
    const hull = new AffineHull(penalizedCount);
    gradients.forEach((gradient, i) => {
      if (!Number.isFinite(gradient))
        throw new RangeError(`The gradient for support[${i}] is ${gradient}. It must be finite.`);
      hull.add(support[i].penalized, gradient - gradients[0]);
    });
    return mixSupport(hull.solveWeights(0));
  }

  const allMarginals = mixSupport(support.map(({ weight }) => weight));
  const { objective, gap } = history[history.length - 1];
  return {
    marginals: allMarginals[0],
    allMarginals,
    support: support.map((member) =>
      Object.assign(distribution.toStructure(member), { weight: member.weight }),
    ),
    objective,
    gap,
    converged,
    history,
    backward,
  };
}
