import { choleskyKernel } from "./cholesky.compiled";
import { type KernelExports, Kernel, MEMORY_LIMIT_BYTES } from "../../math/kernel";
import { allocateZeros } from "../../math/slab";

type Cholesky = KernelExports<"solve" | "solveTransposed" | "remove">;

/** The maximum support whose Cholesky factor and vectors fit in the memory limit. */
export const MAX_SUPPORT: number = 2 * Math.floor(Math.sqrt(MEMORY_LIMIT_BYTES / 8) / 2) - 8;

/**
 * A structure inside the hull would make G singular, so its squared distance is clamped to this
 * fraction of its squared norm, which is within rounding error. The weights then diverge along the
 * linear dependency, and the active set's ratio test removes a structure, as a simplex pivot would.
 */
const MIN_SQUARED_DISTANCE = 1e-14;

// Offsets in kernel memory, in doubles. `RHS` holds the two right-hand sides, interleaved.
const VECTOR = 0;
const RHS = MAX_SUPPORT + 2;
const FACTOR = 3 * RHS;

let kernel: Kernel<Cholesky> | undefined;

/**
 * Maximizes θ·p − ½‖Mp‖² over weights p of any sign with a fixed sum. Adding or removing a column
 * of M, a structure, costs O(k²). It maintains R with RᵀR = G = MᵀM + 11ᵀ, and (R⁻ᵀθ, R⁻ᵀ1).
 * The 11ᵀ term leaves the solution unchanged, and keeps G invertible if structures are collinear.
 * All instances share one kernel memory, so only the newest is valid.
 */
export class AffineHull {
  /** Each structure's parts, with repeats. */
  readonly members: (readonly number[])[] = [];
  private readonly kernel = (kernel ??= new Kernel<Cholesky>(choleskyKernel));
  private readonly counts: Float64Array;
  private stride = 0;

  constructor(partCount: number) {
    this.counts = allocateZeros(partCount);
  }

  private grow(): void {
    const oldStride = this.stride;
    // Not a power of two, at which a column's entries would map to the same cache set.
    const stride = (this.stride = Math.min(2 * oldStride + 26, MAX_SUPPORT + 2));
    this.kernel.reserve(8 * (FACTOR + stride * stride));
    for (let row = this.members.length - 1; row > 0; row--) {
      const from = FACTOR + row * oldStride;
      this.kernel.doubles.copyWithin(FACTOR + row * stride, from, from + oldStride);
    }
  }

  add(parts: readonly number[], score: number): void {
    const { members, counts } = this;
    const k = members.length;
    if (k + 2 > this.stride) this.grow();
    const { doubles, run } = this.kernel;
    members.push(parts);
    for (const part of parts) counts[part]++;
    for (let i = 0; i <= k; i++) doubles[VECTOR + i] = 1 + sumAt(counts, members[i]);
    for (const part of parts) counts[part] = 0;

    const squaredLength = doubles[VECTOR + k];
    run.solveTransposed(8 * FACTOR, 8 * this.stride, k, 8 * VECTOR);
    let squaredDistance = squaredLength;
    let one = 1;
    for (let i = 0; i < k; i++) {
      const entry = (doubles[FACTOR + i * this.stride + k] = doubles[VECTOR + i]);
      squaredDistance -= entry * entry;
      score -= entry * doubles[RHS + 2 * i];
      one -= entry * doubles[RHS + 2 * i + 1];
    }
    const distance = Math.sqrt(Math.max(squaredDistance, MIN_SQUARED_DISTANCE * squaredLength));
    doubles[FACTOR + k * this.stride + k] = distance;
    doubles[RHS + 2 * k] = score / distance;
    doubles[RHS + 2 * k + 1] = one / distance;
  }

  remove(index: number): void {
    this.kernel.run.remove(8 * FACTOR, 8 * this.stride, this.members.length, index, 8 * RHS);
    this.members.splice(index, 1);
  }

  /** p = G⁻¹(θ − τ1), with τ such that Σp = `total`, as the first k entries of a reused array. */
  solveWeights(total: number): Float64Array {
    const { doubles, run } = this.kernel;
    const k = this.members.length;
    let excess = -total;
    let norm = 0;
    for (let i = RHS; i < RHS + 2 * k; i += 2) {
      excess += doubles[i] * doubles[i + 1];
      norm += doubles[i + 1] * doubles[i + 1];
    }
    const threshold = excess / norm;
    for (let i = 0; i < k; i++) {
      doubles[VECTOR + i] = doubles[RHS + 2 * i] - threshold * doubles[RHS + 2 * i + 1];
    }
    run.solve(8 * FACTOR, 8 * this.stride, k, 8 * VECTOR);
    return doubles;
  }
}

export function sumAt(values: Float64Array, parts: readonly number[]): number {
  let sum = 0;
  for (let i = 0; i < parts.length; i++) sum += values[parts[i]];
  return sum;
}

export function addAt(values: Float64Array, parts: readonly number[], amount: number): void {
  for (let i = 0; i < parts.length; i++) values[parts[i]] += amount;
}
