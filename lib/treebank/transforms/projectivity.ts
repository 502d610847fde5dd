import { checkHeads, computePreorder } from "../heads";
import { type Sentence, headsOf, withHeads } from "../sentence";

export interface Arc {
  head: number;
  dep: number;
}

function getValidHeads(tree: Sentence | ArrayLike<number>): ArrayLike<number> {
  const heads = "words" in tree ? headsOf(tree) : tree;
  checkHeads(heads);
  return heads;
}

/** Sweeps left to right with a stack of open arcs: an arc that closes under another crosses it. */
function* iterateCrossings(heads: ArrayLike<number>): Generator<[Arc, Arc]> {
  const getStart = ({ head, dep }: Arc): number => Math.min(head, dep);
  const getEnd = ({ head, dep }: Arc): number => Math.max(head, dep);
  const arcs = Array.from(heads, (head, dep) => ({ head, dep })).slice(1);
  const opening = [...arcs].sort((a, b) => getStart(a) - getStart(b) || getEnd(b) - getEnd(a));
  const closing = arcs.sort((a, b) => getEnd(a) - getEnd(b) || getStart(b) - getStart(a));
  const open: Arc[] = [];
  let next = 0;
  for (const arc of closing) {
    while (next < opening.length && getStart(opening[next]) < getEnd(arc))
      open.push(opening[next++]);
    const depth = open.lastIndexOf(arc);
    open.splice(depth, 1);
    for (let i = depth; i < open.length; i++) yield [arc, open[i]];
  }
}

/** Whether no arcs cross, the root's included. Takes a sentence, or heads with `heads[0]` = -1. */
export function isProjective(tree: Sentence | ArrayLike<number>): boolean {
  return iterateCrossings(getValidHeads(tree)).next().done === true;
}

const MAX_CROSSINGS = 1_000_000;

/** Returns every pair of crossing arcs. In each pair, the arc that starts first is first. */
export function crossingArcs(tree: Sentence | ArrayLike<number>): [Arc, Arc][] {
  const pairs: [Arc, Arc][] = [];
  for (const pair of iterateCrossings(getValidHeads(tree))) {
    if (pairs.push(pair) > MAX_CROSSINGS) {
      throw new RangeError(`Too many crossings to list: the limit is ${MAX_CROSSINGS} pairs.`);
    }
  }
  return pairs;
}

/**
 * Makes a tree projective by lifting (Nivre and Nilsson 2005). Bottom-up, each word goes to the
 * lowest ancestor that it can reach without a crossing, and keeps its label. `lifted` counts the
 * words whose head changed. O(n).
 */
export function projectivize(sentence: Sentence): { sentence: Sentence; lifted: number } {
  const heads = getValidHeads(sentence);
  const order = computePreorder(heads);
  const rank: number[] = Array.from(heads, () => -1);
  order.forEach((word, i) => (rank[word] = i));
  const size = Array.from(heads, () => 1);
  const newHeads = Array.from(heads, (_, word): number => (word === 0 ? -1 : 0));

  // A processed word heads a block of adjacent words, stored at both of the block's ends.
  type Block = { top: number; first: number; last: number };
  const blocksByEnd = new Array<Block | undefined>(heads.length + 1);
  for (const head of order.reverse()) {
    const block = { top: head, first: head, last: head };
    /** Attaches the block that ends at `position` to `head`, if `head` dominates it. */
    const mergeBlock = (position: number): boolean => {
      const other = blocksByEnd[position];
      if (!other || rank[other.top] >= rank[head] + size[head]) return false;
      newHeads[other.top] = head;
      block.first = Math.min(block.first, other.first);
      block.last = Math.max(block.last, other.last);
      return true;
    };
    while (mergeBlock(block.first - 1) || mergeBlock(block.last + 1));
    blocksByEnd[block.first] = blocksByEnd[block.last] = block;
    size[heads[head]] += size[head];
  }
  const lifted = newHeads.filter((head, word) => head !== heads[word]).length;
  // The annotation of an unchanged tree is still valid.
  if (lifted === 0) {
    const words = sentence.words.map((word) => ({ ...word }));
    return { sentence: { ...sentence, words }, lifted };
  }
  const labels = ["_", ...sentence.words.map((word) => word.deprel)];
  return { sentence: withHeads(sentence, newHeads, labels), lifted };
}
