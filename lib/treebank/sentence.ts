import { quote } from "../validation/quote";
import { type Origin, formatOrigin } from "./errors";
import { replaceArc } from "./tree-annotations";
import type { Columns, Word } from "./word";

export type { Columns, Word };

/** A multiword token, such as `2-3`, that covers words `first` to `last`. */
export interface Range extends Columns {
  first: number;
  last: number;
}

/** An empty node of the enhanced graph: `5.10` is the tenth after word 5. */
export interface EmptyNode extends Columns {
  after: number;
}

export interface Sentence {
  /** `words[0]` is word 1. */
  words: Word[];
  /** Whole lines, each with its `#`. */
  comments?: string[];
  /** The columns of a CoNLL-U Plus file, if they are not the standard ten. */
  columns?: string[];
  ranges?: Range[];
  emptyNodes?: EmptyNode[];
  /** Set by a reader that has the `source` option, so that later errors can cite the file. */
  origin?: Origin;
}

export function createWord(columns: Partial<Word> & { form: string }): Word {
  const { form, lemma = "_", upos = "_", xpos = "_", feats = "_", ...rest } = columns;
  const { head = null, deprel = "_", deps = "_", misc = "_", ...extras } = rest;
  return { form, lemma, upos, xpos, feats, head, deprel, deps, misc, ...extras };
}

/** Creates a sentence from forms, or from words with only some of their columns. */
export function sentenceOf(
  words: readonly (string | (Partial<Word> & { form: string }))[],
): Sentence {
  return {
    words: words.map((word) => createWord(typeof word === "string" ? { form: word } : word)),
  };
}

/** Returns UPOS, or XPOS if the word has no UPOS. */
export function tagOf(word: Word): string {
  return word.upos === "_" ? word.xpos : word.upos;
}

/** Returns XPOS, or UPOS if the word has no XPOS. */
export function getTreebankTag(word: Word): string {
  return word.xpos === "_" ? word.upos : word.xpos;
}

/** `heads[d]` is the head of word d, and `heads[0]` is -1. Throws on an unannotated word. */
export function headsOf(sentence: Sentence): number[] {
  const heads = [-1];
  for (const { form, head } of sentence.words) {
    if (head === null) {
      const origin = formatOrigin(sentence);
      throw new Error(`Word ${heads.length}, ${quote(form)}, has no head${origin}.`);
    }
    heads.push(head);
  }
  return heads;
}

/**
 * Returns a copy with another tree. `heads` and `labels` are indexed by word ID, so entry 0 is
 * ignored. Without `labels` every label is "_". Annotation that depends on the old tree, such as
 * DEPS and empty nodes, is removed.
 */
export function withHeads(
  sentence: Sentence,
  heads: ArrayLike<number>,
  labels?: ArrayLike<string>,
): Sentence {
  const n = sentence.words.length;
  for (const [name, list] of Object.entries({ heads, labels })) {
    if (!list || list.length === n + 1) continue;
    throw new RangeError(`${n} words need ${n + 1} ${name} (0 is the root), got ${list.length}.`);
  }
  const words = sentence.words.map((word, i) =>
    replaceArc(word, heads[i + 1], labels?.[i + 1] ?? "_"),
  );
  const copy = { ...sentence, words };
  if (copy.emptyNodes) delete copy.emptyNodes;
  return copy;
}

/** Returns a copy of a CoNLL-2009 sentence whose predicted columns replace the gold ones. */
export function withPredictedColumns(sentence: Sentence): Sentence {
  return { ...sentence, words: sentence.words.map((word) => ({ ...word, ...word.predicted })) };
}
