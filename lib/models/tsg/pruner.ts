// The first pass of parsing: inside–outside under the plain PCFG, which leaves a small forest.
import { type PackedForest, NO_ITEM } from "./packed-forest";
import { ABSENT, type Rules } from "./grammar";
import type { LexicalRule } from "./lexicon";

/** A category over the words from `start` up to `end`. */
export interface Constituent {
  category: number;
  start: number;
  end: number;
}

/** Each of the chart's three tables has at most this many cells. */
const MAX_CELLS = 2 ** 24;
const MAX_WORDS = 150;

/** Requires each unary rule's child to have a lower category id than its parent. */
export class Pruner {
  /** The maximum sentence length that fits the chart. */
  readonly maxLength: number;
  private readonly categories: number;
  /** The rules with children, by their parent; the binary ones by left child; the unary in order. */
  private readonly byParent: Int32Array[];
  private readonly byLeft: Int32Array[];
  private readonly unary: number[];
  private lexical: readonly LexicalRule[][] = [];
  /** Inside scores are stored twice, so that a sum over split points reads two contiguous slices. */
  private byStart: Float64Array = new Float64Array(0);
  private byEnd: Float64Array = new Float64Array(0);
  private posterior: Float64Array = new Float64Array(0);
  /** For a position and category: the furthest end from that start, and start from that end. */
  private lastEnd: Int32Array = new Int32Array(0);
  private firstStart: Int32Array = new Int32Array(0);

  /** `frequency` is each category's relative frequency among all tokens, if it is a tag. */
  constructor(
    private readonly rules: Rules,
    private readonly probability: Float64Array,
    private readonly frequency: Float64Array,
  ) {
    const { parent, left, right, family } = rules;
    this.categories = family.length;
    const capacity = Math.floor(Math.sqrt(MAX_CELLS / this.categories)) - 1;
    this.maxLength = Math.max(1, Math.min(MAX_WORDS, capacity));
    const groupRules = (list: number[], column: Int32Array): Int32Array[] => {
      const groups = Array.from(family, (): number[] => []);
      for (const rule of list) groups[column[rule]].push(rule);
      return groups.map((group) => Int32Array.from(group));
    };
    const phrasal = [...parent.keys()].filter((rule) => left[rule] !== ABSENT);
    const binary = phrasal.filter((rule) => right[rule] !== ABSENT);
    binary.sort((a, b) => right[a] - right[b]);
    this.byParent = groupRules(phrasal, parent);
    this.byLeft = groupRules(binary, left);
    this.unary = phrasal
      .filter((rule) => right[rule] === ABSENT)
      .sort((a, b) => parent[a] - parent[b]);
  }

  /** The offset of the first cell of a position and a category. */
  private getRow(position: number, category: number): number {
    return (position * this.categories + category) * (this.lexical.length + 1);
  }

  /** Proportional to the probability that the category yields those words. */
  getScore({ category, start, end }: Constituent): number {
    return this.byStart[this.getRow(start, category) + end];
  }

  /** Fills the chart, given the lexical rules of each word. */
  computeInside(lexical: readonly LexicalRule[][]): void {
    const { categories, probability, frequency } = this;
    const { parent, left } = this.rules;
    // Dividing by each word's unigram probability keeps scores within a few nats a word of 1.
    this.lexical = lexical.map((wordRules) => {
      let unigram = 0;
      for (const { rule, weight } of wordRules)
        unigram += weight * probability[rule] * frequency[parent[rule]];
      return wordRules.map(({ rule, weight }) => ({ rule, weight: weight / unigram }));
    });
    const n = lexical.length;
    const cells = this.getRow(n + 1, 0);
    for (const table of ["byStart", "byEnd", "posterior"] as const) {
      if (this[table].length < cells) this[table] = new Float64Array(cells);
      else this[table].fill(0, 0, cells);
    }
    this.lastEnd = new Int32Array((n + 1) * categories);
    this.firstStart = new Int32Array((n + 1) * categories).fill(n);

    const scores = new Float64Array(categories);
    for (let width = 1; width <= n; width++) {
      for (let i = 0, j = width; j <= n; i++, j++) {
        scores.fill(0);
        if (width > 1) this.addBinary(i, j, scores);
        else {
          for (const { rule, weight } of this.lexical[i])
            scores[parent[rule]] += weight * probability[rule];
        }
        for (const rule of this.unary)
          scores[parent[rule]] += probability[rule] * scores[left[rule]];
        for (let c = 0; c < categories; c++) {
          if (scores[c] === 0) continue;
          this.byStart[this.getRow(i, c) + j] = this.byEnd[this.getRow(j, c) + i] = scores[c];
          this.lastEnd[i * categories + c] = j;
          this.firstStart[j * categories + c] = i;
        }
      }
    }
  }

  private addBinary(i: number, j: number, scores: Float64Array): void {
    const { categories, probability, byStart, byEnd, lastEnd, firstStart } = this;
    const { parent, right } = this.rules;
    const stride = this.lexical.length + 1;
    for (let b = 0; b < categories; b++) {
      const last = lastEnd[i * categories + b];
      if (last === 0) continue;
      const rules = this.byLeft[b];
      const leftRow = this.getRow(i, b);
      for (let r = 0, c = ABSENT, sum = 0; r < rules.length; r++) {
        const rule = rules[r];
        if (right[rule] !== c) {
          c = right[rule];
          sum = 0;
          const rightRow = (j * categories + c) * stride;
          for (let k = firstStart[j * categories + c]; k <= last; k++) {
            sum += byStart[leftRow + k] * byEnd[rightRow + k];
          }
        }
        if (sum > 0) scores[parent[rule]] += probability[rule] * sum;
      }
    }
  }

  /**
   * Fills `forest` with the edges under `root` whose posterior exceeds `threshold`. An item with no
   * such edge keeps its best one, so the forest always contains a tree. Posteriors are propagated
   * through kept edges only.
   */
  prune(root: Constituent, threshold: number, forest: PackedForest): void {
    const { categories, posterior } = this;
    const { parent, left, right } = this.rules;
    const kept: (Constituent & { edges: number[] })[] = [];
    posterior[this.getRow(root.start, root.category) + root.end] = 1;
    for (let width = root.end - root.start; width > 0; width--) {
      for (let start = root.start, end = start + width; end <= root.end; start++, end++) {
        for (let category = categories - 1; category >= 0; category--) {
          if (posterior[this.getRow(start, category) + end] === 0) continue;
          const edges = this.keepEdges(category, start, end, threshold);
          kept.push({ category, start, end, edges });
        }
      }
    }
    // The posteriors are no longer needed, so their cells are reused for item ids.
    const items = posterior;
    forest.clear();
    for (const { category, start, end, edges } of kept.reverse()) {
      for (const { rule, weight } of end === start + 1 ? this.lexical[start] : []) {
        if (parent[rule] === category) forest.addEdge(rule, NO_ITEM, NO_ITEM, weight);
      }
      for (let offset = 0; offset < edges.length; offset += 2) {
        const [rule, split] = [edges[offset], edges[offset + 1]];
        const rightItem = split === end ? NO_ITEM : items[this.getRow(split, right[rule]) + end];
        forest.addEdge(rule, items[this.getRow(start, left[rule]) + split], rightItem);
      }
      items[this.getRow(start, category) + end] = forest.closeItem();
    }
  }

  /** A rule and a split point for each edge that is kept. A unary rule splits at the end. */
  private keepEdges(category: number, i: number, j: number, threshold: number): number[] {
    const { categories, probability, byStart, byEnd, posterior, lastEnd, firstStart } = this;
    const { left, right } = this.rules;
    const cell = this.getRow(i, category) + j;
    const outside = posterior[cell] / byStart[cell];
    const edges: number[] = [];
    const keepEdge = (rule: number, k: number, mass: number): void => {
      edges.push(rule, k);
      posterior[this.getRow(i, left[rule]) + k] += mass;
      if (k < j) posterior[this.getRow(k, right[rule]) + j] += mass;
    };
    let [bestRule, bestSplit, bestMass] = [ABSENT, 0, 0];
    for (const rule of this.byParent[category]) {
      const isUnary = right[rule] === ABSENT;
      const last = Math.min(lastEnd[i * categories + left[rule]], isUnary ? j : j - 1);
      const first = isUnary ? j : Math.max(i + 1, firstStart[j * categories + right[rule]]);
      if (first > last) continue;
      const [leftRow, rightRow] = [this.getRow(i, left[rule]), this.getRow(j, right[rule])];
      const weight = outside * probability[rule];
      for (let k = first; k <= last; k++) {
        const mass = weight * byStart[leftRow + k] * (isUnary ? 1 : byEnd[rightRow + k]);
        if (mass > threshold) keepEdge(rule, k, mass);
        else if (mass > bestMass) {
          bestRule = rule;
          bestSplit = k;
          bestMass = mass;
        }
      }
    }
    if (edges.length === 0 && bestRule !== ABSENT) keepEdge(bestRule, bestSplit, posterior[cell]);
    return edges;
  }
}
