import { allocateZeros } from "../../math/slab";
import type { Graph } from "./graph";

/**
 * The matrix-tree theorem without subtraction, after Grassmann, Taksar and Heyman (1985). Words are
 * eliminated from k = n down to 1. The pivot p(k) sums w(h→k) over the remaining heads,
 * Z = Π p(k), and
 *
 *     w(h→d) += w(h→k) / p(k) · w(k→d)      for the h ≠ d that remain.
 *
 * When either end of an arc is eliminated, its weight is a sum over paths: the direct arc, and one
 * through each later word. Derivatives and samples need only each path's fraction of that sum,
 * which is in [0, 1] for any scores.
 */
export interface Elimination {
  readonly graph: Graph;
  /** Sets `fractions[k]` for the path via each k > max(head, dep), and [0] for the direct arc. */
  computePathFractions(head: number, dep: number, fractions: Float64Array): void;
  /** Sets `fractions[h]` to w(h→k), normalized over the pivot's heads that are not `excluded`. */
  computeHeadFractions(k: number, fractions: Float64Array, excluded?: Int8Array): void;
}

/** With one root, the root is excluded from every pivot but the last. */
export function getFirstPivotHead({ oneRoot }: Graph, k: number): number {
  return oneRoot && k > 1 ? 1 : 0;
}

/** The derivatives along `direction` of log w(h→d), at the arc's elimination, and of log p(k). */
function computeTangents(
  elimination: Elimination,
  direction: Float64Array,
): { arcs: Float64Array; pivots: Float64Array } {
  const { n } = elimination.graph;
  const size = n + 1;
  const arcs = allocateZeros(size * size);
  const pivots = allocateZeros(size);
  const fractions = allocateZeros(size);

  function computeArcTangent(head: number, dep: number, k: number): void {
    elimination.computePathFractions(head, dep, fractions);
    let sum = fractions[0] * direction[head * size + dep];
    for (let via = k + 1; via <= n; via++) {
      sum += fractions[via] * (arcs[head * size + via] - pivots[via] + arcs[via * size + dep]);
    }
    arcs[head * size + dep] = sum;
  }

  for (let k = n; k > 0; k--) {
    for (let dep = 1; dep < k; dep++) computeArcTangent(k, dep, k);
    for (let head = 0; head < k; head++) computeArcTangent(head, k, k);
    elimination.computeHeadFractions(k, fractions);
    for (let head = 0; head < k; head++) pivots[k] += fractions[head] * arcs[head * size + k];
  }
  return { arcs, pivots };
}

/**
 * The marginals, and their derivative along `direction`, in O(n³). Each pivot has unit mass, minus
 * that of the paths through its word, and each arc distributes its mass among its paths.
 */
export function differentiate(
  elimination: Elimination,
  direction?: Float64Array,
): { marginals: Float64Array; change: Float64Array } {
  const { n } = elimination.graph;
  const size = n + 1;
  const mass = allocateZeros(size * size);
  const change = allocateZeros(size * size);
  const fractions = allocateZeros(size);
  const tangent = direction && computeTangents(elimination, direction);

  function propagateMass(head: number, dep: number, k: number): void {
    const arc = head * size + dep;
    const total = mass[arc];
    elimination.computePathFractions(head, dep, fractions);
    for (let via = k + 1; via <= n; via++) {
      mass[head * size + via] += fractions[via] * total;
      mass[via * size + dep] += fractions[via] * total;
    }
    mass[arc] = Math.min(1, Math.max(0, fractions[0] * total));
    if (!tangent) return;
    const { arcs, pivots } = tangent;
    const common = change[arc] - total * arcs[arc];
    for (let via = k + 1; via <= n; via++) {
      const pathTangent = arcs[head * size + via] - pivots[via] + arcs[via * size + dep];
      const flow = fractions[via] * (common + total * pathTangent);
      change[head * size + via] += flow;
      change[via * size + dep] += flow;
    }
    change[arc] = fractions[0] > 0 ? fractions[0] * (common + total * direction[arc]) : 0;
  }

  for (let k = 1; k <= n; k++) {
    let remaining = 1;
    let remainingChange = 0;
    for (let dep = 1; dep < k; dep++) {
      remaining -= mass[k * size + dep];
      remainingChange -= change[k * size + dep];
    }
    elimination.computeHeadFractions(k, fractions);
    for (let head = 0, arc = k; head < k; head++, arc += size) {
      mass[arc] += fractions[head] * remaining;
      if (!tangent) continue;
      change[arc] +=
        fractions[head] * (remainingChange + remaining * (tangent.arcs[arc] - tangent.pivots[k]));
    }
    for (let dep = 1; dep < k; dep++) propagateMass(k, dep, k);
    for (let head = 0; head < k; head++) propagateMass(head, k, k);
  }
  return { marginals: mass, change };
}
