import { growArray } from "../grow-array";
import { ABSENT, type Rules } from "./grammar";

/** The id of a missing child, or of an item with no edges. */
export const NO_ITEM = 0;

/**
 * A packed set of trees. An item is a category over a span, and each of its edges is one way to
 * build it: a rule and its child items. Children come first, so the last item is the root. An
 * observed tree is the forest in which every item has one edge.
 */
export class PackedForest {
  /** The id of the last item. Ids start at 1. */
  root = 0;
  edgeCount = 0;
  /** The edges of item v run from `edgesEnd[v - 1]` up to `edgesEnd[v]`. */
  edgesEnd: Int32Array = new Int32Array(64);
  rule: Int32Array = new Int32Array(64);
  left: Int32Array = new Int32Array(64);
  right: Int32Array = new Int32Array(64);
  /** A factor of the edge's probability, such as the lexicon's weight of a tag. */
  weight: Float64Array = new Float64Array(64);

  clear(): void {
    this.root = this.edgeCount = 0;
  }

  /** Adds an edge to the item that the next `closeItem` creates, and returns the edge's id. */
  addEdge(rule: number, left: number, right: number, weight = 1): number {
    if (this.edgeCount === this.rule.length) {
      this.rule = growArray(this.rule);
      this.left = growArray(this.left);
      this.right = growArray(this.right);
      this.weight = growArray(this.weight);
    }
    this.rule[this.edgeCount] = rule;
    this.left[this.edgeCount] = left;
    this.right[this.edgeCount] = right;
    this.weight[this.edgeCount] = weight;
    return this.edgeCount++;
  }

  closeItem(): number {
    if (this.edgeCount === this.edgesEnd[this.root]) return NO_ITEM;
    if (++this.root === this.edgesEnd.length) this.edgesEnd = growArray(this.edgesEnd);
    this.edgesEnd[this.root] = this.edgeCount;
    return this.root;
  }

  /** Replaces the forest with the single tree that has these rules in preorder. */
  setTree({ left, right }: Rules, tree: ArrayLike<number>): this {
    this.clear();
    const stack: number[] = [];
    for (let node = tree.length - 1; node >= 0; node--) {
      const rule = tree[node];
      const leftItem = left[rule] === ABSENT ? NO_ITEM : stack.pop()!;
      this.addEdge(rule, leftItem, right[rule] === ABSENT ? NO_ITEM : stack.pop()!);
      stack.push(this.closeItem());
    }
    return this;
  }

  /** The edges, in preorder, of the tree with the greatest sum of scores. */
  findBestTree(scores: ArrayLike<number>): number[] {
    const { root, edgesEnd, left, right } = this;
    const [totals, choices] = [new Float64Array(root + 1), new Int32Array(root + 1)];
    for (let v = 1; v <= root; v++) {
      for (let edge = edgesEnd[v - 1]; edge < edgesEnd[v]; edge++) {
        const total = scores[edge] + totals[left[edge]] + totals[right[edge]];
        if (edge > edgesEnd[v - 1] && total <= totals[v]) continue;
        totals[v] = total;
        choices[v] = edge;
      }
    }
    const tree: number[] = [];
    for (const pending = [root]; pending.length > 0;) {
      const v = pending.pop()!;
      if (v === NO_ITEM) continue;
      tree.push(choices[v]);
      pending.push(right[choices[v]], left[choices[v]]);
    }
    return tree;
  }
}
