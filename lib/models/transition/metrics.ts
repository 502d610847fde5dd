import { formatCitation, findCountDifference } from "../../treebank/errors";
import type { Sentence } from "../../treebank/sentence";
import * as option from "../../validation/schema";
import { hasColumn } from "../input-schema";
import { countWords } from "../sentences";

export const TAG_COLUMNS = ["upos", "xpos", "feats"] as const;
export type TagColumn = (typeof TAG_COLUMNS)[number];

const ACCURACY_SCHEMA = {
  /** The column to compare. Default "upos", or "xpos" if no UPOS was predicted. */
  column: option.oneOf(TAG_COLUMNS),
};

/** A sentence and, for each of its words, whether the compression keeps it. */
export interface Compression extends Sentence {
  keep: boolean[];
}

function checkAligned(gold: readonly Sentence[], predicted: readonly Sentence[]): void {
  const difference = findCountDifference("sentences", gold, predicted);
  if (difference) throw new RangeError(difference);
  const i = gold.findIndex(({ words }, i) => words.length !== predicted[i].words.length);
  if (i >= 0) {
    const citation = formatCitation("sentence", i, gold[i]);
    throw new RangeError(`The prediction for ${citation} differs in length.`);
  }
  if (countWords(gold) === 0) throw new RangeError("There are no words to score.");
}

export function checkCompressions(examples: readonly Compression[], kind: string): void {
  examples.forEach((example, i) => {
    const { words, keep } = example;
    const isAligned = Array.isArray(keep) && keep.length === words.length;
    if (isAligned && keep.every((isKept) => typeof isKept === "boolean")) return;
    throw new TypeError(
      `In ${formatCitation(kind, i, example)}, keep must be true or false for each word.`,
    );
  });
}

/** The fraction of words whose tag is correct. */
export function taggingAccuracy(
  gold: readonly Sentence[],
  predicted: readonly Sentence[],
  options: option.Options<typeof ACCURACY_SCHEMA> = {},
): number {
  const settings = option.parseOptions("taggingAccuracy", ACCURACY_SCHEMA, options);
  checkAligned(gold, predicted);
  const { column = hasColumn(predicted, "upos") ? "upos" : "xpos" } = settings;
  const correct = gold.map(({ words }, i) => ({
    words: words.filter((word, k) => word[column] === predicted[i].words[k][column]),
  }));
  return countWords(correct) / countWords(gold);
}

/** Micro-averaged F1 on the kept words, and the fractions of exact and of empty outputs. */
export function compressionScore(
  gold: readonly Compression[],
  predicted: readonly Compression[],
): { f1: number; exact: number; empty: number } {
  checkAligned(gold, predicted);
  checkCompressions(gold, "gold sentence");
  checkCompressions(predicted, "predicted sentence");
  let [truePositives, totalErrors, exactCount, emptyCount] = [0, 0, 0, 0];
  predicted.forEach(({ keep }, i) => {
    const errorCount = keep.filter((isKept, k) => isKept !== gold[i].keep[k]).length;
    truePositives += keep.filter((isKept, k) => isKept && gold[i].keep[k]).length;
    totalErrors += errorCount;
    exactCount += Number(errorCount === 0);
    emptyCount += Number(!keep.includes(true));
  });
  const f1 = totalErrors === 0 ? 1 : (2 * truePositives) / (2 * truePositives + totalErrors);
  return { f1, exact: exactCount / gold.length, empty: emptyCount / gold.length };
}
