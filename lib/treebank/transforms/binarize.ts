import { assertInteger } from "../../validation/numbers";
import { checkOptions, selectChoice } from "../../validation/options";
import { isPreterminal, isWrapper, getSubtrees, type Tree, walkTree } from "../tree";

export interface BinarizeOptions {
  /** The branching direction of the intermediate nodes. Default "right". */
  direction?: "left" | "right";
  /**
   * The horizontal Markov order: the number of preceding siblings in an intermediate label, as in
   * `@NP|DT|JJ`. The default, Infinity, preserves the treebank grammar's probabilities.
   */
  horizontal?: number;
  /** The vertical Markov order: 2 adds the parent, `NP^S`, and 3 also the grandparent. Default 1. */
  vertical?: number;
  /**
   * "phrases" collapses a unary chain into one label, `S+VP`. "all" includes the preterminal,
   * `NP+PRP`, which yields Chomsky normal form. A wrapper is never collapsed. Default "keep".
   */
  unary?: "keep" | "phrases" | "all";
}

const COLLAPSE_PREDICATES: Record<Required<BinarizeOptions>["unary"], (child: Tree) => boolean> = {
  keep: () => false,
  phrases: (child) => !isPreterminal(child),
  all: () => true,
};

/** Without a bound, the labels under a wide phrase would grow with the square of its width. */
const MAX_CONTEXT_LENGTH = 1_000;

/** Percent-encodes the separators of binarized labels, so that any label round-trips. */
function escapeLabel(label: string): string {
  return label.replace(/[%@|^+]/g, (separator) => `%${separator.charCodeAt(0).toString(16)}`);
}

function unescapeLabel(label: string): string {
  return label.replace(/%(25|40|7c|5e|2b)/g, (_, code) => String.fromCharCode(parseInt(code, 16)));
}

function withContext(label: string, separator: string, context: string[]): string {
  if (context.length > MAX_CONTEXT_LENGTH) {
    const limit = `at most ${MAX_CONTEXT_LENGTH} siblings or ancestors`;
    throw new RangeError(`A label can include ${limit}. Reduce horizontal or vertical.`);
  }
  return [label, ...context].join(separator);
}

/** Returns a copy with at most two children per node. `unbinarizeTree` is the exact inverse. */
export function binarizeTree(tree: Tree, options: BinarizeOptions = {}): Tree {
  checkOptions("binarizeTree", options, ["direction", "horizontal", "vertical", "unary"]);
  const { direction = "right", horizontal = Infinity, vertical = 1, unary = "keep" } = options;
  const shouldCollapse = selectChoice("unary", unary, COLLAPSE_PREDICATES);
  const isLeftBranching = selectChoice("direction", direction, { left: true, right: false });
  const orientNodes = (nodes: Tree[]): Tree[] => (isLeftBranching ? nodes.reverse() : nodes);
  assertInteger({ horizontal }, { min: 0, max: Infinity });
  assertInteger({ vertical }, { min: 1, max: Infinity });

  const pending: { copy: Tree; original: Tree; ancestors: string[] }[] = [];
  /** Copies `node` with its unary chain collapsed, and queues its children. */
  function copyNode(node: Tree, ancestors: string[]): Tree {
    let label = escapeLabel(node.label);
    if (!(node === tree && isWrapper(tree))) {
      while (node.children.length === 1 && !isPreterminal(node)) {
        if (!shouldCollapse(getSubtrees(node)[0])) break;
        [node] = getSubtrees(node);
        label += `+${escapeLabel(node.label)}`;
      }
    }
    if (isPreterminal(node)) return { label, children: [...node.children] };
    const copy = { label, children: [] };
    pending.push({ copy, original: node, ancestors });
    return copy;
  }

  const root = copyNode(tree, []);
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { copy, original, ancestors } = next;
    const context = [copy.label, ...ancestors].slice(0, vertical - 1);
    const children = orientNodes(getSubtrees(original).map((node) => copyNode(node, context)));
    copy.label = withContext(copy.label, "^", ancestors);
    let parent = copy;
    for (let index = 1; index < children.length - 1; index++) {
      const siblings = children
        .slice(Math.max(0, index - horizontal), index)
        .map(({ label }) => label);
      const intermediate = { label: withContext(`@${copy.label}`, "|", siblings), children: [] };
      parent.children = orientNodes([children[index - 1], intermediate]);
      parent = intermediate;
    }
    parent.children = orientNodes(children.slice(-2));
  }
  return { ...tree, ...root };
}

/** Inverts `binarizeTree` under any options. Also accepts a parser's binarized output. */
export function unbinarizeTree(tree: Tree): Tree {
  const sentinel: Tree = { label: "", children: [] };
  const parents = [sentinel];
  /** Adds the nodes that `label` encodes, and returns the lowest. */
  function expandLabel(label: string): Tree {
    let parent = parents[parents.length - 1];
    for (const part of label.split("^", 1)[0].split("+")) {
      const node = { label: unescapeLabel(part), children: [] };
      parent.children.push(node);
      parent = node;
    }
    return parent;
  }
  walkTree(tree, {
    word: (form, tag) => expandLabel(tag).children.push(form),
    enter(phrase) {
      const isIntermediate = phrase !== tree && phrase.label.startsWith("@");
      parents.push(isIntermediate ? parents[parents.length - 1] : expandLabel(phrase.label));
    },
    leave: () => parents.pop(),
  });
  return { ...tree, ...getSubtrees(sentinel)[0] };
}
