import { MEMORY_LIMIT_BYTES } from "../../math/kernel";
import type { Derivation } from "../solver";

/** Allows for twelve matrices of doubles, the peak of a Hessian product with every fallback. */
export const MAX_WORDS: number = Math.floor(Math.sqrt(MEMORY_LIMIT_BYTES / 96)) - 1;

/** Arc scores over n words, at offset head · (n + 1) + dep, and the root constraint. */
export interface Graph {
  readonly n: number;
  readonly oneRoot: boolean;
  readonly scores: Float64Array;
}

export function toDerivation({ n, scores }: Graph, heads: ArrayLike<number>): Derivation {
  const parts = new Array<number>(n);
  let score = 0;
  for (let dep = 1; dep <= n; dep++) {
    parts[dep - 1] = heads[dep] * (n + 1) + dep;
    score += scores[parts[dep - 1]];
  }
  return { parts, score };
}

/** Sets `mask[word]` to 1 for `root` and its descendants among 0 … last, else to 0. O(last). */
export function markSubtree(heads: Int32Array, last: number, root: number, mask: Int8Array): void {
  mask.fill(-1, 1, last + 1);
  mask[0] = 0;
  mask[root] = 1;
  for (let word = 1; word <= last; word++) {
    let marked = word;
    while (mask[marked] < 0) marked = heads[marked];
    for (let node = word; node !== marked; node = heads[node]) mask[node] = mask[marked];
  }
}
