import { assertNumber } from "../../validation/numbers";
import * as option from "../../validation/schema";
import { type Random, seededRandom } from "../../math/random";
import type { Tree } from "../../treebank";
import { resampleBlocked } from "./blocked";
import { Chart } from "./chart";
import { cutUniformly, expandDerivation } from "./derivation";
import { ABSENT } from "./grammar";
import { resampleLocal } from "./local";
import { PRIOR_SCHEMA, type PriorSettings, resolveDiscount } from "./priors";
import { type ChainSampler, createChain, runSweep, type SweepMeasures } from "./sampler";
import type { Chain } from "./seating";
import { decodeFragment, type EncodedTrees, encodeTrees } from "./symbols";
import { assertTrees } from "./treebank";

/** "uncorrected" is "blocked" without the Metropolis–Hastings correction, and so is biased. */
export type TsgSampler = "blocked" | "local" | "uncorrected";

export const SEGMENTATION_SCHEMA = {
  /** Default "blocked". */
  sampler: option.oneOf<TsgSampler>(["blocked", "local", "uncorrected"]).default("blocked"),
  /** "minimal", the default, initially cuts every node. "maximal" makes each tree one fragment. */
  start: option.oneOf(["minimal", "maximal"]).default("minimal"),
  ...PRIOR_SCHEMA,
};

type SegmentationSettings = option.Settings<typeof SEGMENTATION_SCHEMA> & PriorSettings;

/** Fills in the sampler's defaults, and drops any other options. */
export function resolveSegmentationSettings(
  options: option.Options<typeof SEGMENTATION_SCHEMA>,
): SegmentationSettings {
  return resolveDiscount(option.resolveOptions(SEGMENTATION_SCHEMA, options));
}

/** The initializer and the sampler of a chain over the cuts of observed trees. */
export function createSegmenter(
  corpus: EncodedTrees,
  settings: SegmentationSettings,
): ChainSampler & { initialize(random: Random): Chain } {
  const { sampler, start } = settings;
  const chart = new Chart();
  return {
    settings,
    initialize(random) {
      const trees = corpus.trees.map((tree) => cutUniformly(tree, start === "minimal"));
      return createChain(corpus, trees, settings, random);
    },
    resample(chain, sentence, random) {
      if (sampler === "local") {
        resampleLocal(chain, sentence, random);
        return true;
      }
      chart.forest.setTree(corpus.rules, corpus.trees[sentence]);
      return resampleBlocked(chain, sentence, chart, random, sampler === "blocked");
    },
  };
}

const TSG_CHAIN_SCHEMA = {
  ...SEGMENTATION_SCHEMA,
  /** P_C of a rule, given its children's labels or its word. Default: its relative frequency. */
  base: option.callback<(parent: string, children: string[]) => number>(),
  seed: option.number().default(1),
};

export type TsgChainOptions = option.Options<typeof TSG_CHAIN_SCHEMA>;

export interface TsgChain {
  sweep(): SweepMeasures;
  /** For each tree, whether it is cut at each node below the root, in preorder. */
  cuts(): boolean[][];
  /** For each tree, its fragments in preorder. A substitution site has no children. */
  derivations(): Tree[][];
}

/**
 * The sampler that `trainTsg` runs, one sweep per call, on binary trees with no preprocessing.
 *
 * @example
 * const chain = tsgChain(parseBrackets("(X (X a) (X a))"), { hyperparameters: "fixed" });
 * chain.sweep();
 * chain.cuts(); // such as [[true, false]]
 */
export function tsgChain(trees: readonly Tree[], options: TsgChainOptions = {}): TsgChain {
  const { base, seed } = option.parseOptions("tsgChain", TSG_CHAIN_SCHEMA, options);
  assertTrees(trees);
  if (trees.length === 0) throw new RangeError("tsgChain needs at least one tree.");
  const corpus = encodeTrees(trees);
  const { labels, words, rules, probability } = corpus;
  words.forEach((word, rule) => {
    const categories = [rules.left[rule], rules.right[rule]].filter((c) => c !== ABSENT);
    const children = word === null ? categories.map((c) => labels[c]) : [word];
    const parent = labels[rules.parent[rule]];
    const p = base ? base(parent, children) : probability[rule];
    const name = `The base of ${parent} → ${children.join(" ")}`;
    assertNumber(name, p, p >= 1e-30 && p <= 1, "from 1e-30 to 1");
    probability[rule] = p;
  });
  const segmenter = createSegmenter(corpus, resolveSegmentationSettings(options));
  const random = seededRandom(seed);
  const chain = segmenter.initialize(random);
  const { grammar, derivations } = chain;
  return {
    sweep: () => runSweep(chain, segmenter, random),
    cuts: () =>
      derivations.map((derivation) => expandDerivation(grammar, derivation).cuts.slice(1)),
    derivations: () => derivations.map((ids) => ids.map((e) => decodeFragment(grammar, corpus, e))),
  };
}
