// The discbracket format prefixes each word with its position in the sentence: `(VB 0=Wake)`.
import { quote } from "../../validation/quote";
import { foldTree, taggedWords, type Tree } from "../tree";

const INDEX_PREFIX = /^\d+=(?=.)/;

function hasIndexedFirstWord(tree: Tree): boolean {
  let node: Tree | string | undefined = tree;
  while (typeof node === "object") node = node.children[0];
  return node !== undefined && INDEX_PREFIX.test(node);
}

/**
 * Returns a continuous discbracket tree without its indices, and any other tree as it is. Calls
 * `fail` for a discontinuous one, which `Tree` cannot represent.
 */
export function removeWordIndices(tree: Tree, fail: (reason: string) => never): Tree {
  if (!hasIndexedFirstWord(tree)) return tree;
  const forms = taggedWords(tree).map(({ form }) => form);
  if (!forms.every((form) => INDEX_PREFIX.test(form))) return tree;
  const indices = forms.map((form) => parseInt(form, 10));
  const inversion = indices.findIndex((index, position) => index < indices[position - 1]);
  if (inversion >= 0) {
    fail(
      `the tree is discontinuous: ${quote(forms[inversion - 1])} precedes ${quote(forms[inversion])}. ` +
        "Only continuous trees are supported; convert the treebank first.",
    );
  }
  const firstIndex = indices.length > 1 && indices[0] === 1 ? 1 : 0;
  if (indices.some((index, position) => index !== firstIndex + position)) return tree;
  return foldTree<Tree>(
    tree,
    (form, label) => ({ label, children: [form.replace(INDEX_PREFIX, "")] }),
    ({ label }, children) => ({ label, children }),
  );
}
