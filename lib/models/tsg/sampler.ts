// The sweeps of a Markov chain, and the average of its samples. Both trainers use them.
import chunk from "lodash/chunk";
import sum from "lodash/sum";
import type { Random } from "../../math/random";
import { type Epoch, train, type TrainingOptions } from "../../training/loop";
import * as option from "../../validation/schema";
import { addGrammar, createZeroGrammar } from "./average";
import { type CutTree, internDerivation } from "./derivation";
import type { Grammar, Hyperparameters } from "./grammar";
import { createEmptyGrammar, refreshBase, sortByHeight } from "./grammar";
import { computeBaseCounts, computeLogJoint, resampleHyperparameters } from "./hyperparameters";
import { sampleOpening } from "./predictive";
import type { PriorSettings } from "./priors";
import { type Chain, addCustomer } from "./seating";

export const CHAIN_SCHEMA = {
  /** Passes of the sampler over the corpus. Default 200, or 100 for `trainTsgDmv`. */
  sweeps: option.integer({ min: 0 }).default(200),
  /** The number of samples to average, evenly spaced over the last 2/3 of `sweeps`. Default 20. */
  average: option.integer({ min: 1 }).default(20),
};

/** The metrics of one sweep. */
export type SweepMeasures = {
  /** The log joint probability of all the derivations, given the hyperparameters. */
  logLikelihood: number;
  /** The Metropolis–Hastings acceptance rate. It is 1 for the Gibbs sampler. */
  acceptance: number;
  /** The number of distinct fragments in use. */
  fragments: number;
};

export function createChain(
  base: Pick<Grammar, "rules" | "probability">,
  trees: readonly CutTree[],
  initial: Hyperparameters,
  random: Random,
): Chain {
  const grammar = createEmptyGrammar(base.rules, base.probability, initial);
  const derivations = trees.map((tree) => internDerivation(grammar, tree));
  const chain = { grammar, seating: [], derivations };
  for (const e of derivations.flat())
    addCustomer(chain, e, sampleOpening(grammar, e, random), random);
  return chain;
}

/** The transition kernel of one model's chain. */
export interface ChainSampler {
  settings: PriorSettings;
  /** Resamples one sentence, and returns whether the proposal was accepted. */
  resample(chain: Chain, sentence: number, random: Random): boolean;
  /** Resamples P_C, if it is not fixed, from the number of times that P₀ generated each rule. */
  sampleRules?(counts: Float64Array, random: Random): Float64Array;
}

const BATCH_SIZE = 64;

/** Resamples the sentences in random order. Yields the number accepted in each batch. */
function* runBatches(chain: Chain, sampler: ChainSampler, random: Random): Generator<number> {
  for (const batch of chunk(random.shuffled([...chain.derivations.keys()]), BATCH_SIZE)) {
    yield batch.filter((sentence) => sampler.resample(chain, sentence, random)).length;
  }
}

/** Resamples the hyperparameters and P_C, and computes the sweep's metrics. */
function endSweep(
  chain: Chain,
  sampler: ChainSampler,
  random: Random,
  acceptedCount: number,
): SweepMeasures {
  const { grammar, derivations } = chain;
  const { settings, sampleRules } = sampler;
  const order = sortByHeight(grammar);
  const counts = computeBaseCounts(grammar, order);
  if (settings.hyperparameters === "sampled") {
    resampleHyperparameters(chain, counts, settings.prior, random);
  }
  if (sampleRules) grammar.probability = sampleRules(counts.rules, random);
  refreshBase(grammar, order);
  return {
    logLikelihood: computeLogJoint(chain, settings.prior, order),
    acceptance: acceptedCount / derivations.length,
    fragments: order.filter((e) => grammar.fragments.count[e] > 0).length,
  };
}

export function runSweep(chain: Chain, sampler: ChainSampler, random: Random): SweepMeasures {
  return endSweep(chain, sampler, random, sum([...runBatches(chain, sampler, random)]));
}

export interface TrainedChain {
  /** The grammar after the last sweep. */
  last: Grammar;
  /** The average of the sampled grammars. */
  mean: Grammar;
  history: Epoch<SweepMeasures>[];
}

/** Runs a chain in the training loop, with one sweep per epoch. */
export function trainChain(
  model: { kind: string; inputs(): unknown },
  initialize: (random: Random) => Chain | Promise<Chain>,
  sampler: ChainSampler,
  options: option.Settings<typeof CHAIN_SCHEMA> & TrainingOptions<SweepMeasures>,
): Promise<TrainedChain> {
  const { sweeps, average } = options;
  const span = Math.max(1, Math.floor((2 * sweeps) / 3));
  const sampleCount = Math.min(average, span);
  const interval = Math.floor(span / sampleCount);
  function updateMean(mean: Grammar, { grammar }: Chain, epoch: number): void {
    const intervalsLeft = (sweeps - epoch) / interval;
    if (Number.isInteger(intervalsLeft) && intervalsLeft < sampleCount)
      addGrammar(mean, grammar, sampleCount);
  }
  return train<{ chain: Chain; mean: Grammar }, TrainedChain, SweepMeasures>(
    {
      ...model,
      epochs: sweeps,
      async start(random) {
        const chain = await initialize(random);
        const mean = createZeroGrammar(chain.grammar);
        updateMean(mean, chain, 0);
        return { chain, mean };
      },
      async epoch({ chain, mean }, { epoch, random, pause }) {
        let acceptedCount = 0;
        for (const count of runBatches(chain, sampler, random)) {
          acceptedCount += count;
          await pause();
        }
        const metrics = endSweep(chain, sampler, random, acceptedCount);
        updateMean(mean, chain, epoch);
        return metrics;
      },
      finish: ({ chain, mean }, history) => ({ last: chain.grammar, mean, history }),
    },
    options,
  );
}
