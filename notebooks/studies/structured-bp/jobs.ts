// The jobs of the structured-BP notebook.
import { attachmentScore, beliefPropagation, exactGrandparents, meanField } from "treelab";
import { type Sentence, sentenceOf } from "treelab";
import { annealedRisk, conditionalLikelihood, l2Distance, loadModel } from "treelab/models";
import { paperGraphFeatures, trainGraphParser } from "treelab/models";
import type { GraphParser, GraphParserOptions } from "treelab/models";
import { type JobContext, timed } from "treelab/study";
import { computePercentage, countCorrectHeads, type Counts } from "../shared/counts";
import { getLanguageName } from "../shared/languages";
import { countWords, loadSource, type Source } from "../shared/splits";
import { measureMinTime } from "../shared/timing";
import { getBudget } from "./data";

const LOSSES = {
  CLL: conditionalLikelihood,
  L2: l2Distance,
  "L2+AR": annealedRisk,
  AR: annealedRisk,
};
const FACTORS = {
  Unary: [],
  Grandparent: ["grandparent"],
  Sibling: ["sibling"],
  Both: ["grandparent", "sibling"],
} as const;
const TIMED_SENTENCE_COUNT = 40;

export type Objective = keyof typeof LOSSES;
export type Hyperparameters = { learningRate: number; regularization: number };

export type Run = Hyperparameters & {
  data: Source;
  objective: Objective;
  factors: keyof typeof FACTORS;
  inference: "bp" | "mean-field" | "exact";
  K: number;
  projective: boolean;
  seed: number;
  /** For L2+AR, the hyperparameters of the L2 run whose weights it starts from. */
  warmStart?: Hyperparameters;
};

/** Scores are in percent, and exclude punctuation. */
export type Result = Counts & {
  language: string;
  uas: number;
  devUas: number;
  /** Development UAS after each epoch. */
  curve: number[];
  /** CPU time per word: of the whole parse, and of inference and decoding alone. */
  parseMicroseconds: number;
  inferenceMicroseconds: number;
};

/** Returns the CPU microseconds per word of inference and decoding, given the scores. */
async function timeInference(parser: GraphParser, sentences: Sentence[]): Promise<number> {
  const { inference, iterations, roots } = parser.structure;
  const problems = sentences.map((sentence) => parser.analyse(sentence).beliefs);
  const approximate = inference === "bp" ? beliefPropagation : meanField;
  const decodeAll = (): void =>
    problems.forEach(({ trees, pairs }) =>
      (inference === "exact"
        ? exactGrandparents(trees.tables[0], pairs, { roots })
        : approximate(trees, pairs, { iterations })
      ).minimumRisk(),
    );
  const [, seconds] = await measureMinTime(decodeAll, 3);
  return (1e6 * seconds) / countWords(sentences);
}

/** Returns an unlabelled parser with the paper's features, a trained pruner and zero weights. */
export async function trainPruner(
  { data, projective }: Pick<Run, "data" | "projective">,
  { signal }: JobContext,
): Promise<{ rows: []; model: Uint8Array }> {
  const unlabelled = (await loadSource(data)).train.map(({ words }) =>
    sentenceOf(words.map((word) => ({ ...word, deprel: "_" }))),
  );
  const parser = await trainGraphParser(unlabelled, {
    features: paperGraphFeatures,
    projective,
    roots: "many",
    pruningThreshold: 1e-4,
    hashBits: getBudget().hashBits,
    epochs: 0,
    signal,
  });
  return { rows: [], model: parser.toBytes() };
}

/** Trains and evaluates one parser in the paper's set-up. A cell can pass `overrides`. */
export async function trainAndEvaluate(
  { warmStart, ...run }: Run,
  context: JobContext,
  overrides: GraphParserOptions = {},
): Promise<{ rows: Result[]; model: Uint8Array }> {
  const { data, projective, inference, learningRate, regularization, seed } = run;
  const { model } = warmStart
    ? await context.need(trainAndEvaluate, { ...run, ...warmStart, objective: "L2" })
    : await context.need(trainPruner, { data, projective });
  const { train, dev, test } = await loadSource(data);
  const parser = await trainGraphParser(train, {
    start: await loadModel<GraphParser>(model!),
    dev,
    loss: LOSSES[run.objective],
    margin: 0,
    factors: FACTORS[run.factors],
    iterations: run.K,
    epochs: getBudget().epochs / (warmStart ? 2 : 1),
    ...{ inference, learningRate, regularization, seed },
    onProgress: context.report,
    signal: context.signal,
    ...overrides,
  });
  const [parsed, seconds] = await timed(() => parser.parse(test));
  const counts = countCorrectHeads(test, parsed, "conllx");
  const curve = parser.history.map(({ devUas }) => 100 * devUas!);
  const result = {
    language: getLanguageName(data.treebank),
    uas: computePercentage(counts),
    devUas: Math.max(...curve),
    curve,
    ...counts,
    parseMicroseconds: (1e6 * seconds) / countWords(test),
    inferenceMicroseconds: await timeInference(parser, test.slice(0, TIMED_SENTENCE_COUNT)),
  };
  return { rows: [result], model: parser.toBytes() };
}

export type DefaultParserResult = Counts &
  Record<"uas" | "las" | "trainWords" | "trainSeconds" | "wordsPerSecond", number> & {
    treebank: string;
  };

/** The library's default parser, scored as in CoNLL 2018. `order` 1 has no second-order factors. */
export async function trainDefaultParser(
  { data, order }: { data: Source; order: 1 | 2 },
  { report, signal }: JobContext,
): Promise<{ rows: DefaultParserResult[]; model: Uint8Array }> {
  const { train, dev, test } = await loadSource(data);
  const factors = order === 1 ? [] : undefined;
  const [parser, trainSeconds] = await timed(() =>
    trainGraphParser(train, { dev, factors, onProgress: report, signal }),
  );
  const [parsed, parseSeconds] = await timed(() => parser.parse(test));
  const { uas, las } = attachmentScore(test, parsed);
  const result = {
    treebank: data.treebank,
    uas: 100 * uas,
    las: 100 * las,
    ...countCorrectHeads(test, parsed),
    trainWords: countWords(train),
    trainSeconds,
    wordsPerSecond: countWords(test) / parseSeconds,
  };
  return { rows: [result], model: parser.toBytes() };
}
