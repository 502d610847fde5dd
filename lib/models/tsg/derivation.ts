// A derivation has two forms: a list of fragments, and a tree with cuts. Both are in preorder.
import { ABSENT, type Grammar, internFragment, release, retain, SITE } from "./grammar";

/** A tree as the rule at each node, and whether each is the root of a fragment. */
export interface CutTree {
  rules: ArrayLike<number>;
  cuts: ArrayLike<boolean>;
  /** The number of nodes. The lists may be longer, since samplers reuse them. */
  size: number;
}

/** Cuts every node of a tree, or only its root. */
export function cutUniformly(rules: ArrayLike<number>, cutsEveryNode: boolean): CutTree {
  const cuts = Array.from(rules, (_, node) => cutsEveryNode || node === 0);
  return { rules, cuts, size: rules.length };
}

const stack: number[] = [];

/** Returns the fragments between the cuts, and retains each of them. */
export function internDerivation(grammar: Grammar, { rules, cuts, size }: CutTree): number[] {
  const { left, right } = grammar.rules;
  const derivation: number[] = [];
  for (let node = size - 1, top = 0; node >= 0; node--) {
    const rule = rules[node];
    const leftChild = left[rule] === ABSENT ? SITE : stack[--top];
    const rightChild = right[rule] === ABSENT ? SITE : stack[--top];
    const e = internFragment(grammar, rule, leftChild, rightChild);
    stack[top++] = cuts[node] ? SITE : e;
    if (!cuts[node]) continue;
    retain(grammar, e);
    derivation.push(e);
  }
  return derivation.reverse();
}

export function releaseDerivation(grammar: Grammar, derivation: readonly number[]): void {
  for (const e of derivation) release(grammar, e);
}

/** The nodes of a derivation's tree. */
export interface DerivationNodes {
  /** The fragment or subfragment rooted at each node. */
  subfragments: number[];
  cuts: boolean[];
  /** The left child of a node is the next node. */
  parents: number[];
}

export function expandDerivation(
  { rules, fragments }: Grammar,
  derivation: readonly number[],
): DerivationNodes {
  const nodes: DerivationNodes = { subfragments: [], cuts: [], parents: [] };
  const pending = [ABSENT, SITE];
  for (let node = 0, next = 0; pending.length > 0; node++) {
    const child = pending.pop()!;
    const e = child === SITE ? derivation[next++] : child;
    nodes.subfragments.push(e);
    nodes.cuts.push(child === SITE);
    nodes.parents.push(pending.pop()!);
    if (rules.right[fragments.rule[e]] !== ABSENT) pending.push(node, fragments.right[e]);
    if (rules.left[fragments.rule[e]] !== ABSENT) pending.push(node, fragments.left[e]);
  }
  return nodes;
}
