import { quote } from "../../validation/quote";
import { formatCitation, findCountDifference } from "../errors";
import type { Sentence, Word } from "../sentence";

/** A word with its token's character span in the corpus text, which has no spaces. */
export interface WordSpan {
  word: Word;
  sentence: number;
  /** The corpus index of the first word of the sentence. */
  offset: number;
  start: number;
  end: number;
  /** Whether the word belongs to a multiword token, whose span it shares. */
  isMultiword: boolean;
}

export interface Alignment {
  gold: WordSpan[];
  predicted: WordSpan[];
  /** For each predicted word, the index of its gold word, or -1. */
  goldIndices: number[];
}

function removeSpaces(form: string): string {
  return form.replace(/\p{Zs}/gu, "");
}

function computeSpans(sentences: readonly Sentence[]): { text: string; words: WordSpan[] } {
  let text = "";
  const spans: WordSpan[] = [];
  sentences.forEach(({ words, ranges = [] }, sentence) => {
    const offset = spans.length;
    for (let id = 1, nextRange = 0; id <= words.length;) {
      const range = ranges[nextRange]?.first === id ? ranges[nextRange++] : undefined;
      const [start, isMultiword] = [text.length, range !== undefined];
      text += removeSpaces((range ?? words[id - 1]).form);
      for (const last = range?.last ?? id; id <= last; id++) {
        spans.push({ word: words[id - 1], sentence, offset, start, end: text.length, isMultiword });
      }
    }
  });
  return { text, words: spans };
}

/** Returns an error message for the first difference in sentences or words, if any. */
function findDifference(
  gold: readonly Sentence[],
  predicted: readonly Sentence[],
): string | undefined {
  const formatWord = (word?: Word): string => (word ? quote(word.form) : "missing");
  for (let s = 0; s < Math.min(gold.length, predicted.length); s++) {
    const [expected, actual] = [gold[s].words, predicted[s].words];
    for (let i = 0; i < Math.max(expected.length, actual.length); i++) {
      if (expected[i]?.form === actual[i]?.form) continue;
      return (
        `Word ${i + 1} is ${formatWord(expected[i])} in ${formatCitation("gold sentence", s, gold[s])}, ` +
        `but ${formatWord(actual[i])} in ${formatCitation("predicted sentence", s, predicted[s])}.`
      );
    }
  }
  return findCountDifference("sentences", gold, predicted);
}

/** Aligns words by index. Throws if the corpora differ in sentences or words. */
export function alignByPosition(
  gold: readonly Sentence[],
  predicted: readonly Sentence[],
): Alignment {
  const difference = findDifference(gold, predicted);
  if (difference) throw new Error(`${difference} Only "conll2018" scores different tokenisations.`);
  // Multiword tokens may have different forms in the two corpora, so both use the gold spans.
  const { words } = computeSpans(gold);
  const replaceWord = (span: WordSpan, index: number): WordSpan => ({
    ...span,
    word: predicted[span.sentence].words[index - span.offset],
  });
  return { gold: words, predicted: words.map(replaceWord), goldIndices: words.map((_, i) => i) };
}

/** Bounds the quadratic cost of the longest common subsequence. */
const MAX_OVERLAP_WORDS = 2_000;

/** Returns the index pairs of a longest common subsequence. Ties break as in the official scorer. */
function findCommonSubsequence(gold: string[], predicted: string[]): [number, number][] {
  const width = predicted.length + 1;
  const lengths = Array.from({ length: gold.length + 1 }, () => new Uint16Array(width));
  for (let g = gold.length - 1; g >= 0; g--) {
    for (let p = predicted.length - 1; p >= 0; p--) {
      lengths[g][p] =
        gold[g] === predicted[p]
          ? 1 + lengths[g + 1][p + 1]
          : Math.max(lengths[g + 1][p], lengths[g][p + 1]);
    }
  }
  const pairs: [number, number][] = [];
  for (let g = 0, p = 0; g < gold.length && p < predicted.length;) {
    if (gold[g] === predicted[p]) pairs.push([g++, p++]);
    else if (lengths[g][p] === lengths[g + 1][p]) g++;
    else p++;
  }
  return pairs;
}

/** Matches words by character span or, inside multiword tokens, by form. */
function matchWords(gold: WordSpan[], predicted: WordSpan[]): number[] {
  const goldIndices = predicted.map(() => -1);
  const normalizeForms = (words: WordSpan[]): string[] =>
    words.map(({ word, isMultiword }) =>
      (isMultiword ? word.form : removeSpaces(word.form)).toLowerCase(),
    );
  for (let g = 0, p = 0; g < gold.length && p < predicted.length;) {
    if (!gold[g].isMultiword && !predicted[p].isMultiword) {
      if (gold[g].start === predicted[p].start && gold[g].end === predicted[p].end)
        goldIndices[p++] = g++;
      else if (gold[g].start <= predicted[p].start) g++;
      else p++;
      continue;
    }
    // Find the shortest span that splits no multiword token in either corpus.
    let end = (gold[g].isMultiword ? gold[g] : predicted[p]).end;
    if (!predicted[p].isMultiword && predicted[p].start < gold[g].start) p++;
    else if (!gold[g].isMultiword && gold[g].start < predicted[p].start) g++;
    const [firstGold, firstPredicted] = [g, p];
    const isInSpan = (word?: WordSpan): boolean =>
      word !== undefined && (word.end <= end || (word.isMultiword && word.start < end));
    while (isInSpan(gold[g]) || isInSpan(predicted[p])) {
      const isGoldNext = g < gold.length && gold[g].start <= (predicted[p]?.start ?? Infinity);
      const word = isGoldNext ? gold[g++] : predicted[p++];
      if (word.isMultiword) end = Math.max(end, word.end);
    }
    if (Math.max(g - firstGold, p - firstPredicted) > MAX_OVERLAP_WORDS) {
      throw new RangeError(
        `Cannot align gold sentence ${gold[firstGold].sentence + 1}: overlapping multiword tokens ` +
          `cover more than the limit of ${MAX_OVERLAP_WORDS} words.`,
      );
    }
    const pairs = findCommonSubsequence(
      normalizeForms(gold.slice(firstGold, g)),
      normalizeForms(predicted.slice(firstPredicted, p)),
    );
    for (const [i, j] of pairs) goldIndices[firstPredicted + j] = firstGold + i;
  }
  return goldIndices;
}

/** Describes what a corpus contains at the character `offset`, for an error message. */
function describeOffset(kind: string, sentences: readonly Sentence[], offset: number): string {
  if (sentences.length === 0) return `there is no ${kind}`;
  const { text, words } = computeSpans(sentences);
  const index = words.find((word) => word.end > offset)?.sentence ?? sentences.length - 1;
  const citation = formatCitation(kind, index, sentences[index]);
  const excerpt = text.slice(offset, offset + 20);
  return excerpt ? `${citation} has ${quote(excerpt)}` : `the text ends with ${citation}`;
}

/** CoNLL 2018's alignment: the text must be equal, but its segmentation may differ. */
export function alignByCharacters(
  gold: readonly Sentence[],
  predicted: readonly Sentence[],
): Alignment {
  if (!findDifference(gold, predicted)) return alignByPosition(gold, predicted);
  const [expected, actual] = [computeSpans(gold), computeSpans(predicted)];
  if (expected.text !== actual.text) {
    let offset = 0;
    while (expected.text[offset] === actual.text[offset]) offset++;
    const goldText = describeOffset("gold sentence", gold, offset);
    const predictedText = describeOffset("predicted sentence", predicted, offset);
    throw new Error(`The texts differ: ${goldText}, but ${predictedText}.`);
  }
  const goldIndices = matchWords(expected.words, actual.words);
  return { gold: expected.words, predicted: actual.words, goldIndices };
}
