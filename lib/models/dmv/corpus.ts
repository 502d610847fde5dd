import { Vocabulary } from "../../training/vocabulary";
import type { Sentence } from "../../treebank";
import { hasPunctuationTag } from "../../treebank/transforms/punctuation";
import * as option from "../../validation/schema";
import { checkColumnsPresent } from "../column-requirement";
import { hasColumn } from "../input-schema";
import { checkSentenceStructure } from "../sentences";

export const CORPUS_SCHEMA = {
  /** The maximum length of a training sentence, excluding punctuation. Default 10. */
  maxLength: option.number((length) => length >= 1, "1 or more").default(10),
  /** The tag column. Default "upos", or "xpos" if the training sentences have no UPOS. */
  column: option.oneOf(["upos", "xpos"]),
  /** The tags of the words to remove. Default: UD's `PUNCT`, and Penn's punctuation tags. */
  punctuation: option.array(option.string()),
  /** The root tags of Model B. Default: `VERB`, `AUX` and every tag that starts with `VB`. */
  verbs: option.array(option.string()),
};

export type CorpusOptions = option.Options<typeof CORPUS_SCHEMA>;

/** The corpus options that apply in both training and parsing. */
export interface PreprocessingOptions {
  column: "upos" | "xpos";
  punctuation?: readonly string[];
}

/** Training sentences as sequences of tag ids, which index `tags`. */
export interface TagCorpus {
  readonly reading: PreprocessingOptions;
  readonly tags: readonly string[];
  readonly verbs: readonly string[];
  /** The distinct sequences, shortest first. */
  readonly sentences: readonly { readonly tags: readonly number[]; readonly count: number }[];
  /** The number of sentences, including duplicates. */
  readonly size: number;
}

/** A grammar has 2 × tags² parameters, and each iteration updates them all. */
const MAX_TAG_COUNT = 2000;
const VERB_PATTERN = /^(VERB$|AUX$|VB)/;

/** The indices, from 1, of the words that are not punctuation. */
export function getContentWordIndices(
  { words }: Sentence,
  { column, punctuation }: PreprocessingOptions,
): number[] {
  const indices: number[] = [];
  words.forEach((word, i) => {
    if (!(punctuation?.includes(word[column]) ?? hasPunctuationTag(word))) indices.push(i + 1);
  });
  return indices;
}

/** Removes punctuation, then the sentences that are empty or too long. Heads are never read. */
export function tagCorpus(sentences: readonly Sentence[], options: CorpusOptions = {}): TagCorpus {
  checkSentenceStructure(sentences, "training sentence");
  // Callers may pass all the options of a trainer.
  const settings = option.resolveOptions(CORPUS_SCHEMA, options);
  const { maxLength, punctuation, verbs } = settings;
  const { column = hasColumn(sentences, "upos") ? "upos" : "xpos" } = settings;
  const reading = { column, punctuation };

  const sequences = sentences
    .map((sentence) =>
      getContentWordIndices(sentence, reading).map((index) => sentence.words[index - 1][column]),
    )
    .filter(({ length }) => length > 0 && length <= maxLength);
  if (sequences.length === 0) {
    throw new Error(
      `None of the ${sentences.length} training sentences has from 1 to ${maxLength} words, ` +
        "excluding punctuation. Pass more sentences, or a larger maxLength.",
    );
  }
  checkColumnsPresent(sentences, "training sentence", [column]);

  const tags = [...new Set(sequences.flat())].sort();
  if (tags.length > MAX_TAG_COUNT) {
    throw new RangeError(
      `The ${column} column has ${tags.length} different tags, and the limit is ${MAX_TAG_COUNT}.`,
    );
  }
  const vocabulary = new Vocabulary(tags);
  const distinct = new Map<string, { tags: number[]; count: number }>();
  for (const sequence of sequences) {
    const ids = vocabulary.encode(sequence);
    const key = ids.join();
    distinct.set(key, { tags: ids, count: (distinct.get(key)?.count ?? 0) + 1 });
  }
  return {
    reading,
    tags,
    verbs: tags.filter((tag) => verbs?.includes(tag) ?? VERB_PATTERN.test(tag)),
    sentences: [...distinct.values()].sort((a, b) => a.tags.length - b.tags.length),
    size: sequences.length,
  };
}
