// Treebank splits, truncated to a number of words.
import sumBy from "lodash/sumBy";
import type { Sentence, Word } from "treelab";
import { loadTreebank, withDev } from "treelab/study";

/** The number of words to take from the start of each split. */
export type WordLimits = Record<"trainWords" | "devWords" | "testWords", number>;
export type Source = WordLimits & { treebank: string };
export type Splits = Record<"train" | "dev" | "test", Sentence[]> & { note?: string };

export function limitWords(trainWords: number, devWords: number, testWords: number): WordLimits {
  return { trainWords, devWords, testWords };
}
export const UNLIMITED = limitWords(Infinity, Infinity, Infinity);

export const getWords = (sentences: readonly Sentence[]): Word[] =>
  sentences.flatMap(({ words }) => words);

export const countWords = (sentences: readonly Sentence[]): number =>
  sumBy(sentences, ({ words }) => words.length);

/** Returns "upos", unless no word has a value in that column. */
export function detectTagColumn(sentences: readonly Sentence[]): "upos" | "xpos" {
  return sentences.some(({ words }) => words.some(({ upos }) => upos !== "_")) ? "upos" : "xpos";
}

/** Returns the shortest prefix of `sentences` that has at least `wordCount` words. */
export function takeWords(sentences: Sentence[], wordCount: number): Sentence[] {
  let end = 0;
  for (let total = 0; end < sentences.length && total < wordCount; end++) {
    total += sentences[end].words.length;
  }
  return sentences.slice(0, end);
}

/** Throws if one of `splits` is empty. `name` identifies the dataset in the error. */
export function assertNonEmpty(name: string, splits: Record<string, readonly unknown[]>): void {
  const emptySplit = Object.keys(splits).find((split) => splits[split].length === 0);
  if (emptySplit === undefined) return;
  throw new Error(
    `${name} is too small for this notebook: its ${emptySplit} set is empty. ` +
      "Use one file of at least ten sentences, or a directory with train, dev and test files.",
  );
}

export async function loadSource(source: Source): Promise<Splits> {
  const { name, train, dev, test, note } = withDev(await loadTreebank(source.treebank));
  assertNonEmpty(name, { train, dev, test });
  return {
    train: takeWords(train, source.trainWords),
    dev: takeWords(dev, source.devWords),
    test: takeWords(test, source.testWords),
    note,
  };
}
