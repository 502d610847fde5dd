import type { Tree } from "../../treebank";

/** A constituent or a word. Nodes are listed in preorder, and the root's `parent` is -1. */
export interface TreeNode {
  node: number;
  parent: number;
  label: string;
  isWord: boolean;
  /** The tree that contains the node, if the diagram has several. `node` restarts in each. */
  tree?: number | "predicted" | "gold";
  error?: "wrong" | "missed" | null;
}

/** Lists the nodes of `tree`, without an unlabelled wrapper that has a single subtree. */
export function flattenTree(tree: Tree): TreeNode[] {
  if (!Array.isArray(tree?.children)) {
    throw new TypeError("treeDiagram needs one tree, { label, children }, or an array of trees.");
  }
  const [first] = tree.children;
  const isBareWrapper =
    tree.label === "" && tree.children.length === 1 && typeof first !== "string";
  const nodes: TreeNode[] = [];
  const stack: [Tree | string, number][] = [[isBareWrapper ? first : tree, -1]];
  while (stack.length > 0) {
    const [next, parent] = stack.pop()!;
    const node = nodes.length;
    const isWord = typeof next === "string";
    nodes.push({ node, parent, label: isWord ? next : next.label, isWord });
    if (!isWord) for (const child of [...next.children].reverse()) stack.push([child, node]);
  }
  return nodes;
}
