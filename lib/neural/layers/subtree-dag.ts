import max from "lodash/max";

/** The head of each word, indexed from 1. Index 0 is the root, whose head is −1. */
export type Heads = readonly number[];

/** The distinct subtrees of some trees, in levels: a node's children all lie in earlier levels. */
export interface SubtreeDag {
  /** The row of the inputs that each node reads. */
  inputs: Int32Array;
  /** The children of node i are `children[firstEdges[i]]` up to `children[firstEdges[i + 1]]`. */
  firstEdges: Int32Array;
  children: Int32Array;
  /** Where each level starts, and where the last one ends. */
  levels: number[];
  /** The nodes whose states are returned. */
  outputs: Int32Array;
}

/** Subtrees in order of insertion. */
class SubtreeList {
  readonly inputs: number[] = [];
  readonly heights: number[] = [];
  readonly firstEdges = [0];
  readonly children: number[] = [];

  /** Returns the node in `candidates` that has exactly these children, and adds it if missing. */
  findOrAdd(candidates: number[], input: number, children: Int32Array, count: number): number {
    const { firstEdges } = this;
    for (const node of candidates) {
      const first = firstEdges[node];
      if (firstEdges[node + 1] - first !== count) continue;
      let matchCount = 0;
      while (matchCount < count && this.children[first + matchCount] === children[matchCount])
        matchCount++;
      if (matchCount === count) return node;
    }
    candidates.push(this.inputs.length);
    return this.add(input, children, count);
  }

  add(input: number, children: Int32Array, count: number): number {
    let height = 0;
    for (let i = 0; i < count; i++) {
      this.children.push(children[i]);
      height = Math.max(height, 1 + this.heights[children[i]]);
    }
    this.firstEdges.push(this.children.length);
    this.heights.push(height);
    return this.inputs.push(input) - 1;
  }

  /** Adds one sentence's trees, whose word j reads row `offset + j`, and returns their roots. */
  addSentence(trees: readonly Heads[], offset: number): number[] {
    const size = trees[0].length;
    const subtreesAt = Array.from({ length: size }, (): number[] => []);
    const [firstChild, nextSibling, order, nodeAt, children] = Array.from(
      { length: 5 },
      () => new Int32Array(size),
    );
    return trees.map((heads) => {
      firstChild.fill(0);
      for (let dep = size - 1; dep > 0; dep--) {
        nextSibling[dep] = firstChild[heads[dep]];
        firstChild[heads[dep]] = dep;
      }
      let visitedCount = 1;
      for (let i = 0; i < visitedCount; i++) {
        for (let dep = firstChild[order[i]]; dep > 0; dep = nextSibling[dep])
          order[visitedCount++] = dep;
      }
      for (let i = visitedCount - 1; i >= 0; i--) {
        const word = order[i];
        let count = 0;
        for (let dep = firstChild[word]; dep > 0; dep = nextSibling[dep])
          children[count++] = nodeAt[dep];
        nodeAt[word] =
          word > 0
            ? this.findOrAdd(subtreesAt[word], offset + word, children, count)
            : this.add(0, children, count);
      }
      return nodeAt[0];
    });
  }
}

/**
 * The DAG of each sentence's trees. A subtree that several of them share is one node.
 * Every root reads row 0 of the inputs, and the words of the batch read rows 1 onwards.
 */
export function createSubtreeDag(sentences: readonly (readonly Heads[])[]): SubtreeDag {
  const subtrees = new SubtreeList();
  let wordCount = 0;
  const roots = sentences.flatMap((trees) => {
    const sentenceRoots = subtrees.addSentence(trees, wordCount);
    wordCount += trees[0].length - 1;
    return sentenceRoots;
  });
  // Only the last level sends no messages, so all roots belong there.
  const maxHeight = max(roots.map((root) => subtrees.heights[root]))!;
  for (const root of roots) subtrees.heights[root] = maxHeight;
  return sortByLevel(subtrees, roots);
}

/** The DAG of an LSTM: a chain for each sentence. The words of the batch read rows 0 onwards. */
export function createChainDag(lengths: readonly number[], direction: 1 | -1): SubtreeDag {
  const subtrees = new SubtreeList();
  const [nodes, previous] = [new Array<number>(), new Int32Array(1)];
  for (const n of lengths) {
    const first = nodes.length + (direction > 0 ? 0 : n - 1);
    nodes.length += n;
    for (let step = 0, word = first; step < n; step++, word += direction) {
      nodes[word] = previous[0] = subtrees.add(word, previous, Math.min(step, 1));
    }
  }
  return sortByLevel(subtrees, nodes);
}

function sortByLevel(subtrees: SubtreeList, outputs: number[]): SubtreeDag {
  const maxHeight = max(subtrees.heights)!;
  // A counting sort by height.
  const levels = Array<number>(maxHeight + 2).fill(0);
  for (const height of subtrees.heights) levels[height + 1]++;
  for (let level = 1; level < levels.length; level++) levels[level] += levels[level - 1];
  const next = [...levels];
  const positions = subtrees.heights.map((height) => next[height]++);
  const order = new Int32Array(positions.length);
  positions.forEach((position, node) => (order[position] = node));

  const firstEdges = new Int32Array(order.length + 1);
  const children = new Int32Array(subtrees.children.length);
  for (let position = 0, edge = 0; position < order.length; position++) {
    const node = order[position];
    for (let i = subtrees.firstEdges[node]; i < subtrees.firstEdges[node + 1]; i++)
      children[edge++] = positions[subtrees.children[i]];
    firstEdges[position + 1] = edge;
  }
  return {
    inputs: order.map((node) => subtrees.inputs[node]),
    firstEdges,
    children,
    levels,
    outputs: Int32Array.from(outputs, (node) => positions[node]),
  };
}
