// Checks and statistics of the sentences that are passed to a model.
import sum from "lodash/sum";
import type { Roots } from "../inference/dependency-trees";
import { formatCitation } from "../treebank/errors";
import { findInvalidHead } from "../treebank/heads";
import { projectivize } from "../treebank/transforms/projectivity";
import { headsOf, type Sentence } from "../treebank/sentence";

/** A longer sentence is probably unsegmented text, and graph parsing takes cubic time. */
const MAX_SENTENCE_LENGTH = 1000;
/** Defaults treat a phenomenon as noise if it affects a smaller fraction of the treebank. */
const NOISE_FRACTION = 0.01;

export const isStringArray = (words: unknown): words is string[] =>
  Array.isArray(words) && words.every((word) => typeof word === "string");

/** `citation` identifies the sentence, as "training sentence 3" does. */
export function createEmptySentenceError(citation: string): RangeError {
  return new RangeError(
    `Expected at least one word, but ${citation} has no words. Filter out empty sentences first.`,
  );
}

/** Throws unless `sentences` is a list of non-empty sentences, citing the first as "`kind` 3". */
export function checkSentenceStructure(sentences: readonly Sentence[], kind: string): void {
  if (!Array.isArray(sentences)) throw new TypeError(`Expected a list of ${kind}s.`);
  const isWord = (word: unknown): boolean => typeof word === "object" && word !== null;
  const index = sentences.findIndex(
    (sentence) => !(Array.isArray(sentence?.words) && sentence.words.every(isWord)),
  );
  if (index >= 0) {
    throw new TypeError(
      `Expected a list of sentences, as loadTreebank or sentenceOf return, and ${kind} ${index + 1} is not one.`,
    );
  }
  const emptyIndex = sentences.findIndex(({ words }) => words.length === 0);
  if (emptyIndex >= 0)
    throw createEmptySentenceError(formatCitation(kind, emptyIndex, sentences[emptyIndex]));
}

/** `checkShapes`, and a limit on the length of each sentence. */
export function checkSentences(sentences: readonly Sentence[], kind: string): void {
  checkSentenceStructure(sentences, kind);
  const index = sentences.findIndex(({ words }) => words.length > MAX_SENTENCE_LENGTH);
  if (index >= 0) {
    throw new RangeError(
      `The limit is ${MAX_SENTENCE_LENGTH} words, and ${formatCitation(kind, index, sentences[index])} ` +
        `has ${sentences[index].words.length}.`,
    );
  }
}

/** Throws unless each sentence has a complete dependency tree. */
export function checkDependencyTrees(sentences: readonly Sentence[], kind: string): void {
  checkSentences(sentences, kind);
  sentences.forEach((sentence, i) => {
    const heads = [-1, ...sentence.words.map((word) => word.head)];
    const problem = heads.includes(null)
      ? `word ${heads.indexOf(null)} has no head`
      : findInvalidHead(heads)?.reason;
    if (problem) throw new RangeError(`In ${formatCitation(kind, i, sentence)}, ${problem}.`);
  });
}

export function countWords(sentences: readonly Sentence[]): number {
  return sum(sentences.map(({ words }) => words.length));
}

export function assertHasWords(sentences: readonly Sentence[]): void {
  if (countWords(sentences) === 0) throw new RangeError("There are no sentences to train on.");
}

/** "many" if over 1% of the trees have several roots. */
export function inferRoots(sentences: readonly Sentence[]): Roots {
  const hasManyRoots = (heads: number[]): boolean => heads.indexOf(0) < heads.lastIndexOf(0);
  const count = sentences.map(headsOf).filter(hasManyRoots).length;
  return count > NOISE_FRACTION * sentences.length ? "many" : "one";
}

export function isNearlyProjective(sentences: readonly Sentence[]): boolean {
  const liftedCount = sum(sentences.map((sentence) => projectivize(sentence).lifted));
  return liftedCount < NOISE_FRACTION * countWords(sentences);
}
