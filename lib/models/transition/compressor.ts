import { compression } from "../../inference/beam/tagging";
import type { Sentence } from "../../treebank/sentence";
import type { ModelFile } from "../../training/model-file";
import { checkSentences } from "../sentences";
import { defaultCompressorFeatures } from "./features";
import {
  type CustomComponents,
  type DecodingOptions,
  restoreModelData,
  TransitionModel,
} from "./model";
import { checkCompressions, type Compression, compressionScore } from "./metrics";
import { resolveSettings, type TrainerSpec, type TransitionOptions } from "./settings";
import type { Task } from "./task";
import { trainTask } from "./train";

const KIND = "compressor";

type DevMetrics = { devF1: number; devExact: number };

export type CompressorOptions = TransitionOptions<Compression, DevMetrics, Compressor>;

const TRAINER_SPEC: TrainerSpec = {
  functionName: "trainCompressor",
  kind: KIND,
  features: defaultCompressorFeatures,
  vocabulary: 10_000,
  localEpochs: 3,
  globalEpochs: 3,
  dropout: 0.3,
};

const system = compression();

const COMPRESSION_TASK: Task<Compression, DevMetrics> = {
  kind: KIND,
  scheme: null,
  readsTree: true,
  system,
  getOracleActions: ({ keep }) => system.oracle(keep),
  filterInput: (words) => words,
  createOutput: (sentence, { labels }) => ({
    ...sentence,
    keep: labels.slice(1).map((label) => label === "KEEP"),
  }),
  evaluate(gold, predicted) {
    const { f1, exact } = compressionScore(gold, predicted);
    return { devF1: f1, devExact: exact };
  },
};

export class Compressor extends TransitionModel<Compression, DevMetrics> {
  readonly kind = KIND;

  static async restore(file: ModelFile, components?: CustomComponents): Promise<Compressor> {
    return new Compressor(
      COMPRESSION_TASK,
      await restoreModelData<null, DevMetrics>(file, components),
    );
  }

  /** Returns copies of the sentences with `keep`, which is true for each retained word. */
  async compress(
    sentences: readonly Sentence[],
    options: DecodingOptions = {},
  ): Promise<Compression[]> {
    return this.predict("compress", sentences, options);
  }
}

/** Trains a model that compresses a sentence by deleting words. It reads forms, tags and DEPREL. */
export async function trainCompressor(
  examples: readonly Compression[],
  options: CompressorOptions = {},
): Promise<Compressor> {
  checkSentences(examples, "training sentence");
  checkCompressions(examples, "training sentence");
  const settings = resolveSettings(TRAINER_SPEC, examples, options);
  const { dev = [] } = options;
  checkSentences(dev, "development sentence");
  checkCompressions(dev, "development sentence");
  const data = await trainTask(COMPRESSION_TASK, examples, settings, options);
  return new Compressor(COMPRESSION_TASK, data);
}
