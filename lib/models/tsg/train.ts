import { TRAINING_SCHEMA, type TrainingOptions } from "../../training/loop";
import type { Tree } from "../../treebank";
import * as option from "../../validation/schema";
import { Tsg } from "./model";
import { CHAIN_SCHEMA, type SweepMeasures, trainChain } from "./sampler";
import { createSegmenter, resolveSegmentationSettings, SEGMENTATION_SCHEMA } from "./segmentation";
import { prepareTrees, TREEBANK_SCHEMA } from "./treebank";

const TSG_SCHEMA = { ...CHAIN_SCHEMA, ...TREEBANK_SCHEMA, ...SEGMENTATION_SCHEMA };

export interface TsgOptions
  extends option.Options<typeof TSG_SCHEMA>, TrainingOptions<SweepMeasures> {}

/**
 * Learns a tree substitution grammar from raw treebank trees (Cohn and Blunsom 2010).
 *
 * @example
 * const tsg = await trainTsg(treebank.train);
 * const [tree] = await tsg.parse([["George", "hates", "broccoli", "."]]);
 */
export async function trainTsg(trees: readonly Tree[], options: TsgOptions = {}): Promise<Tsg> {
  const parsed = option.parseOptions("trainTsg", { ...TSG_SCHEMA, ...TRAINING_SCHEMA }, options);
  const { sweeps, average } = parsed;
  const settings = resolveSegmentationSettings(parsed);
  const corpus = prepareTrees(trees, option.pickSettings(TREEBANK_SCHEMA, parsed));
  const { labels, words, counts: ruleCounts, wordCounts } = corpus;
  const segmenter = createSegmenter(corpus, settings);
  const model = { kind: "tsg", inputs: () => ({ corpus, settings, sweeps, average }) };
  const result = await trainChain(model, segmenter.initialize, segmenter, {
    ...options,
    sweeps,
    average,
  });
  return new Tsg({ symbols: { labels, words }, ruleCounts, wordCounts, ...result });
}
