import { binarizeTree, foldTree, isFailedParse, isPreterminal } from "../../treebank";
import { normalizeTree, taggedWords, type Tree } from "../../treebank";
import * as option from "../../validation/schema";
import { formatCitation } from "../../treebank/errors";
import { RARE, sumCounts, type WordCounts } from "./lexicon";
import { type EncodedTrees, encodeTrees } from "./symbols";

/** The defaults are the paper's: an intermediate node is labelled with its phrase's category only. */
export const TREEBANK_SCHEMA = {
  /** Words that occur at most this many times share one terminal. Default 1. */
  rare: option.integer({ min: 0 }).default(1),
  /** The direction of binarization. Default "right". */
  direction: option.oneOf(["left", "right"]).default("right"),
  /** The horizontal Markov order, as in `binarizeTree`. Default 0. */
  horizontal: option.integer({ min: 0, max: Infinity }).default(0),
  /** The vertical Markov order, as in `binarizeTree`. Default 1. */
  vertical: option.integer({ min: 1, max: Infinity }).default(1),
};

export const TREEBANK_DEFAULTS = option.parseOptions("prepareTrees", TREEBANK_SCHEMA, {});

export interface PreparedTrees extends EncodedTrees {
  wordCounts: WordCounts;
}

/** Lets every tag emit a rare word, including tags that had none in training. */
const RARE_PSEUDOCOUNT = 0.01;

export function assertTrees(trees: readonly Tree[]): void {
  if (!Array.isArray(trees) || !trees.every((tree) => Array.isArray(tree?.children))) {
    throw new TypeError("trees must be a list of trees, as parseBrackets returns.");
  }
}

/**
 * Normalizes, binarizes and encodes raw trees. Tags get the lowest ids, then phrases, then the root
 * symbol. Unary chains are collapsed, so a unary rule's child always precedes its parent.
 */
export function prepareTrees(
  raw: readonly Tree[],
  settings: typeof TREEBANK_DEFAULTS,
): PreparedTrees {
  assertTrees(raw);
  const { rare, ...binarization } = settings;
  const normalized = raw.flatMap((tree, index) => {
    try {
      return [normalizeTree(tree)].filter((result) => !isFailedParse(result));
    } catch (cause) {
      const { message } = cause as Error;
      throw new TypeError(`Cannot train on ${formatCitation("tree", index, tree)}. ${message}`, {
        cause,
      });
    }
  });
  if (normalized.length === 0) {
    throw new Error(`None of the ${raw.length} training trees has a word. Pass bracketed trees.`);
  }
  const binary = normalized.map((tree) =>
    binarizeTree(tree, { ...binarization, unary: "phrases" }),
  );

  const wordCounts: WordCounts = new Map();
  for (const tree of binary) {
    taggedWords(tree).forEach(({ form, tag }, position) => {
      const tags = wordCounts.get(form) ?? new Map<string, [number, number]>();
      const positions = tags.get(tag) ?? [0, 0];
      positions[Math.min(position, 1)]++;
      wordCounts.set(form, tags.set(tag, positions));
    });
  }
  const masked = binary.map((tree) =>
    foldTree<Tree>(
      tree,
      (form, label) => ({
        label,
        children: [sumCounts(wordCounts.get(form)) > rare ? form : RARE],
      }),
      ({ label }, children) => ({ label, children }),
    ),
  );
  const encoded = encodeTrees(masked, {
    getLevel: (node, isRoot) => (isRoot ? 2 : isPreterminal(node) ? 0 : 1),
    unknownWord: { word: RARE, count: RARE_PSEUDOCOUNT },
  });
  return { ...encoded, wordCounts };
}
