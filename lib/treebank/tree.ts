import { quote } from "../validation/quote";
import type { Origin } from "./errors";

/** A constituent, or a preterminal: a tag whose only child is a word. */
export interface Tree {
  /** "" for the unlabelled wrapper of `( (S …))`. */
  label: string;
  children: (Tree | string)[];
  /** Set on the root by a reader that has the `source` option. */
  origin?: Origin;
}

export function isPreterminal(tree: Tree): tree is Tree & { children: [string] } {
  return tree.children.length === 1 && typeof tree.children[0] === "string";
}

const WRAPPER_LABELS = new Set(["", "TOP", "ROOT", "VROOT", "S1"]);

/** Whether a root only wraps the parse: it is unlabelled, `TOP`, `ROOT`, `VROOT` or `S1`. */
export function isWrapper(root: Tree): boolean {
  return WRAPPER_LABELS.has(stripFeatures(root.label)) && !isPreterminal(root);
}

/** Whether `tree` is `(())`, the placeholder for a sentence that a parser could not parse. */
export function isFailedParse(tree: Tree): boolean {
  return tree.children.length === 0;
}

/** Removes SPMRL's morphological features from a label: `NC##lem=hibou|n=s##` is `NC`. */
export function stripFeatures(label: string): string {
  if (label[label.length - 1] !== "#") return label;
  const start = label.indexOf("##", 1);
  return start > 0 && start <= label.length - 4 ? label.slice(0, start) : label;
}

/** `NP-SBJ-1`, `NP=2` and `NP##n=s##` are `NP`; `-LRB-` and `-NONE-` are unchanged. */
export function getCategory(label: string): string {
  const baseLabel = stripFeatures(label);
  for (let index = 0; index < baseLabel.length; index++) {
    if (baseLabel[index] === "-" || baseLabel[index] === "=")
      return index > 0 ? baseLabel.slice(0, index) : baseLabel;
  }
  return baseLabel;
}

/** Returns the children of a node that is not a preterminal. */
export function getSubtrees({ label, children }: Tree): Tree[] {
  const word = children.find((child) => typeof child === "string");
  if (word !== undefined) {
    throw new TypeError(`The word ${quote(word)} under ${quote(label)} must have a tag.`);
  }
  return children as Tree[];
}

export interface TreeVisitor {
  /** Called for each preterminal. */
  word(form: string, tag: string): void;
  /** Called before and after the children of every other node. */
  enter?(phrase: Tree): void;
  leave?(phrase: Tree): void;
}

/** Visits a tree from left to right. The stack is explicit, so any depth is safe. */
export function walkTree(tree: Tree, visitor: TreeVisitor): void {
  const stack: { phrase: Tree; subtrees: Tree[]; next: number }[] = [];
  function visit(node: Tree): void {
    if (isPreterminal(node)) return visitor.word(node.children[0], node.label);
    visitor.enter?.(node);
    stack.push({ phrase: node, subtrees: getSubtrees(node), next: 0 });
  }
  visit(tree);
  while (stack.length > 0) {
    const top = stack[stack.length - 1];
    if (top.next < top.subtrees.length) visit(top.subtrees[top.next++]);
    else {
      stack.pop();
      visitor.leave?.(top.phrase);
    }
  }
}

/** Computes a value for each preterminal, and for each phrase from its children's values. */
export function foldTree<Value>(
  tree: Tree,
  word: (form: string, tag: string) => Value,
  phrase: (node: Tree, children: Value[]) => Value,
): Value {
  const values: Value[] = [];
  walkTree(tree, {
    word: (form, tag) => values.push(word(form, tag)),
    leave: (node) => values.push(phrase(node, values.splice(values.length - node.children.length))),
  });
  return values[0];
}

/** Returns the words from left to right, each with its tag. */
export function taggedWords(tree: Tree): { form: string; tag: string }[] {
  const words: { form: string; tag: string }[] = [];
  walkTree(tree, { word: (form, tag) => words.push({ form, tag }) });
  return words;
}
