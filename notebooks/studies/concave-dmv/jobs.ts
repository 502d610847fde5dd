// The jobs of the concave-DMV notebook. Each trains on tags alone, then parses held-out sentences.
import { type Sentence, withHeads } from "treelab";
import { trainConcave, trainDmv } from "treelab/models";
import type { ConcaveModel, Dmv, DmvInit, DmvOptions } from "treelab/models";
import type { JobContext } from "treelab/study";
import { computePercentage, countCorrectHeads, type Counts } from "../shared/counts";
import { getLanguageName } from "../shared/languages";
import { getBudget, loadCorpus, MAX_SHORT_LENGTH, type Source } from "./data";

export interface Score extends Counts {
  /** In percent, over all sentences. */
  accuracy: number;
  /** Over sentences of at most `MAX_SHORT_LENGTH` words, or null if there are none. */
  shortAccuracy: number | null;
}

export function scoreParses(gold: Sentence[], parsed: Sentence[]): Score {
  const counts = countCorrectHeads(gold, parsed, "conll2007");
  const isShort = (_: number, i: number): boolean => counts.total[i] <= MAX_SHORT_LENGTH;
  const short = { points: counts.points.filter(isShort), total: counts.total.filter(isShort) };
  const shortAccuracy = short.total.length > 0 ? computePercentage(short) : null;
  return { ...counts, accuracy: computePercentage(counts), shortAccuracy };
}

/** Scores minimum-risk decoding, and reports the accuracy of Viterbi decoding too. */
async function scoreModel(
  model: Dmv | ConcaveModel,
  test: Sentence[],
): Promise<Score & { viterbiAccuracy: number }> {
  const viterbi = scoreParses(test, await model.parse(test, { decoder: "viterbi" }));
  return { ...scoreParses(test, await model.parse(test)), viterbiAccuracy: viterbi.accuracy };
}

export interface Run {
  data: Source;
  init: DmvInit;
  maxLength?: number;
  seed?: number;
  split?: "dev" | "test";
}

export interface Result extends Score {
  language: string;
  viterbiAccuracy: number;
  /** The number of training sentences. */
  sentenceCount: number;
  /** The mean training log-likelihood in the last iteration; `curve` has it for every iteration. */
  logLikelihood: number;
  curve: number[];
}

/** Trains and evaluates one DMV. A closure in a cell can pass `overrides`. */
export async function induceGrammar(
  { data, init, maxLength = MAX_SHORT_LENGTH, seed, split }: Run,
  { report, signal }: JobContext,
  overrides: DmvOptions = {},
): Promise<Result> {
  const { train, test, options } = await loadCorpus(data, split);
  const { iterations } = getBudget();
  const settings = { ...options, init, maxLength, seed, iterations, onProgress: report, signal };
  const model = await trainDmv(train, { ...settings, ...overrides });
  const curve = model.history.map(({ logLikelihood }) => logLikelihood);
  return {
    language: getLanguageName(data.treebank),
    ...(await scoreModel(model, test)),
    sentenceCount: train.filter(({ words }) => words.length <= maxLength).length,
    logLikelihood: curve[curve.length - 1],
    curve,
  };
}

/** Attachment of each word to its left or right neighbour, or Model A or B without the DMV. */
export type Baseline = "left" | "right" | "a" | "b";

export async function evaluateBaseline(run: {
  data: Source;
  parser: Baseline;
}): Promise<Score & { language: string; viterbiAccuracy?: number }> {
  const { data, parser } = run;
  const { train, test, options } = await loadCorpus(data);
  const language = getLanguageName(data.treebank);
  if (parser === "a" || parser === "b") {
    const model = await trainConcave(train, { ...options, model: parser });
    return { language, ...(await scoreModel(model, test)) };
  }
  const parsed = test.map((sentence) => {
    const n = sentence.words.length;
    const heads = sentence.words.map((_, i) => (parser === "left" ? i : (i + 2) % (n + 1)));
    return withHeads(sentence, [-1, ...heads]);
  });
  return { language, ...scoreParses(test, parsed) };
}
