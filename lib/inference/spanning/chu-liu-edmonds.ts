import { contractionKernel } from "./contraction.compiled";
import { type KernelExports, Kernel } from "../../math/kernel";
import { type Graph, markSubtree, MAX_WORDS } from "./graph";

type RowOperations = KernelExports<"transpose" | "findBestHead" | "mergeIntoCycle">;

const MAX_NODES = 2 * MAX_WORDS + 2;

/**
 * Chu–Liu–Edmonds in O(n²), growing one path at a time (Tarjan 1977). Nodes 1 … n are the words,
 * and later nodes are contracted cycles. A cycle's score for a head is the score of the best arc
 * from that head, minus that of the arc that it displaces.
 *
 * With one root, a node takes a root arc only when it has no other (Gabow and Tarjan 1984). This is
 * equivalent to an infinite penalty on root arcs, with no loss of precision.
 */
class Contraction {
  /** The tree, after `solve` succeeds. For a cycle, the head of the arc that enters it. */
  readonly heads: Int32Array = new Int32Array(MAX_NODES);
  /** The highest-scoring head of each node. */
  private readonly bestHeads = new Int32Array(MAX_NODES);
  /** The members of a cycle, as a linked list that ends at 0. */
  private readonly firstMember = new Int32Array(MAX_NODES);
  private readonly nextMember = new Int32Array(MAX_NODES);
  /** The member at which the tree enters each cycle. */
  private readonly entryMember = new Int32Array(MAX_NODES);
  /** The word whose path first reached each node, or 0. */
  private readonly reachedFrom = new Int32Array(MAX_NODES);
  /** Its memory holds the outermost node that contains each word, then a row of scores per node. */
  private readonly kernel = new Kernel<RowOperations>(contractionKernel);
  private stride = 0;
  private nodeCount = 0;

  /** Finds the best tree. Returns false if there is none. */
  solve({ n, oneRoot, scores }: Graph): boolean {
    const { bestHeads, reachedFrom } = this;
    this.kernel.reserve(8 * (2 * n + 6) * (n + 2));
    const { run, doubles, integers } = this.kernel;
    const stride = (this.stride = (n + 2) & ~1);
    // The rows reserved for cycles serve as the input buffer of the transposition.
    doubles.set(scores, (n + 3) * stride);
    run.transpose(n + 1, 8 * (n + 3) * stride, 8 * stride, 8 * stride);
    for (let word = 0; word < stride; word++) {
      integers[2 * word] = word;
      integers[2 * word + 1] = reachedFrom[word] = 0;
    }
    reachedFrom[0] = -1;
    this.nodeCount = n;
    let rootArcCount = 0;
    for (let start = 1; start <= n; start++) {
      for (let node = start; reachedFrom[node] === 0;) {
        reachedFrom[node] = start;
        const head = run.findBestHead(8 * (node + 1) * stride, 8 * stride, +oneRoot);
        bestHeads[node] = head;
        if (this.getScore(head, node) === -Infinity) return false;
        if (oneRoot && head === 0 && ++rootArcCount > 1) return false;
        node = this.getOutermost(head);
        if (reachedFrom[node] === start) node = this.contract(node);
      }
    }
    this.expand(n);
    return true;
  }

  private getOutermost(word: number): number {
    return this.kernel.integers[2 * word];
  }

  private getScore(head: number, node: number): number {
    return this.kernel.doubles[(node + 1) * this.stride + head];
  }

  private getBestScore(node: number): number {
    return this.getScore(this.bestHeads[node], node);
  }

  /** Contracts the cycle of best heads through `first`, and returns the new node. */
  private contract(first: number): number {
    const { nextMember } = this;
    const { run } = this.kernel;
    const bytes = 8 * this.stride;
    const cycle = ++this.nodeCount;
    this.firstMember[cycle] = first;
    this.reachedFrom[cycle] = 0;
    for (let member = first; member !== 0; member = nextMember[member]) {
      const displaced = this.getBestScore(member);
      run.mergeIntoCycle(bytes, bytes, 0, cycle, member, displaced, +(member === first));
      const next = this.getOutermost(this.bestHeads[member]);
      nextMember[member] = next === cycle ? 0 : next;
    }
    return cycle;
  }

  private expand(n: number): void {
    const { heads, bestHeads, nextMember } = this;
    for (let node = 1; node <= this.nodeCount; node++) heads[node] = bestHeads[node];
    for (let cycle = this.nodeCount; cycle > n; cycle--) {
      let member = this.firstMember[cycle];
      while (this.computeEntryCost(cycle, member) > 0) member = nextMember[member];
      this.entryMember[cycle] = member;
      heads[member] = heads[cycle];
    }
  }

  /** The decrease in score if the tree's arc into `cycle` keeps its head but enters at `member`. */
  private computeEntryCost(cycle: number, member: number): number {
    const head = this.heads[cycle];
    return this.getScore(head, cycle) - (this.getScore(head, member) - this.getBestScore(member));
  }

  /**
   * After `solve`: returns a word whose arc the second-best tree lacks, and the score gap to that
   * tree, or `Infinity` if there is none. That tree enters one node by another arc, from outside
   * the node's subtree (Camerini, Fratta and Maffioli 1980). O(n²).
   */
  findSecondBest({ n, oneRoot }: Graph): { dep: number; gap: number } {
    const { heads, entryMember } = this;
    const inSubtree = new Int8Array(n + 1);
    let best = { dep: 0, gap: Infinity };
    for (let node = 1; node <= this.nodeCount; node++) {
      let gap = Infinity;
      let dep = node;
      while (dep > n) dep = entryMember[dep];
      if (node > n) {
        for (let member = this.firstMember[node]; member !== 0; member = this.nextMember[member]) {
          if (member !== entryMember[node])
            gap = Math.min(gap, this.computeEntryCost(node, member));
        }
      }
      if (heads[node] === this.bestHeads[node]) {
        markSubtree(heads, n, dep, inSubtree);
        for (let head = oneRoot ? 1 : 0; head <= n; head++) {
          if (inSubtree[head] || head === heads[node]) continue;
          gap = Math.min(gap, this.getBestScore(node) - this.getScore(head, node));
        }
      }
      if (gap < best.gap) best = { dep, gap };
    }
    return best;
  }
}

let contraction: Contraction | undefined;

/** Returns the best tree, or `undefined` if there is none. The next call overwrites the result. */
export function runChuLiuEdmonds(graph: Graph): Contraction | undefined {
  contraction ??= new Contraction();
  return contraction.solve(graph) ? contraction : undefined;
}
