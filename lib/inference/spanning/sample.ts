import type { Random } from "../../math/random";
import { allocateZeros } from "../../math/slab";
import type { Elimination } from "./elimination";
import { markSubtree } from "./graph";

/**
 * Samples exactly, by restoring words 1 … n in turn. Word k becomes the head of the words whose
 * sampled path passes through it, and then samples a head outside its subtree. This is exact
 * because the completions of the smaller tree from those words sum to the pivot's fraction outside
 * the subtree. Nothing is rejected, so unlike a random walk it is not slowed by strong cycles.
 */
export function sampleHeads(elimination: Elimination, random: Random): Int32Array {
  const { n } = elimination.graph;
  const heads = new Int32Array(n + 1);
  const routedThrough = new Int32Array(n + 1);
  const inSubtree = new Int8Array(n + 1);
  const fractions = allocateZeros(n + 1);

  function attach(head: number, dep: number): void {
    heads[dep] = head;
    elimination.computePathFractions(head, dep, fractions.fill(0));
    routedThrough[dep] = random.categorical(fractions);
  }

  for (let k = 1; k <= n; k++) {
    for (let dep = 1; dep < k; dep++) if (routedThrough[dep] === k) attach(k, dep);
    markSubtree(heads, k, k, inSubtree);
    if (inSubtree.lastIndexOf(0, k) === 0) attach(0, k);
    else {
      elimination.computeHeadFractions(k, fractions.fill(0), inSubtree);
      attach(random.categorical(fractions), k);
    }
  }
  return heads;
}
