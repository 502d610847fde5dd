// A tree substitution grammar as plain data, whose field names are part of the model file. A
// fragment is a rule with a subfragment or a substitution site under each child. Fragments are
// hash-consed, so equal fragments and subfragments share one id.
import { growArray } from "../grow-array";

/** A missing child category: a lexical rule has no children, and a unary one no right child. */
export const ABSENT = -1;
/** The fragment id of a substitution site, or of a child that the rule does not have. */
export const SITE = 0;

/** The underlying context-free rules of a TSG, as the categories of each rule's parent and children. */
export interface Rules {
  parent: Int32Array;
  left: Int32Array;
  right: Int32Array;
  /** For each category. The categories of a family share their hyperparameters. */
  family: Int32Array;
}

export interface Hyperparameters {
  /** α, or the Pitman–Yor b. */
  concentration: number;
  /** The Pitman–Yor a. With 0 the prior is a Dirichlet process. */
  discount: number;
  /** s: the probability that P₀ leaves a node as a substitution site. */
  stop: number;
}

/** A column for each property, indexed by fragment id. */
export interface Fragments {
  rule: Int32Array;
  left: Int32Array;
  right: Int32Array;
  height: Int32Array;
  /** The number of fragments and derivations that contain this one. At 0 its id is reused. */
  references: Int32Array;
  /** The next fragment in its hash bucket, or the next free id. */
  next: Int32Array;
  /** The `getRuleBit` of each rule that has had this fragment as its left child, or as its right. */
  leftOf: Int32Array;
  rightOf: Int32Array;
  /** n_e and K_e. */
  count: Float64Array;
  tables: Float64Array;
  /** log P₀(e), and P₀(e), which may underflow to 0. */
  logBase: Float64Array;
  base: Float64Array;
  buckets: Int32Array;
  /** The lowest id that has never been allocated. */
  used: number;
  /** The head of the list of free ids below `used`, or 0. */
  free: number;
}

export interface Grammar extends Record<keyof Hyperparameters, Float64Array> {
  rules: Rules;
  /** P_C, for each rule. */
  probability: Float64Array;
  /** n_c and K_c, for each category, as the hyperparameters are. */
  count: Float64Array;
  tables: Float64Array;
  fragments: Fragments;
}

/** A table whose capacity is 1, for `SITE`. */
function createFragments(): Fragments {
  const [createInts, createFloats] = [() => new Int32Array(1), () => new Float64Array(1)];
  return {
    rule: createInts(),
    left: createInts(),
    right: createInts(),
    height: createInts(),
    references: createInts(),
    next: createInts(),
    leftOf: createInts(),
    rightOf: createInts(),
    count: createFloats(),
    tables: createFloats(),
    logBase: createFloats(),
    base: createFloats(),
    buckets: new Int32Array(2),
    used: 1,
    free: 0,
  };
}

/** Doubles every column. It is needed only when no id is free, so every fragment is live. */
function growFragments(fragments: Fragments): void {
  for (const [name, column] of Object.entries(fragments)) {
    if (typeof column !== "number") Object.assign(fragments, { [name]: growArray(column) });
  }
  fragments.buckets.fill(0);
  for (let e = 1; e < fragments.used; e++) linkFragment(fragments, e);
}

export function createEmptyGrammar(
  rules: Rules,
  probability: Float64Array,
  initial: Hyperparameters,
): Grammar {
  const fillColumn = (value: number): Float64Array =>
    new Float64Array(rules.family.length).fill(value);
  return {
    rules,
    probability: probability.slice(),
    concentration: fillColumn(initial.concentration),
    discount: fillColumn(initial.discount),
    stop: fillColumn(initial.stop),
    count: fillColumn(0),
    tables: fillColumn(0),
    fragments: createFragments(),
  };
}

export function getRuleBit(rule: number): number {
  return 1 << (rule & 31);
}

function getBucket({ buckets }: Fragments, rule: number, left: number, right: number): number {
  const hash =
    Math.imul(rule, 0x9e3779b1) ^ Math.imul(left, 0x85ebca6b) ^ Math.imul(right, 0xc2b2ae35);
  return (hash ^ (hash >>> 15)) & (buckets.length - 1);
}

function linkFragment(fragments: Fragments, e: number): void {
  const bucket = getBucket(fragments, fragments.rule[e], fragments.left[e], fragments.right[e]);
  fragments.next[e] = fragments.buckets[bucket];
  fragments.buckets[bucket] = e;
}

function unlinkFragment(fragments: Fragments, e: number): void {
  const { buckets, next } = fragments;
  const bucket = getBucket(fragments, fragments.rule[e], fragments.left[e], fragments.right[e]);
  let previous = buckets[bucket];
  if (previous === e) buckets[bucket] = next[e];
  else {
    while (next[previous] !== e) previous = next[previous];
    next[previous] = next[e];
  }
}

/** The id of the fragment with this rule and these children, or 0 if there is none. */
export function findFragment(
  fragments: Fragments,
  rule: number,
  left: number,
  right: number,
): number {
  let e = fragments.buckets[getBucket(fragments, rule, left, right)];
  while (
    e !== 0 &&
    (fragments.rule[e] !== rule || fragments.left[e] !== left || fragments.right[e] !== right)
  ) {
    e = fragments.next[e];
  }
  return e;
}

function getChildLogBase({ stop, fragments }: Grammar, category: number, child: number): number {
  if (category === ABSENT) return 0;
  if (child === SITE) return Math.log(stop[category]);
  return Math.log(1 - stop[category]) + fragments.logBase[child];
}

function updateBase(grammar: Grammar, e: number): void {
  const { rules, fragments } = grammar;
  const rule = fragments.rule[e];
  fragments.logBase[e] =
    Math.log(grammar.probability[rule]) +
    getChildLogBase(grammar, rules.left[rule], fragments.left[e]) +
    getChildLogBase(grammar, rules.right[rule], fragments.right[e]);
  fragments.base[e] = Math.exp(fragments.logBase[e]);
}

/**
 * Finds or creates a fragment. The caller must `retain` it, or use it as a child of another. This
 * may reallocate the columns.
 */
export function internFragment(
  grammar: Grammar,
  rule: number,
  left: number,
  right: number,
): number {
  const { fragments } = grammar;
  const existing = findFragment(fragments, rule, left, right);
  if (existing !== 0) return existing;
  if (fragments.free === 0 && fragments.used === fragments.rule.length) growFragments(fragments);
  const e = fragments.free || fragments.used++;
  if (fragments.free !== 0) fragments.free = fragments.next[e];
  fragments.rule[e] = rule;
  fragments.left[e] = left;
  fragments.right[e] = right;
  fragments.height[e] = 1 + Math.max(fragments.height[left], fragments.height[right]);
  fragments.leftOf[e] = fragments.rightOf[e] = 0;
  fragments.leftOf[left] |= getRuleBit(rule);
  fragments.rightOf[right] |= getRuleBit(rule);
  retain(grammar, left);
  retain(grammar, right);
  linkFragment(fragments, e);
  updateBase(grammar, e);
  return e;
}

export function retain({ fragments }: Grammar, e: number): void {
  if (e !== SITE) fragments.references[e]++;
}

const releaseStack: number[] = [];

/** Decrements a reference count. At 0, frees the fragment and releases its children. */
export function release({ fragments }: Grammar, fragment: number): void {
  for (let e: number | undefined = fragment; e !== undefined; e = releaseStack.pop()) {
    if (e === SITE || --fragments.references[e] > 0) continue;
    unlinkFragment(fragments, e);
    releaseStack.push(fragments.left[e], fragments.right[e]);
    fragments.next[e] = fragments.free;
    fragments.free = e;
  }
}

export function getCategory({ rules, fragments }: Grammar, e: number): number {
  return rules.parent[fragments.rule[e]];
}

/** The live fragments, children before parents: a counting sort by height. */
export function sortByHeight({ fragments }: Grammar): Int32Array {
  const { used, references, height } = fragments;
  const starts = new Int32Array(used + 1);
  for (let e = 1; e < used; e++) if (references[e] > 0) starts[height[e] + 1]++;
  for (let level = 1; level <= used; level++) starts[level] += starts[level - 1];
  const order = new Int32Array(starts[used]);
  for (let e = 1; e < used; e++) if (references[e] > 0) order[starts[height[e]]++] = e;
  return order;
}

/** Recomputes P₀ after a change to `stop` or `probability`. */
export function refreshBase(grammar: Grammar, order = sortByHeight(grammar)): void {
  for (const e of order) updateBase(grammar, e);
}
