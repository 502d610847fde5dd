import { type Tree, getCategory, isWrapper, getSubtrees } from "../tree";
import { TRACE, walkContent } from "../tree-content";

/**
 * Returns a copy without metadata, empty categories, the phrases that they leave empty, function
 * tags, indices or SPMRL features. The root is `TOP`, which replaces any wrapper. A tree with no
 * remaining words is a failed parse.
 */
export function normalizeTree(tree: Tree): Tree {
  let children: Tree[] = [];
  /** For each open phrase, the index of its first child in `children`. */
  const starts: number[] = [];
  walkContent(tree, {
    word(form, tag) {
      if (tag !== TRACE) children.push({ label: tag, children: [form] });
    },
    enter: () => starts.push(children.length),
    leave({ label }) {
      const start = starts.pop()!;
      if (start === children.length) return;
      const subtrees = start === children.length - 1 ? [children.pop()!] : children.splice(start);
      children.push({ label: getCategory(label), children: subtrees });
    },
  });
  while (children.length === 1 && isWrapper(children[0])) children = getSubtrees(children[0]);
  return { label: "TOP", children, ...(tree.origin && { origin: tree.origin }) };
}
