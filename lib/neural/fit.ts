// The minibatch loop: gradients, Adam, averaged weights, development metrics and early stopping.
import type { Tensor } from "@tensorflow/tfjs";
import chunk from "lodash/chunk";
import sum from "lodash/sum";
import { type Random, seededRandom } from "../math/random";
import {
  type BestEpoch,
  type DevMetrics,
  selectBestEpoch,
  shouldStopEarly,
} from "../training/early-stopping";
import {
  type Epoch,
  type EpochContext,
  train,
  type Trainer,
  TRAINING_SCHEMA,
  type TrainingOptions,
} from "../training/loop";
import * as option from "../validation/schema";
import { tensorFlow } from "./backend/tensorflow";
import { type Gradients, gradientsOf } from "./gradients";
import { applyGradients, averagedParameters, createOptimizer, type Optimizer } from "./optimizer";
import type { ParameterSet } from "./parameters";
import { type Weights, withWeights } from "./weights";

export interface BatchContext {
  /** For dropout. It is undefined when the loss is computed on development data. */
  random?: Random;
  /** Starts empty in each epoch. Add to it whatever `summarize` needs. */
  totals: Record<string, number>;
}

interface NetworkBase<Example> {
  /** Names the model in errors and checkpoints. */
  kind: string;
  initialize(random: Random): ParameterSet;
  /** The development metrics. Higher is better for all but `devLoss`. Default: `devLoss` alone. */
  evaluate?(
    parameters: ParameterSet,
    dev: readonly Example[],
    context: EpochContext,
  ): DevMetrics | Promise<DevMetrics>;
  /** The size of an example in the unit of the reported loss, such as words. Default 1. */
  getSize?(example: Example): number;
  /** One epoch's batches. Default: `examples` shuffled, in chunks of `batchSize`. */
  createBatches?(examples: readonly Example[], random: Random): Iterable<readonly Example[]>;
  /** Further training metrics for the history. */
  summarize?(totals: BatchContext["totals"]): Record<string, number>;
  /** Whatever else determines the result, as plain data. A checkpoint must match it. */
  inputs?(): unknown;
}

/** A network has a `loss` that TensorFlow.js differentiates, or computes its own gradients. */
export type Network<Example> = NetworkBase<Example> &
  (
    | {
        /** The loss, summed over `batch`. */
        loss(weights: Weights, batch: readonly Example[], context: BatchContext): Tensor;
      }
    | {
        computeGradients(
          parameters: ParameterSet,
          batch: readonly Example[],
          context: Required<BatchContext>,
        ): { loss: number; gradients: Gradients };
      }
  );

const FIT_SCHEMA = {
  /** The maximum number of epochs. Default 10. */
  epochs: option.integer({ min: 0 }).default(10),
  /** Early stopping: the number of epochs without an improvement on `dev`. Default unlimited. */
  patience: option.integer({ min: 1, max: Infinity }).default(Infinity),
  /** Examples in a batch. Default 32. */
  batchSize: option.integer({ min: 1 }).default(32),
  /** The initial Adam learning rate. Default 0.005. */
  learningRate: option.positive().default(0.005),
  /** The fraction of `learningRate` that linear decay removes over `epochs`. Default 0. */
  learningRateDecay: option.number((value) => value >= 0 && value <= 1, "from 0 to 1").default(0),
  /** Gradient clipping: the maximum global L2 norm. Default none. */
  clip: option.positive(),
  /** Decoupled weight decay. Default 0. */
  weightDecay: option.nonNegative().default(0),
  /** The maximum decay of the weight average that is evaluated and returned. Default 0.995. */
  averaging: option.rate().default(0.995),
};

export interface FitOptions<Example> extends option.Options<typeof FIT_SCHEMA>, TrainingOptions {
  /** Evaluated after each epoch. The best epoch's parameters are returned. */
  dev?: readonly Example[];
}

export interface FittedNetwork {
  parameters: ParameterSet;
  history: Epoch[];
}

export interface NetworkState {
  parameters: ParameterSet;
  optimizer: Optimizer;
  best?: BestEpoch<ParameterSet>;
}

/** The parameters of the best epoch or, without development data, the current weight average. */
export function getBestParameters({ best, parameters, optimizer }: NetworkState): ParameterSet {
  return best?.parameters ?? averagedParameters(parameters, optimizer);
}

/** The trainer that `fitNetwork` runs. A model with several stages chains one for each. */
export function createNetworkTrainer<Example>(
  network: Network<Example>,
  examples: readonly Example[],
  dev: readonly Example[],
  options: option.Options<typeof FIT_SCHEMA>,
): Trainer<NetworkState, FittedNetwork> {
  const { epochs, patience, ...settings } = option.parseOptions(network.kind, FIT_SCHEMA, options);
  const { batchSize, learningRate, learningRateDecay, clip, weightDecay, averaging } = settings;
  const computeSize = (batch: readonly Example[]): number =>
    sum(batch.map((example) => network.getSize?.(example) ?? 1));
  const trainingSize = computeSize(examples);

  async function trainEpoch(
    { parameters, optimizer }: NetworkState,
    { epoch, random, pause }: EpochContext,
  ): Promise<Record<string, number>> {
    const context = { random, totals: {} };
    const batches =
      network.createBatches?.(examples, random) ?? chunk(random.shuffled(examples), batchSize);
    let [totalLoss, trainedSize] = [0, 0];
    for (const batch of batches) {
      const { loss, gradients } =
        "loss" in network
          ? gradientsOf(parameters, (weights) => network.loss(weights, batch, context))
          : network.computeGradients(parameters, batch, context);
      const decay = (learningRateDecay * (epoch - 1 + trainedSize / trainingSize)) / epochs;
      const step = { learningRate: learningRate * (1 - decay), clip, weightDecay };
      applyGradients(parameters, optimizer, gradients, step);
      totalLoss += loss;
      trainedSize += computeSize(batch);
      await pause();
    }
    return { loss: totalLoss / trainingSize, ...network.summarize?.(context.totals) };
  }

  async function evaluate(parameters: ParameterSet, context: EpochContext): Promise<DevMetrics> {
    if (network.evaluate) return network.evaluate(parameters, dev, context);
    if (!("loss" in network)) throw new TypeError("With dev, a network needs loss or evaluate.");
    let totalLoss = 0;
    for (const batch of chunk(dev, batchSize)) {
      totalLoss += withWeights(
        parameters,
        (weights) => network.loss(weights, batch, { totals: {} }).dataSync()[0],
      );
      await context.pause();
    }
    return { devLoss: totalLoss / computeSize(dev) };
  }

  return {
    kind: network.kind,
    epochs,
    inputs: () => [
      examples,
      dev,
      settings,
      // Without decay, more epochs continue the same run.
      learningRateDecay && epochs,
      network.initialize(seededRandom(1)),
      String("loss" in network ? network.loss : network.computeGradients),
      network.inputs?.(),
    ],
    start: (random) => ({
      parameters: network.initialize(random),
      optimizer: createOptimizer({ averaging }),
    }),
    async epoch(state, context) {
      const metrics = await trainEpoch(state, context);
      if (dev.length === 0) return metrics;
      const parameters = averagedParameters(state.parameters, state.optimizer);
      const devMetrics = await evaluate(parameters, context);
      state.best = selectBestEpoch(state.best, context.epoch, devMetrics, parameters);
      return { ...metrics, ...devMetrics };
    },
    converged: ({ best }, history) => shouldStopEarly(best, history.length, patience),
    finish: (state, history) => ({ parameters: getBestParameters(state), history }),
  };
}

/** Trains `network` by minibatch Adam, with checkpoints, weight averaging and early stopping. */
export async function fitNetwork<Example>(
  network: Network<Example>,
  examples: readonly Example[],
  options: FitOptions<Example> = {},
): Promise<FittedNetwork> {
  const schema = {
    ...FIT_SCHEMA,
    ...TRAINING_SCHEMA,
    dev: option.array(option.unchecked<Example>()),
  };
  const { dev = [], ...settings } = option.parseOptions("fitNetwork", schema, options);
  if (examples.length === 0) throw new RangeError("fitNetwork needs at least one example.");
  if (settings.patience < Infinity && dev.length === 0) {
    throw new RangeError("patience needs dev examples to measure an improvement on.");
  }
  await tensorFlow();
  const fitSettings = option.pickSettings(FIT_SCHEMA, settings);
  return train(createNetworkTrainer(network, examples, dev, fitSettings), options);
}
