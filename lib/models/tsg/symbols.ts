// Converts between binary trees and lists of rule ids.
import { isPreterminal, type Tree, walkTree } from "../../treebank";
import { Vocabulary } from "../../training/vocabulary";
import { quote } from "../../validation/quote";
import { ABSENT, type Grammar, type Rules, SITE } from "./grammar";

/** The strings that category ids and rule ids stand for. */
export interface Symbols {
  /** For each category. */
  labels: string[];
  /** For each rule: its word, or null if it has children. */
  words: (string | null)[];
}

export interface EncodedTrees extends Symbols {
  rules: Rules;
  /** The relative frequency of each rule among those of its parent. */
  probability: Float64Array;
  counts: number[];
  /** The rules of each tree, in preorder. */
  trees: Int32Array[];
}

export interface EncodingOptions {
  /** A category is a label and a level. Lower levels get lower ids. */
  getLevel?(node: Tree, isRoot: boolean): number;
  /** A terminal that every tag can emit, and its pseudocount. */
  unknownWord?: { word: string; count: number };
}

export function encodeTrees(trees: readonly Tree[], options: EncodingOptions = {}): EncodedTrees {
  const { getLevel = () => 0, unknownWord } = options;
  const nodes = trees.map((tree) => {
    const preorder: Tree[] = [];
    walkTree(tree, {
      enter: (phrase) => preorder.push(phrase),
      word: (form, label) => preorder.push({ label, children: [form] }),
    });
    return preorder;
  });
  const levels: Vocabulary[] = [];
  for (const preorder of nodes) {
    preorder.forEach((node, i) =>
      (levels[getLevel(node, i === 0)] ??= new Vocabulary()).add(node.label),
    );
  }
  const labels = levels.flatMap(({ values }) => values);
  const offsets = levels.map(
    (_, end) => levels.slice(0, end).flatMap(({ values }) => values).length,
  );
  function getCategoryId(node?: Tree | string, isRoot = false): number {
    if (typeof node !== "object") return ABSENT;
    const level = getLevel(node, isRoot);
    return offsets[level] + levels[level].getId(node.label);
  }

  const ruleList: { parent: number; left: number; right: number; word: string | null }[] = [];
  const counts: number[] = [];
  const ruleKeys = new Vocabulary();
  function countRule(parent: number, children: Tree["children"], count: number): number {
    const [left, right] = [getCategoryId(children[0]), getCategoryId(children[1])];
    const word = left === ABSENT ? (children[0] as string) : null;
    const rule = ruleKeys.add(`${parent} ${left} ${word ?? right}`);
    ruleList[rule] ??= { parent, left, right, word };
    counts[rule] = (counts[rule] ?? 0) + count;
    return rule;
  }
  const encoded = nodes.map((preorder) =>
    Int32Array.from(preorder, (node, i) => {
      const { length } = node.children;
      if (!isPreterminal(node) && length !== 1 && length !== 2) {
        throw new RangeError(
          `${quote(node.label)} has ${length} children. Binarize the tree first.`,
        );
      }
      return countRule(getCategoryId(node, i === 0), node.children, 1);
    }),
  );
  if (unknownWord) {
    const tags = new Set(ruleList.filter(({ word }) => word !== null).map(({ parent }) => parent));
    for (const tag of tags) countRule(tag, [unknownWord.word], unknownWord.count);
  }

  const [parent, left, right] = (["parent", "left", "right"] as const).map((column) =>
    Int32Array.from(ruleList, (rule) => rule[column]),
  );
  const totals = new Float64Array(labels.length);
  counts.forEach((count, rule) => (totals[parent[rule]] += count));
  return {
    labels,
    words: ruleList.map(({ word }) => word),
    rules: { parent, left, right, family: Int32Array.from(labels.keys()) },
    probability: Float64Array.from(counts, (count, rule) => count / totals[parent[rule]]),
    counts,
    trees: encoded,
  };
}

/** The tree that has these rules in preorder, over `words`. */
export function decodeTree(
  { parent, left, right }: Rules,
  { labels }: Symbols,
  preorder: readonly number[],
  words: readonly string[],
): Tree {
  const stack: Tree[] = [];
  for (let node = preorder.length - 1, word = words.length; node >= 0; node--) {
    const rule = preorder[node];
    const children: Tree["children"] = [left[rule] === ABSENT ? words[--word] : stack.pop()!];
    if (right[rule] !== ABSENT) children.push(stack.pop()!);
    stack.push({ label: labels[parent[rule]], children });
  }
  return stack[0];
}

/** A fragment as a tree, in which a substitution site is a node with no children. */
export function decodeFragment({ rules, fragments }: Grammar, symbols: Symbols, e: number): Tree {
  const pending: [Tree, number][] = [];
  function createNode(category: number, fragment: number): Tree[] {
    if (category === ABSENT) return [];
    const node = { label: symbols.labels[category], children: [] };
    if (fragment !== SITE) pending.push([node, fragment]);
    return [node];
  }
  const [root] = createNode(rules.parent[fragments.rule[e]], e);
  for (const [node, fragment] of pending) {
    const rule = fragments.rule[fragment];
    const word = symbols.words[rule];
    node.children = word === null ? [] : [word];
    node.children.push(...createNode(rules.left[rule], fragments.left[fragment]));
    node.children.push(...createNode(rules.right[rule], fragments.right[fragment]));
  }
  return root;
}
