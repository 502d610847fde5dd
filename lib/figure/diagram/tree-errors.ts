// Marks the nodes that `bracketScore`, with its default options, counts as errors.
import countBy from "lodash/countBy";
import { escapeParentheses } from "../../treebank/formats/bracket-writer";
import { PENN_PUNCTUATION } from "../../treebank/tag-sets";
import { getCategory, isWrapper, stripFeatures, type Tree } from "../../treebank/tree";
import { TRACE, walkContent } from "../../treebank/tree-content";
import { requireSameWords } from "./gold";
import type { TreeNode } from "./tree-nodes";

const DELETED_LABELS = new Set(["TOP", TRACE, ...PENN_PUNCTUATION]);

/** The words and constituents of a tree, without metadata, empty categories and wrappers. */
interface Content {
  /** `node` is the preterminal, or the word itself if it has none. */
  words: { node: number; form: string; tag: string; isTagged: boolean }[];
  /** `start` and `end` are fenceposts in `words`. */
  brackets: { node: number; category: string; start: number; end: number }[];
}

/** The subtree at each node. A word that has siblings is tagged with its parent's label. */
function buildSubtrees(nodes: TreeNode[]): Tree[] {
  const childCounts = countBy(nodes, "parent");
  const subtrees: Tree[] = [];
  for (const { parent, label, isWord } of nodes) {
    const subtree: Tree = isWord
      ? { label: nodes[parent].label, children: [label] }
      : { label, children: [] };
    subtrees[parent]?.children.push(isWord && childCounts[parent] === 1 ? label : subtree);
    subtrees.push(subtree);
  }
  return subtrees;
}

function extractContent(nodes: TreeNode[]): Content {
  const subtrees = buildSubtrees(nodes);
  const { words, brackets }: Content = { words: [], brackets: [] };
  const ancestors: { node: number; start: number }[] = [];
  let wrapperCount = 0;
  let node = -1;
  walkContent(subtrees[0], {
    word(form, tag) {
      if (tag === TRACE) return;
      // Advance past the nodes that `walkContent` skipped.
      do node++;
      while (
        nodes[node].parent !== (ancestors.at(-1)?.node ?? -1) ||
        subtrees[node].children[0] !== form ||
        stripFeatures(subtrees[node].label) !== tag
      );
      words.push({ node, form: escapeParentheses(form), tag, isTagged: !nodes[node].isWord });
    },
    enter(phrase) {
      node = subtrees.indexOf(phrase, node + 1);
      ancestors.push({ node, start: words.length });
      const isOutermost = node === wrapperCount && !(subtrees[node - 1]?.children.length > 1);
      if (isOutermost && isWrapper(phrase)) wrapperCount++;
    },
    leave({ label }) {
      const bracket = { ...ancestors.pop()!, end: words.length, category: getCategory(label) };
      if (bracket.node >= wrapperCount) brackets.push(bracket);
    },
  });
  return { words, brackets };
}

/** A key for each scored node, which is equal in nodes that match. */
function computeKeys({ words, brackets }: Content, isScored: boolean[]): string[] {
  const normalizeLabel = (label: string): string =>
    label === "PRT" ? "ADVP" : escapeParentheses(label);
  const positions = [0];
  const keys: string[] = [];
  words.forEach(({ node, tag, isTagged }, i) => {
    positions.push(positions[i] + Number(isScored[i]));
    if (isScored[i] && isTagged) keys[node] = `tag ${i} ${normalizeLabel(tag)}`;
  });
  for (const { node, category, start, end } of brackets) {
    if (positions[start] === positions[end] || DELETED_LABELS.has(category)) continue;
    keys[node] = `${positions[start]} ${positions[end]} ${normalizeLabel(category)}`;
  }
  return keys;
}

/** Whether each of `keys` is unmatched, when each of `otherKeys` can match only once. */
function findUnmatched(keys: string[], otherKeys: string[]): boolean[] {
  const counts = countBy(otherKeys);
  return keys.map((key) => !(counts[key]-- > 0));
}

/** The nodes of both trees, with `tree` and `error` set. */
export function markTreeErrors(gold: TreeNode[], predicted: TreeNode[]): TreeNode[] {
  const contents = [predicted, gold].map(extractContent);
  const [forms, goldForms] = contents.map(({ words }) => words.map(({ form }) => form));
  requireSameWords("treeDiagram", forms, goldForms);
  const isScored = contents[1].words.map(({ tag }) => !DELETED_LABELS.has(tag));
  const keys = contents.map((content) => computeKeys(content, isScored));
  return [predicted, gold].flatMap((nodes, isGold) => {
    const isError = findUnmatched(keys[isGold], keys[1 - isGold]);
    const [tree, error] = isGold
      ? (["gold", "missed"] as const)
      : (["predicted", "wrong"] as const);
    return nodes.map((node, i) => ({ ...node, tree, error: isError[i] ? error : null }));
  });
}
