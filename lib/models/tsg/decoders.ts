import type { Random } from "../../math/random";
import type { Chart, DerivationSample } from "./chart";
import { internDerivation, releaseDerivation } from "./derivation";
import type { Grammar } from "./grammar";
import { sampleAcceptance, scoreProposal, scoreTarget } from "./predictive";

/**
 * "mpd" and "mpt" return the most frequent derivation and tree of a sample, and "mer" the tree whose
 * anchored rules are most frequent in it. "max-rule" does not sample: it returns the tree with the
 * greatest product of exact rule posteriors under Q (Petrov and Klein 2007).
 */
export type TsgDecoder = "max-rule" | "mer" | "mpt" | "mpd";

export const DEFAULT_SAMPLE_COUNT = 1000;

/** Samples from the chart. With `target`, applies the Metropolis–Hastings correction for it. */
export function sampleDerivations(
  chart: Chart,
  count: number,
  random: Random,
  target?: Grammar,
): DerivationSample[] {
  const samples: DerivationSample[] = [];
  const opened: number[] = [];
  let logCurrent = -Infinity;
  while (samples.length < count) {
    const sample = chart.sample(random);
    if (target) {
      const derivation = internDerivation(target, sample);
      const logWeight =
        scoreTarget(target, derivation, random, opened) - scoreProposal(target, derivation);
      releaseDerivation(target, derivation);
      if (!sampleAcceptance(logWeight - logCurrent, random)) {
        samples.push(samples[samples.length - 1]);
        continue;
      }
      logCurrent = logWeight;
    }
    const { rules, cuts, edges, size } = sample;
    samples.push({
      rules: rules.slice(0, size),
      cuts: cuts.slice(0, size),
      edges: edges.slice(0, size),
      size,
    });
  }
  return samples;
}

/** Ties go to the sample that reached the maximum count first. */
export function findMostFrequent(
  samples: readonly DerivationSample[],
  getKey: (sample: DerivationSample) => string,
): DerivationSample {
  const counts = new Map<string, number>();
  let [best, maxCount] = [samples[0], 0];
  for (const sample of samples) {
    const key = getKey(sample);
    const count = (counts.get(key) ?? 0) + 1;
    counts.set(key, count);
    if (count > maxCount) [best, maxCount] = [sample, count];
  }
  return best;
}

export const getDerivationKey = ({ edges, cuts }: DerivationSample): string =>
  edges.map((edge, node) => 2 * edge + Number(cuts[node])).join();

/** Returns the edges of one tree, in preorder. */
type DecodeFunction = (chart: Chart, sample: () => DerivationSample[]) => number[];

export const DECODERS: Record<TsgDecoder, DecodeFunction> = {
  "max-rule": (chart) => chart.forest.findBestTree(chart.computePosteriors().map(Math.log)),
  mer({ forest }, sample) {
    const frequency = new Float64Array(forest.edgeCount);
    for (const { edges } of sample()) for (const edge of edges) frequency[edge]++;
    return forest.findBestTree(frequency);
  },
  mpt: (_, sample) => findMostFrequent(sample(), ({ edges }) => edges.join()).edges,
  mpd: (_, sample) => findMostFrequent(sample(), getDerivationKey).edges,
};
