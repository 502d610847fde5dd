// The jobs of the latent-TreeLSTM notebook. Jobs that `need` one another must share a module.
import chunk from "lodash/chunk";
import maxBy from "lodash/maxBy";
import meanBy from "lodash/meanBy";
import { attachmentScore, headsOf } from "treelab";
import { loadModel, trainReverseDictionary, trainTagger } from "treelab/models";
import { trainTransitionParser, trainTreeLstm, type TransitionParser } from "treelab/models";
import type { Tagger, TreeChoice, TreeLstm, TreeLstmOptions } from "treelab/models";
import { type JobContext, type JobOutput, loadTreebank } from "treelab/study";
import { measureMinTime } from "../shared/timing";
import { getSentences, loadExamples, loadGlosses, loadTaskVectors, subsample } from "./data";
import type { Examples, ParserSettings, Task } from "./data";
import { type Accuracy, computeShapes, type Ranking, scoreLabels, scoreRanks } from "./metrics";
import type { Shape } from "./metrics";
import { trainNaiveBayes } from "./naive-bayes";

const GREEDY = { globalEpochs: 0, beam: 1 };

export async function trainOfflineTagger({ treebank, sentenceCount, epochs }: ParserSettings) {
  const train = subsample((await loadTreebank(treebank)).train, sentenceCount);
  const tagger = await trainTagger(train, { ...GREEDY, localEpochs: epochs });
  return { rows: [], model: tagger.toBytes() };
}

/** `uas` is in percent, on the treebank's development set with predicted tags. */
export async function trainOfflineParser(
  settings: ParserSettings,
  { need }: JobContext,
): Promise<{ rows: { uas: number }[]; model: Uint8Array }> {
  const tagger = await loadModel<Tagger>((await need(trainOfflineTagger, settings)).model!);
  const { train, dev } = await loadTreebank(settings.treebank);
  const options = { ...GREEDY, localEpochs: settings.epochs };
  const parser = await trainTransitionParser(subsample(train, settings.sentenceCount), options);
  const gold = subsample(dev, 500);
  const tagged = await tagger.tag(gold.map(({ words }) => words.map(({ form }) => form)));
  const uas = 100 * attachmentScore(gold, await parser.parse(tagged)).uas;
  return { rows: [{ uas }], model: parser.toBytes() };
}

/** Returns the off-line parser's heads for each of `texts`, or for each sentence of `task`. */
export async function parseOffline(
  { parser: settings, task, texts }: { parser: ParserSettings; task?: Task; texts?: string[][] },
  { need }: JobContext,
): Promise<{ heads: number[] }[]> {
  texts ??= Object.values(await loadExamples(task!)).flatMap((split) =>
    split.flatMap(getSentences),
  );
  const tagger = await loadModel<Tagger>((await need(trainOfflineTagger, settings)).model!);
  const parser = await loadModel<TransitionParser>(
    (await need(trainOfflineParser, settings)).model!,
  );
  const rows = [];
  // Batches bound the memory: of a large corpus, only the heads are kept.
  for (const batch of chunk(texts, 1000)) {
    const parsed = await parser.parse(await tagger.tag(batch));
    rows.push(...parsed.map((sentence) => ({ heads: headsOf(sentence) })));
  }
  return rows;
}

/** Without `parser`, the examples keep any trees that their dataset provides. */
async function loadExamplesWithTrees(
  { task, parser }: Pick<Run, "task" | "parser">,
  { need }: JobContext,
): Promise<Examples> {
  if (!parser) return loadExamples(task);
  const { rows } = await need(parseOffline, { parser, task });
  let index = 0;
  const [train, dev, test] = Object.values(await loadExamples(task)).map((split) =>
    split.map((example) => ({
      ...example,
      heads: rows[index++].heads,
      ...(example.second && { secondHeads: rows[index++].heads }),
    })),
  );
  return { train, dev, test };
}

export type Run = {
  task: Task;
  trees: TreeChoice;
  loss: "expected" | "marginal";
  maxTrees: number;
  seed: number;
  /** For `trees` "given": the off-line parser, if the dataset has no trees. */
  parser?: ParserSettings;
};

export type Result = Accuracy & {
  devAccuracy: number;
  /** One entry per epoch. */
  devCurve: number[];
  supportCurve: number[];
  /** Subtrees computed per word, in the last epoch. */
  subtrees: number;
  /** CPU time, including the evaluation on the development set. */
  epochSeconds: number;
};

/** Trains and evaluates one classifier. A cell can pass `overrides`. */
export async function trainClassifier(
  run: Run,
  context: JobContext,
  overrides: TreeLstmOptions<string> = {},
): Promise<JobOutput<Result>> {
  const { task, trees, loss, maxTrees, seed } = run;
  const { train, dev, test } = await loadExamplesWithTrees(run, context);
  const model = await trainTreeLstm(train, {
    ...{ dev, trees, loss, maxTrees, seed, ...task.hyperparameters },
    vectors: await loadTaskVectors(task, [...train, ...dev, ...test].flatMap(getSentences)),
    extraVectors: Infinity,
    epochs: task.epochs,
    width: task.width,
    onProgress: context.report,
    signal: context.signal,
    ...overrides,
  });
  const { history } = model;
  const lastEpoch = history[history.length - 1];
  const devCurve = history.map(({ devAccuracy }) => 100 * devAccuracy!);
  const result = {
    ...scoreLabels(test, await model.classify(test)),
    devAccuracy: Math.max(...devCurve),
    devCurve,
    supportCurve: history.map(({ support }) => support),
    subtrees: lastEpoch.subtrees,
    epochSeconds: lastEpoch.cpuSeconds / history.length,
  };
  // Only the latent models are loaded again.
  return trees === "latent" ? { rows: [result], model: model.toBytes() } : result;
}

const loadClassifier = async (run: Run, { need }: JobContext): Promise<TreeLstm<string>> =>
  loadModel<TreeLstm<string>>((await need(trainClassifier, run)).model!);

/** Evaluates at the temperature with the best development accuracy. Ties prefer the nearest to 1. */
export async function tuneTemperature(
  run: Run,
  context: JobContext,
): Promise<Accuracy & { temperature: number }> {
  const [model, { dev, test }] = [await loadClassifier(run, context), await loadExamples(run.task)];
  const trials = [];
  for (const temperature of [1, 4, 1 / 4, 16, 1 / 16]) {
    trials.push({ temperature, ...scoreLabels(dev, await model.classify(dev, { temperature })) });
  }
  const { temperature } = maxBy(trials, "accuracy")!;
  return { temperature, ...scoreLabels(test, await model.classify(test, { temperature })) };
}

/** `accuracy` and `converged` are in percent, and `microseconds` is CPU time per sentence. */
export type CapResult = Record<"cap" | "accuracy" | "microseconds" | "converged", number>;

/** Evaluates a trained model on the development set, with each of `caps` as its `maxTrees`. */
export async function evaluateCaps(
  { run, caps }: { run: Run; caps: number[] },
  context: JobContext,
): Promise<CapResult[]> {
  const [model, { dev }] = [await loadClassifier(run, context), await loadExamples(run.task)];
  const rows = [];
  for (const cap of caps) {
    const [labels, seconds] = await measureMinTime(() => model.classify(dev, { maxTrees: cap }), 4);
    const mixtures = await model.trees(subsample(dev, 200), { maxTrees: cap });
    rows.push({
      cap,
      accuracy: scoreLabels(dev, labels).accuracy,
      microseconds: (1e6 * seconds) / dev.length,
      converged: 100 * meanBy(mixtures, ({ converged }) => Number(converged)),
    });
  }
  return rows;
}

/** Compares the latent trees of the development set with its reference trees and fixed trees. */
export async function measureShapes(
  { run, parser }: { run: Run; parser?: ParserSettings },
  context: JobContext,
): Promise<Shape[]> {
  const { dev } = await loadExamplesWithTrees({ task: run.task, parser }, context);
  const latent = await (await loadClassifier(run, context)).trees(dev.map(({ words }) => words));
  return computeShapes(
    latent.map(({ support }) => support),
    dev.map(({ heads }) => heads!),
  );
}

export async function evaluateNaiveBayes({ task }: { task: Task }): Promise<Accuracy> {
  const { train, test } = await loadExamples(task);
  return scoreLabels(test, test.map(trainNaiveBayes(train)));
}

export type DictionaryResult = Ranking & { set: string; shortlistSize: number };

/** Trains one reverse dictionary, and returns a row for each test set. */
export async function trainDictionary(
  { task, trees, seed }: Pick<Run, "task" | "trees" | "seed">,
  { report, signal }: JobContext,
): Promise<JobOutput<DictionaryResult>> {
  const { train, dev, tests, vectors, shortlist } = await loadGlosses(task);
  const model = await trainReverseDictionary(train, {
    ...{ dev, vectors, shortlist, trees, seed, ...task.hyperparameters },
    ...{ epochs: task.epochs, width: task.width, onProgress: report, signal },
  });
  const rows = [];
  for (const [set, definitions] of Object.entries(tests)) {
    const ranks = await model.ranks(definitions);
    rows.push({ set, ...scoreRanks(ranks), shortlistSize: model.shortlist.length });
  }
  // The models are large, and the notebook loads only this one.
  return trees === "latent" && seed === 1 ? { rows, model: model.toBytes() } : rows;
}
