// Cohn and Blunsom's grammar transform, applied to a forest. Each item has a state for each symbol
// of the transformed grammar that can cover it, and each state is a sum of terms.
import type { Random } from "../../math/random";
import type { CutTree } from "./derivation";
import { growArray } from "../grow-array";
import { PackedForest } from "./packed-forest";
import { findFragment, type Grammar, getRuleBit, SITE } from "./grammar";
import { getBaseWeight, getReuseWeight, getTotalWeight } from "./predictive";

// Offsets from an item's first state. They are followed by A(v, e) for each matching fragment e.
// Item 0 represents an absent child, and its states all have the value 1.
/** B(v): c′, being expanded by P₀. */
const PRIMED = 0;
/** s W(v) + (1 − s) B(v): a child of c′. */
const MIXTURE = 1;
/** W(v): the plain category, which is a cut. */
const PLAIN = 2;
const ONE = PLAIN;

// The fields of a term.
const STATE = 0;
const LEFT = 1;
const RIGHT = 2;
const EDGE = 3;
const PREVIOUS = 4;
const STRIDE = 5;
const NONE = -1;

/** An item is rescaled when its W exceeds this value, or is below its reciprocal. */
const RESCALE_THRESHOLD = 1e30;
/** Prevents overflow where a cached fragment is far more probable than its item's W. */
const MAX_TERM = 1e100;

/** A sampled derivation, with the forest edge of each node. */
export interface DerivationSample extends CutTree {
  rules: number[];
  cuts: boolean[];
  edges: number[];
}

export class Chart {
  readonly forest = new PackedForest();
  private stateCount = 0;
  private value: Float64Array = new Float64Array(64).fill(1);
  private lastTerm: Int32Array = new Int32Array(64);
  /** The e of A(v, e), `SITE` for W(v), and otherwise `NONE`. */
  private fragment: Int32Array = new Int32Array(64);
  private termCount = 0;
  private termValue: Float64Array = new Float64Array(64);
  private term: Int32Array = new Int32Array(64 * STRIDE);
  private firstState: Int32Array = new Int32Array(64);
  private logScale: Float64Array = new Float64Array(64);
  /** For each fragment, its state in the latest item that it matched. It may be stale. */
  private latestState: Int32Array = new Int32Array(64);
  private readonly candidates: number[] = [];
  private readonly pending: number[] = [];
  private readonly sampled: DerivationSample = { rules: [], cuts: [], edges: [], size: 0 };

  /**
   * The inside pass, with the counts frozen. Returns log W(root). With `truncated`, P₀ generates
   * only single rules.
   */
  computeInside(grammar: Grammar, truncated = false): number {
    const { root } = this.forest;
    while (this.latestState.length < grammar.fragments.used)
      this.latestState = growArray(this.latestState);
    while (this.firstState.length < root + 2) {
      this.firstState = growArray(this.firstState);
      this.logScale = growArray(this.logScale);
    }
    this.termCount = 0;
    this.firstState[1] = this.stateCount = PLAIN + 1;
    for (let v = 1; v <= root; v++) {
      const firstTerm = this.termCount;
      this.expand(grammar, v);
      this.substitute(grammar, v, truncated);
      this.firstState[v + 1] = this.stateCount;
      this.rescale(v, firstTerm);
    }
    return Math.log(this.value[this.firstState[root] + PLAIN]) + this.logScale[root];
  }

  /** Samples a derivation from the proposal Q. The next call overwrites the result. */
  sample(random: Random): DerivationSample {
    const { forest, value, lastTerm, fragment, term, termValue, pending, sampled } = this;
    let isCut = false;
    sampled.size = 0;
    pending.push(this.firstState[forest.root] + PLAIN);
    while (pending.length > 0) {
      const state = pending.pop()!;
      let t = lastTerm[state];
      if (term[t * STRIDE + PREVIOUS] !== NONE) {
        let remaining = random.uniform() * value[state];
        while ((remaining -= termValue[t]) >= 0 && term[t * STRIDE + PREVIOUS] !== NONE) {
          t = term[t * STRIDE + PREVIOUS];
        }
      }
      const edge = term[t * STRIDE + EDGE];
      isCut ||= fragment[state] === SITE;
      if (edge !== NONE) {
        sampled.edges[sampled.size] = edge;
        sampled.rules[sampled.size] = forest.rule[edge];
        sampled.cuts[sampled.size++] = isCut;
        isCut = false;
      }
      if (term[t * STRIDE + RIGHT] > ONE) pending.push(term[t * STRIDE + RIGHT]);
      if (term[t * STRIDE + LEFT] > ONE) pending.push(term[t * STRIDE + LEFT]);
    }
    return sampled;
  }

  /** The outside pass: the probability under Q that the tree uses each edge. */
  computePosteriors(): Float64Array {
    const { forest, value, term, termValue } = this;
    const stateMass = new Float64Array(this.stateCount);
    const edgeMass = new Float64Array(forest.edgeCount);
    stateMass[this.firstState[forest.root] + PLAIN] = 1;
    for (let t = this.termCount - 1, offset = t * STRIDE; t >= 0; t--, offset -= STRIDE) {
      const state = term[offset + STATE];
      if (stateMass[state] === 0) continue;
      const mass = stateMass[state] * (termValue[t] / value[state]);
      stateMass[term[offset + LEFT]] += mass;
      stateMass[term[offset + RIGHT]] += mass;
      if (term[offset + EDGE] !== NONE) edgeMass[term[offset + EDGE]] += mass;
    }
    return edgeMass;
  }

  /** B(v) and each A(v, e), from the states of the children. */
  private expand({ fragments, probability }: Grammar, v: number): void {
    const { forest, firstState, logScale, latestState, candidates } = this;
    const { leftOf, rightOf } = fragments;
    const firstEdge = forest.edgesEnd[v - 1];
    const endEdge = forest.edgesEnd[v];
    const first = this.addState(NONE);
    this.addState(NONE);
    this.addState(SITE);
    logScale[v] = -Infinity;
    for (let edge = firstEdge; edge < endEdge; edge++) {
      const childScale = logScale[forest.left[edge]] + logScale[forest.right[edge]];
      logScale[v] = Math.max(logScale[v], childScale);
    }
    for (let edge = firstEdge; edge < endEdge; edge++) {
      const rule = forest.rule[edge];
      const u = forest.left[edge];
      const w = forest.right[edge];
      const shift = logScale[u] + logScale[w] - logScale[v];
      const weight = shift === 0 ? forest.weight[edge] : forest.weight[edge] * Math.exp(shift);
      const left = firstState[u];
      const right = firstState[w];
      const baseWeight = weight * probability[rule];
      this.addTerm(first + PRIMED, baseWeight, left + MIXTURE, right + MIXTURE, edge);

      // A fragment matches if its children match the child items. The bit test rejects most pairs.
      const bit = getRuleBit(rule);
      let count = 0;
      for (let r = right + PLAIN; r < firstState[w + 1]; r++) {
        if (rightOf[this.fragment[r]] & bit) candidates[count++] = r;
      }
      for (let l = left + PLAIN; l < firstState[u + 1]; l++) {
        if (!(leftOf[this.fragment[l]] & bit)) continue;
        for (let k = 0; k < count; k++) {
          const e = findFragment(fragments, rule, this.fragment[l], this.fragment[candidates[k]]);
          if (e === 0) continue;
          const state = latestState[e];
          const isNew = state < first || state >= this.stateCount || this.fragment[state] !== e;
          if (isNew) latestState[e] = this.addState(e);
          this.addTerm(latestState[e], weight, l, candidates[k], edge);
        }
      }
    }
  }

  /** Computes W(v) from the cached fragments and B(v), and the mixture that a parent's B reads. */
  private substitute(grammar: Grammar, v: number, truncated: boolean): void {
    const { forest } = this;
    const c = grammar.rules.parent[forest.rule[forest.edgesEnd[v - 1]]];
    const first = this.firstState[v];
    const normalizer = 1 / getTotalWeight(grammar, c);
    this.addTerm(first + PLAIN, getBaseWeight(grammar, c) * normalizer, first + PRIMED, ONE, NONE);
    for (let state = first + PLAIN + 1; state < this.stateCount; state++) {
      const weight = getReuseWeight(grammar, this.fragment[state], c);
      if (weight > 0) this.addTerm(first + PLAIN, weight * normalizer, state, ONE, NONE);
    }
    this.addTerm(first + MIXTURE, grammar.stop[c], first + PLAIN, ONE, NONE);
    if (!truncated) this.addTerm(first + MIXTURE, 1 - grammar.stop[c], first + PRIMED, ONE, NONE);
  }

  private rescale(v: number, firstTerm: number): void {
    const { value, termValue, firstState } = this;
    const scale = value[firstState[v] + PLAIN];
    if (scale < RESCALE_THRESHOLD && scale > 1 / RESCALE_THRESHOLD) return;
    for (let state = firstState[v]; state < this.stateCount; state++) value[state] /= scale;
    for (let t = firstTerm; t < this.termCount; t++) termValue[t] /= scale;
    this.logScale[v] += Math.log(scale);
  }

  private addState(fragment: number): number {
    if (this.stateCount === this.value.length) {
      this.value = growArray(this.value);
      this.lastTerm = growArray(this.lastTerm);
      this.fragment = growArray(this.fragment);
    }
    this.value[this.stateCount] = 0;
    this.lastTerm[this.stateCount] = NONE;
    this.fragment[this.stateCount] = fragment;
    return this.stateCount++;
  }

  private addTerm(state: number, weight: number, left: number, right: number, edge: number): void {
    if (this.termCount === this.termValue.length) {
      this.termValue = growArray(this.termValue);
      this.term = growArray(this.term);
    }
    const { term, value } = this;
    const product = weight * value[left] * value[right];
    const offset = this.termCount * STRIDE;
    value[state] += this.termValue[this.termCount] = product < MAX_TERM ? product : MAX_TERM;
    term[offset + STATE] = state;
    term[offset + LEFT] = left;
    term[offset + RIGHT] = right;
    term[offset + EDGE] = edge;
    term[offset + PREVIOUS] = this.lastTerm[state];
    this.lastTerm[state] = this.termCount++;
  }
}
