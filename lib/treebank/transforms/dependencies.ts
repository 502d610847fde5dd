import { checkOptions, selectChoice } from "../../validation/options";
import { formatOrigin } from "../errors";
import { HEAD_RULES, type HeadRule, type HeadRules, type Side } from "./head-rules";
import { normalizeTree } from "./normalize";
import { PENN_PUNCTUATION } from "../tag-sets";
import { type Sentence, type Word, createWord } from "../sentence";
import { foldTree, isFailedParse, type Tree } from "../tree";

/** A constituent's category, and the ID of its head word. */
interface LexicalizedNode {
  category: string;
  word: number;
}

const LEFTMOST: HeadRule = { searches: [], otherwise: "left" };

function findHeadChild(
  children: LexicalizedNode[],
  { searches, otherwise }: HeadRule,
): LexicalizedNode {
  const sides: Record<Side, LexicalizedNode[]> = { left: children, right: [...children].reverse() };
  for (const { from, categories } of searches) {
    const found = sides[from].find(({ category }) => categories.includes(category));
    if (found) return found;
  }
  return (
    sides[otherwise].find(({ category }) => !PENN_PUNCTUATION.has(category)) ?? sides[otherwise][0]
  );
}

/**
 * Converts a Penn-style tree, normalising it first, to unlabelled projective dependencies with one
 * root. Tags go in `xpos`. `rules` names a table of `HEAD_RULES`, or is a custom table.
 */
export function toDependencies(
  tree: Tree,
  options: { rules?: keyof typeof HEAD_RULES | HeadRules } = {},
): Sentence {
  checkOptions("toDependencies", options, ["rules"]);
  const { rules = "yamada-matsumoto" } = options;
  const table = typeof rules === "string" ? selectChoice("rules", rules, HEAD_RULES) : rules;
  const normalized = normalizeTree(tree);
  const { origin } = tree;
  if (isFailedParse(normalized))
    throw new Error(`The tree${formatOrigin(tree)} has no words to attach.`);
  const words: Word[] = [];
  foldTree<LexicalizedNode>(
    normalized,
    (form, tag) => ({ category: tag, word: words.push(createWord({ form, xpos: tag, head: 0 })) }),
    ({ label }, children) => {
      const head = findHeadChild(children, Object.hasOwn(table, label) ? table[label] : LEFTMOST);
      for (const child of children) if (child !== head) words[child.word - 1].head = head.word;
      return { category: label, word: head.word };
    },
  );
  return { words, ...(origin && { origin }) };
}
