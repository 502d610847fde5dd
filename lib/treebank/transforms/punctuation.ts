import { checkOptions } from "../../validation/options";
import { checkHeads, computePreorder } from "../heads";
import { type Sentence, type Word, tagOf } from "../sentence";
import { PENN_PUNCTUATION, PENN_TAGS, UNIVERSAL_TAGS } from "../tag-sets";
import { replaceArc } from "../tree-annotations";

/** Grammar induction also drops brackets and currency. The CoNLL sets tag brackets literally. */
const REMOVED_TAGS = new Set([...PENN_PUNCTUATION, "-LRB-", "-RRB-", "(", ")", "#", "$", "PUNCT"]);

export function hasPunctuationTag(word: Word): boolean {
  return REMOVED_TAGS.has(tagOf(word));
}

/** CoNLL-X's definition: the form consists of Unicode punctuation. */
export function hasPunctuationForm(word: Word): boolean {
  return /^\p{P}+$/u.test(word.form);
}

/** Decides by the tag if it is a UD or Penn tag, and otherwise by the form. */
export function isPunctuationByDefault(word: Word): boolean {
  const tag = tagOf(word);
  if (UNIVERSAL_TAGS.has(tag) || PENN_TAGS.has(tag)) return hasPunctuationTag(word);
  return hasPunctuationForm(word) || /^(?:``?|-[LR][RSC]B-)$/.test(word.form);
}

/**
 * Returns a copy without punctuation, as in grammar induction. Dependents of a removed word attach
 * to its nearest remaining ancestor, which may be the root, and words are renumbered. The result
 * may be empty. Ranges, empty nodes, DEPS and `# text` refer to the old words and are removed.
 *
 * By default punctuation is UD's `PUNCT` or, for a word with no universal tag, a Penn tag. In any
 * other tag set it is recognized by its form.
 */
export function removePunctuation(
  sentence: Sentence,
  options: { isPunctuation?: (word: Word) => boolean } = {},
): Sentence {
  checkOptions("removePunctuation", options, ["isPunctuation"]);
  const { isPunctuation = isPunctuationByDefault } = options;
  const { words, comments, columns, origin } = sentence;
  const heads = [-1, ...words.map((word) => word.head ?? 0)];
  checkHeads(heads);

  const isKept = words.map((word) => !isPunctuation(word));
  // The new ID of each word, or of its nearest remaining ancestor.
  let keptCount = 0;
  const newIds: (number | null)[] = [0, ...isKept.map((keep) => (keep ? ++keptCount : null))];
  const getNewHead = ({ head }: Word): number | null => (head === null ? null : newIds[head]);
  for (const id of computePreorder(heads)) newIds[id] ??= getNewHead(words[id - 1]);

  // CoNLL-2009 has one APRED column per predicate.
  const removedPredicateCount = words.filter(
    ({ semantics }, i) => !isKept[i] && semantics?.slice(0, 2).some((value) => value !== "_"),
  ).length;

  return {
    words: words
      .filter((_, i) => isKept[i])
      .map((word) => {
        const copy = replaceArc(word, getNewHead(word), word.deprel);
        copy.semantics?.splice(2, removedPredicateCount);
        return copy;
      }),
    ...(comments && { comments: comments.filter((line) => !/^#\s*text\s*=/.test(line)) }),
    ...(columns && { columns }),
    ...(origin && { origin }),
  };
}
