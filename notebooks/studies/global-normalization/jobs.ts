// The jobs of the global-normalization notebook.
import { seededRandom } from "treelab";
import { crfLoss, hingeLoss, loadModel, paperParserFeatures } from "treelab/models";
import { trainCompressor, trainTagger, trainTransitionParser } from "treelab/models";
import type { Compression, Compressor, Tagger } from "treelab/models";
import type { TransitionParser, TransitionParserOptions } from "treelab/models";
import { backendName, fitNetwork, type ParameterSet, tensorFlow } from "treelab/neural";
import type { JobContext } from "treelab/study";
import { CONLL_2009, getLanguageName } from "../shared/languages";
import { countWords, detectTagColumn, type Source, type Splits, takeWords } from "../shared/splits";
import * as baselines from "./baselines";
import { getBudget, loadTaskData, type Task } from "./data";
import { computeMetrics, evaluatePredictor, type Metrics, type Predict } from "./metrics";

type Model = TransitionParser | Tagger | Compressor;

/** The settings of the first stage, whose model all runs with these settings share. */
type FirstStage = { task: Task; data: Source; seed: number; lookahead: number };

export type Run = FirstStage & {
  /** The kind of second stage, or the task's baseline, which has a single stage. */
  training: "Local" | "Global" | "Baseline";
  learningRate: number;
  loss: "CRF" | "Hinge";
  update: "early" | "max-violation" | "restart";
  /** The number of layers trained globally: 1 is the output layer, and 4 includes the embeddings. */
  layers: number;
};

/** After each epoch: the development score in percent, and the cumulative CPU time. */
type Curves = { curve: number[]; seconds: number[] };

export interface Result extends Metrics, Curves {
  language: string;
  /** The training and the decoder, such as "Local, beam". */
  system: string;
  /** With beam search, if the model supports it. */
  devScore: number;
  /** For each global epoch, the percentage of gold transitions before gold left the beam. */
  survived: number[];
  wordsPerSecond: number;
}

const FIRST_STAGE_LEARNING_RATES = { Tagging: 0.012, Parsing: 0.012, Compression: 0.004 };
const TIMING_ROUND_COUNTS = { Tagging: 1, Parsing: 1, Compression: 2 };
const BASELINE_BATCH_WORDS = 250;
const BASELINES = {
  Tagging: { system: "Linear CRF", createBaseline: baselines.createLinearCrf },
  Parsing: { system: "BiLSTM, greedy", createBaseline: baselines.createLstmParser },
  Compression: { system: "LSTM", createBaseline: baselines.createLstmCompressor },
};

/** The three trainers take the same `options`, except for the type of `start`. */
function trainModel(task: Task, { train, dev }: Splits, options: object): Promise<Model> {
  if (task === "Parsing") return trainTransitionParser(train, { dev, ...options });
  if (task === "Tagging") return trainTagger(train, { dev, ...options });
  return trainCompressor(train as Compression[], { dev: dev as Compression[], ...options });
}

function createDecoder(model: Model, beam: number): Predict {
  if (model.kind === "tagger") return (sentences) => model.tag(sentences, { beam });
  if (model.kind === "compressor") return (sentences) => model.compress(sentences, { beam });
  return (sentences) => model.parse(sentences, { beam });
}

type Epoch = Partial<Record<"devUas" | "devAccuracy" | "devF1" | "survived", number>> & {
  cpuSeconds: number;
};

function getCurves(history: readonly Epoch[]): Curves {
  return {
    curve: history.map((epoch) => 100 * (epoch.devUas ?? epoch.devAccuracy ?? epoch.devF1!)),
    seconds: history.map((epoch) => epoch.cpuSeconds),
  };
}

/** The first stage, which is local. A cell can pass `overrides`. */
export async function pretrainModel(
  { task, data, seed, lookahead }: FirstStage,
  { report, signal }: JobContext,
  overrides: TransitionParserOptions = {},
): Promise<{ rows: Curves[]; model: Uint8Array }> {
  const splits = await loadTaskData(task, data);
  const { hidden, epochs, beam } = getBudget();
  const architecture = {
    Parsing: { features: paperParserFeatures, hidden, lookahead, swap: false },
    Tagging: { hidden: hidden.slice(0, 1), columns: [detectTagColumn(splits.train)] },
    Compression: { hidden: hidden.slice(0, 1) },
  }[task];
  const model = await trainModel(task, splits, {
    ...architecture,
    localEpochs: epochs[task][0],
    globalEpochs: 0,
    learningRate: FIRST_STAGE_LEARNING_RATES[task],
    ...{ beam, seed, onProgress: report, signal },
    ...overrides,
  });
  return { rows: [getCurves(model.history)], model: model.toBytes() };
}

/** Uses the schedule of the library's models: Adam with linear decay, averaging, the best epoch. */
async function trainBaseline(
  { task, data, seed, learningRate }: Run,
  { report, signal }: JobContext,
): Promise<Result> {
  const { train, dev, test } = await loadTaskData(task, data);
  const { system, createBaseline } = BASELINES[task];
  const baseline = createBaseline(await tensorFlow(), train);
  async function evaluate(parameters: ParameterSet): Promise<{ devScore: number }> {
    const predicted = await baselines.createPredictor(baseline, parameters)(dev);
    return { devScore: computeMetrics(task, dev, predicted).score };
  }
  const { parameters, history } = await fitNetwork({ ...baseline, kind: system, evaluate }, train, {
    ...{ dev, learningRate, seed, onProgress: report, signal },
    epochs: getBudget().epochs[task][2],
    batchSize: Math.ceil((BASELINE_BATCH_WORDS * train.length) / countWords(train)),
    learningRateDecay: 0.9,
    averaging: 0.9999,
  });
  const predict = baselines.createPredictor(baseline, parameters);
  const curve = history.map(({ devScore }) => devScore);
  return {
    language: getLanguageName(data.treebank, CONLL_2009),
    system,
    curve,
    seconds: history.map(({ cpuSeconds }) => cpuSeconds),
    survived: [],
    devScore: Math.max(...curve),
    ...(await evaluatePredictor(task, predict, test, TIMING_ROUND_COUNTS[task])),
  };
}

/** Trains a second stage or a baseline, with a row for each decoder. A cell can pass `overrides`. */
export async function trainAndEvaluate(
  run: Run,
  context: JobContext,
  overrides: TransitionParserOptions = {},
): Promise<Result[] | { rows: Result[]; model: Uint8Array }> {
  const { task, data, seed, lookahead, training, learningRate } = run;
  if (training === "Baseline") return [await trainBaseline(run, context)];
  const splits = await loadTaskData(task, data);
  const { beam, epochs } = getBudget();
  const pretrained = await context.need(pretrainModel, { task, data, seed, lookahead });
  const model = await trainModel(task, splits, {
    start: await loadModel(pretrained.model!),
    localEpochs: training === "Local" ? epochs[task][1] : 0,
    globalEpochs: training === "Global" ? epochs[task][1] : 0,
    learningRate,
    globalLearningRate: learningRate,
    loss: run.loss === "CRF" ? crfLoss : hingeLoss,
    update: run.update,
    globalLayers: run.layers,
    ...{ seed, onProgress: context.report, signal: context.signal },
    ...overrides,
  });
  const history: readonly Epoch[] = model.history;
  const [first, second] = [pretrained.rows[0], getCurves(history)];
  const common = {
    language: getLanguageName(data.treebank, CONLL_2009),
    curve: [...first.curve, ...second.curve],
    seconds: [...first.seconds, ...second.seconds.map((time) => time + first.seconds.at(-1)!)],
    survived: training === "Global" ? history.map((epoch) => 100 * epoch.survived!) : [],
    devScore: computeMetrics(task, splits.dev, await createDecoder(model, beam)(splits.dev)).score,
  };
  const rows: Result[] = [];
  for (const width of training === "Local" ? [1, beam] : [beam]) {
    const predict = createDecoder(model, width);
    const metrics = await evaluatePredictor(task, predict, splits.test, TIMING_ROUND_COUNTS[task]);
    rows.push({ ...common, system: `${training}, ${width === 1 ? "greedy" : "beam"}`, ...metrics });
  }
  return { rows, model: model.toBytes() };
}

/** `trainAndEvaluate`, with four times as many epochs in the second stage. */
export function trainLonger(run: Run, context: JobContext): ReturnType<typeof trainAndEvaluate> {
  const option = run.training === "Local" ? "localEpochs" : "globalEpochs";
  return trainAndEvaluate(run, context, { [option]: 4 * getBudget().epochs[run.task][1] });
}

/** The throughput of a three-layer BiLSTM compressor. It is untrained: weights do not affect it. */
export async function timeLstm(run: { data: Source; units: number }) {
  const { data, units } = run;
  const { test } = await loadTaskData("Compression", data);
  const lstm = baselines.createLstmCompressor(await tensorFlow(), test, { units, layers: 3 });
  const predict = baselines.createPredictor(lstm, lstm.initialize(seededRandom(1)));
  const sentences = takeWords(test, 1e6 / units);
  const metrics = await evaluatePredictor("Compression", predict, sentences, units > 256 ? 1 : 2);
  return { wordsPerSecond: metrics.wordsPerSecond };
}

export type DefaultParserResult = Metrics &
  Record<"training" | "backend", string> &
  Record<"epochs" | "beam" | "wordsPerSecond" | "trainSeconds", number>;

/** The library's default parser, with a row for each beam width. `localEpochs` makes it local. */
export async function trainDefaultParser(
  { data, localEpochs }: { data: Source; localEpochs?: number },
  { report, signal }: JobContext,
): Promise<{ rows: DefaultParserResult[]; model: Uint8Array }> {
  const { train, dev, test } = await loadTaskData("Parsing", data);
  const epochs = localEpochs === undefined ? {} : { localEpochs, globalEpochs: 0 };
  const parser = await trainTransitionParser(train, { dev, ...epochs, onProgress: report, signal });
  const common = {
    training: parser.normalization === "local" ? "Local" : "Global",
    epochs: parser.history.length,
    trainSeconds: parser.history.at(-1)!.cpuSeconds,
    backend: await backendName(),
  };
  const rows: DefaultParserResult[] = [];
  for (const beam of getBudget().beamWidths) {
    const predict = createDecoder(parser, beam);
    const metrics = await evaluatePredictor("Parsing", predict, test, beam <= 5 ? 3 : 1);
    rows.push({ beam, ...common, ...metrics });
  }
  return { rows, model: parser.toBytes() };
}

/** The library's tagger with only its local stage, for the notebook's `text` parameter. */
export async function trainDefaultTagger(
  { data }: { data: Source },
  { report, signal }: JobContext,
): Promise<{ rows: { score: number }[]; model: Uint8Array }> {
  const { train, dev, test } = await loadTaskData("Tagging", data);
  const options = { dev, globalEpochs: 0, beam: 1, onProgress: report, signal };
  const tagger = await trainTagger(train, options);
  const { score } = computeMetrics("Tagging", test, await tagger.tag(test));
  return { rows: [{ score }], model: tagger.toBytes() };
}
