// The jobs of the Bayesian TSG notebook. All parsers of one grammar share its chain.
import { bracketCounts, type Tree } from "treelab";
import { type DmvInit, loadModel, trainTsg, trainTsgDmv } from "treelab/models";
import type { Tsg, TsgDecoder, TsgGrammar, TsgOptions } from "treelab/models";
import type { JobContext } from "treelab/study";
import { getBudget as getDmvBudget, loadCorpus } from "../concave-dmv/data";
import { type Score, scoreParses } from "../concave-dmv/jobs";
import { computePercentage, type Counts, createCounts } from "../shared/counts";
import { measureMinTime } from "../shared/timing";
import { getForms, loadTestTrees, loadTrainingTrees, type Settings } from "./data";

export type ChainRun = Settings & Omit<TsgOptions, "sweeps" | "onProgress" | "signal">;

export interface ChainResult {
  treeCount: number;
  /** After each sweep: the log-likelihood per tree, cumulative CPU seconds, and the acceptance rate. */
  curve: number[];
  seconds: number[];
  acceptance: number[];
  /** After the last sweep. */
  logLikelihood: number;
  fragmentCount: number;
}

export async function runChain(
  { data, ...options }: ChainRun,
  { report, signal }: JobContext,
): Promise<{ rows: ChainResult[]; model: Uint8Array }> {
  const train = await loadTrainingTrees(data);
  const model = await trainTsg(train, { ...options, onProgress: report, signal });
  const { history } = model;
  const curve = history.map(({ logLikelihood }) => logLikelihood / train.length);
  const chain = {
    treeCount: train.length,
    curve,
    seconds: history.map(({ cpuSeconds }) => cpuSeconds),
    acceptance: history.map(({ acceptance }) => acceptance),
    logLikelihood: curve[curve.length - 1],
    fragmentCount: history[history.length - 1].fragments,
  };
  return { rows: [chain], model: model.toBytes() };
}

export type ParserRun = ChainRun & { grammar: TsgGrammar; decoder?: TsgDecoder };

export interface ParserResult extends Pick<ChainResult, "logLikelihood" | "fragmentCount">, Counts {
  /** Labelled bracket F1, in percent. */
  f1: number;
  fallbacks: number;
  /** Sentences that EVALB skips, because the two trees disagree on what is punctuation. */
  unscored: number;
  sentencesPerSecond: number;
}

/** F1 is twice the matched brackets, over the gold and the predicted brackets together. */
export function scoreBrackets(
  gold: Tree[],
  parsed: Tree[],
): Pick<ParserResult, keyof Counts | "f1" | "unscored"> {
  const sentences = bracketCounts(gold, parsed);
  const counts = createCounts(
    sentences.map((row) => [2 * row.matchedBrackets, row.goldBrackets + row.predictedBrackets]),
  );
  const unscored = sentences.filter(({ status }) => status !== "scored").length;
  return { ...counts, f1: computePercentage(counts), unscored };
}

/** Parses the test sentences from their word forms alone. */
export async function evaluateParser(
  { grammar, decoder, ...training }: ParserRun,
  { need, signal }: JobContext,
): Promise<ParserResult> {
  const { rows, model } = await need(runChain, training);
  const [tsg, gold] = [await loadModel<Tsg>(model!), await loadTestTrees(training.data)];
  const sentences = gold.map(getForms);
  const [parsed, seconds] = await measureMinTime(() =>
    tsg.parse(sentences, { grammar, decoder, seed: training.seed, signal }),
  );
  return {
    logLikelihood: rows[0].logLikelihood,
    fragmentCount: rows[0].fragmentCount,
    ...scoreBrackets(gold, parsed),
    fallbacks: parsed.filter(({ fallback }) => fallback).length,
    sentencesPerSecond: gold.length / seconds,
  };
}

export type InductionRun = Settings & { init: DmvInit; maxLength: number; seed: number };

/** The harmonic initializer is used without EM, as in the paper. Others first train a DMV. */
export async function induceFragments(
  { data, ...settings }: InductionRun,
  { report, signal }: JobContext,
): Promise<Score> {
  const { train, test, options } = await loadCorpus(data);
  const iterations = settings.init === "harmonic" ? 0 : getDmvBudget().iterations;
  const control = { iterations, onProgress: report, signal };
  const model = await trainTsgDmv(train, { ...options, ...settings, ...control });
  return scoreParses(test, await model.parse(test));
}
