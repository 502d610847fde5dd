import { type BracketCounts, type BracketOptions, bracketCounts } from "./bracket-counts";
import { computeF1, sumCounts } from "./counts";
import type { Tree } from "../tree";

/** Scores are fractions. All but the sentence counts are 0 when no sentence was scored. */
export interface BracketTotals extends Omit<BracketCounts, "status" | "length"> {
  precision: number;
  recall: number;
  f1: number;
  /** `scored` + `skipped` + `failed`. Report the last two beside any score. */
  sentences: number;
  scored: number;
  skipped: number;
  failed: number;
  /** The fraction of scored sentences whose brackets all match. */
  exactMatch: number;
  averageCrossing: number;
  noCrossing: number;
  atMostTwoCrossing: number;
  taggingAccuracy: number;
}

export interface BracketScore extends BracketTotals {
  /** The totals for sentences of at most `cutoffLength` words, 40 by default. */
  short: BracketTotals;
}

function divideOrZero(numerator: number, denominator: number): number {
  return denominator === 0 ? 0 : numerator / denominator;
}

const isExactMatch = (counts: BracketCounts): boolean =>
  2 * counts.matchedBrackets === counts.goldBrackets + counts.predictedBrackets;

export function poolBracketCounts(counts: readonly BracketCounts[]): BracketTotals {
  const totals = {
    ...sumCounts(counts, "matchedBrackets", "goldBrackets", "predictedBrackets"),
    ...sumCounts(counts, "crossingBrackets", "words", "correctTags"),
  };
  const { matchedBrackets: matched, goldBrackets: gold, predictedBrackets: predicted } = totals;
  const scored = counts.filter(({ status }) => status === "scored");
  const computeFraction = (predicate: (sentence: BracketCounts) => boolean): number =>
    divideOrZero(scored.filter(predicate).length, scored.length);
  const f1 = scored.length === 0 ? 0 : computeF1(matched, gold, predicted);
  return {
    precision: predicted === 0 ? f1 : matched / predicted,
    recall: gold === 0 ? f1 : matched / gold,
    f1,
    sentences: counts.length,
    scored: scored.length,
    skipped: counts.filter(({ status }) => status === "skipped").length,
    failed: counts.filter(({ status }) => status === "failed").length,
    ...totals,
    exactMatch: computeFraction(isExactMatch),
    averageCrossing: divideOrZero(totals.crossingBrackets, scored.length),
    noCrossing: computeFraction(({ crossingBrackets }) => crossingBrackets === 0),
    atMostTwoCrossing: computeFraction(({ crossingBrackets }) => crossingBrackets <= 2),
    taggingAccuracy: divideOrZero(totals.correctTags, totals.words),
  };
}

/** Returns EVALB's scores, by default under `COLLINS.prm`. A root wrapper is not counted. */
export function bracketScore(
  gold: readonly Tree[],
  predicted: readonly Tree[],
  options: BracketOptions = {},
): BracketScore {
  const { cutoffLength = 40 } = options;
  const counts = bracketCounts(gold, predicted, options);
  return {
    ...poolBracketCounts(counts),
    short: poolBracketCounts(counts.filter(({ length }) => length <= cutoffLength)),
  };
}
