// Adapts the network and a task's loss to the minibatch loop.
import type { Tensor1D } from "@tensorflow/tfjs";
import clamp from "lodash/clamp";
import sum from "lodash/sum";
import { tensorFlow, tf } from "../../neural/backend/tensorflow";
import { createNetworkTrainer, type Network } from "../../neural/fit";
import { gradientsOf } from "../../neural/gradients";
import type { ParameterSet } from "../../neural/parameters";
import { withWeights } from "../../neural/weights";
import { type Epoch, train, type TrainingOptions } from "../../training/loop";
import * as option from "../../validation/schema";
import { createEmbeddingTable } from "./embeddings";
import type { Encoding } from "./encoder";
import { generateBatches, getTokenLists, type TreeLstmInput } from "./inputs";
import { type BatchOutputs, computeOutputs, createParameters, type NetworkConfig } from "./network";
import { ARCHITECTURE_SCHEMA, type NETWORK_SCHEMA, type TreeLstmMeasures } from "./settings";

/** The contents of a model file, so its field names are fixed. */
export interface ModelData {
  readonly network: NetworkConfig;
  readonly parameters: ParameterSet;
  readonly history: Epoch<TreeLstmMeasures>[];
}

export interface Task<Example, Target> {
  kind: string;
  outputSize: number;
  /** Whatever else determines the losses, as plain data. A checkpoint must match it. */
  checkpointInputs: unknown;
  getTarget(example: Example): Target;
  /** One loss for each input. */
  computeLosses(outputs: BatchOutputs, targets: Target[]): Tensor1D;
  /** If defined, the history has `devAccuracy`, which selects the best epoch before `devLoss`. */
  countCorrect?(outputs: BatchOutputs, targets: Target[]): number;
}

type Settings = option.Settings<typeof NETWORK_SCHEMA> & { dropout: number; wordDropout: number };

const MAX_GRADIENT_NORM = 5;
/** The default number of epochs aims at this many updates. */
const MIN_UPDATE_COUNT = 400;

function addEncodingCounts(totals: Record<string, number>, encoding: Encoding): void {
  totals.sentences = (totals.sentences ?? 0) + encoding.trees.length;
  totals.trees = (totals.trees ?? 0) + sum(encoding.trees.map((support) => support.length));
  totals.words = (totals.words ?? 0) + sum(encoding.trees.map(([heads]) => heads.length - 1));
  totals.subtrees = (totals.subtrees ?? 0) + encoding.subtreeCount;
}

export async function trainTask<Example extends TreeLstmInput, Target>(
  task: Task<Example, Target>,
  examples: readonly Example[],
  dev: readonly Example[],
  settings: Settings,
  options: TrainingOptions<TreeLstmMeasures>,
): Promise<ModelData> {
  const { trees, maxTrees, batchSize, learningRate, dropout, wordDropout } = settings;
  const config: NetworkConfig = {
    architecture: option.pickSettings(ARCHITECTURE_SCHEMA, settings),
    vocabulary: createEmbeddingTable(examples.flatMap(getTokenLists), settings),
    pairs: Boolean(examples[0].second),
    outputs: task.outputSize,
  };
  const forwardOptions = { maxTrees, temperature: 1 };

  // A checkpoint hashes the examples, so they are copied without fields that may not be plain data.
  type Instance = TreeLstmInput & { target: Target };
  function toInstance(example: Example): Instance {
    const { words, heads, second, secondHeads } = example;
    return { words, heads, second, secondHeads, target: task.getTarget(example) };
  }
  const getTargets = (batch: readonly Instance[]): Target[] => batch.map(({ target }) => target);

  const network: Network<Instance> = {
    kind: task.kind,
    inputs: () => [task.checkpointInputs, config, dropout, wordDropout],
    initialize: (random) => createParameters(config, random),
    createBatches: (all, random) => generateBatches(random.shuffled(all), trees, batchSize),
    computeGradients(parameters, batch, { random, totals }) {
      const training = { dropout, wordDropout, random };
      const { loss, gradients } = gradientsOf(parameters, (weights) => {
        const outputs = computeOutputs(weights, config, batch, { ...forwardOptions, training });
        addEncodingCounts(totals, outputs.encoding);
        // Gradient clipping applies to the mean loss, while the history needs the sum.
        return tf.div(tf.sum(task.computeLosses(outputs, getTargets(batch))), batchSize);
      });
      return { loss: loss * batchSize, gradients };
    },
    summarize: (totals) => ({
      support: totals.trees / totals.sentences,
      subtrees: totals.subtrees / totals.words,
    }),
    async evaluate(parameters, instances, { pause }) {
      let [totalLoss, correctCount] = [0, 0];
      for (const batch of generateBatches(instances, trees)) {
        withWeights(parameters, (weights) => {
          const outputs = computeOutputs(weights, config, batch, forwardOptions);
          totalLoss += tf.sum(task.computeLosses(outputs, getTargets(batch))).dataSync()[0];
          correctCount += task.countCorrect?.(outputs, getTargets(batch)) ?? 0;
        });
        await pause();
      }
      const devLoss = totalLoss / dev.length;
      return { devLoss, ...(task.countCorrect && { devAccuracy: correctCount / dev.length }) };
    },
  };

  const updatesPerEpoch = Math.ceil(examples.length / batchSize);
  const {
    epochs = clamp(Math.ceil(MIN_UPDATE_COUNT / updatesPerEpoch), 8, 100),
    patience = settings.epochs === undefined ? Math.ceil(epochs / 2) : Infinity,
  } = settings;
  const fitOptions = { epochs, patience, batchSize, learningRate, clip: MAX_GRADIENT_NORM };
  const [trainSet, devSet] = [examples.map(toInstance), dev.map(toInstance)];
  const trainer = createNetworkTrainer(network, trainSet, devSet, fitOptions);
  await tensorFlow();
  const { parameters, history } = await train(trainer, options as TrainingOptions);
  return { network: config, parameters, history: history as ModelData["history"] };
}
