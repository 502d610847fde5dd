import { arcScores, type ArcTable } from "../../inference";
import { tensorFlow } from "../../neural/backend/tensorflow";
import { withWeights } from "../../neural/weights";
import { type ModelFile, SavedModel } from "../../training/model-file";
import * as option from "../../validation/schema";
import { checkInputs, generateBatches, type TreeLstmInput } from "./inputs";
import { type BatchOutputs, computeOutputs, type NetworkConfig } from "./network";
import { type Architecture, MAX_TREES_OPTION } from "./settings";
import type { ModelData } from "./train";

/** An array of words, or an object that can also hold a tree or a second sentence. */
export type Text = readonly string[] | TreeLstmInput;

export const PREDICTION_SCHEMA = {
  /** The divisor of the arc scores. Default 1. */
  temperature: option
    .number((value) => value >= 1e-6 && value < Infinity, "1e-6 or more")
    .default(1),
  /** The maximum number of SparseMAP iterations. Default: the value in training. */
  maxTrees: MAX_TREES_OPTION,
};

export type PredictionOptions = option.Options<typeof PREDICTION_SCHEMA>;

/** The trees over which the network composed one sentence. */
export interface Composition {
  /** In descending order of weight. Unless trees are latent, there is one. */
  support: { heads: number[]; weight: number }[];
  /** SparseMAP's duality gap, which may be positive if `maxTrees` was reached. */
  gap: number;
  converged: boolean;
  /** The arc scores, if the network has an arc scorer. */
  arcs?: ArcTable;
}

function getCompositions({ encoding: { trees, scores, solutions } }: BatchOutputs): Composition[] {
  const values = scores?.dataSync();
  let offset = 0;
  return trees.map(([firstTree], i) => {
    const size = firstTree.length;
    const arcs = values && arcScores(size - 1, (head, dep) => values[offset + head * size + dep]);
    offset += size ** 2;
    const fixedTree = { support: [{ heads: [...firstTree], weight: 1 }], gap: 0, converged: true };
    const { support, gap, converged } = solutions?.[i] ?? fixedTree;
    return {
      support: support.map(({ heads, weight }) => ({ heads, weight })),
      gap,
      converged,
      ...(arcs && { arcs }),
    };
  });
}

/** The base class of the classifier and the reverse dictionary. */
export abstract class TreeModel<Data extends ModelData> extends SavedModel {
  abstract readonly kind: string;

  constructor(readonly data: Data) {
    super();
  }

  get history(): ModelData["history"] {
    return this.data.history;
  }

  get architecture(): Architecture {
    return this.data.network.architecture;
  }

  /** The trees of single sentences, even for a model of pairs, whose sentences share one encoder. */
  trees(sentences: readonly Text[], options: PredictionOptions = {}): Promise<Composition[]> {
    return this.predict(sentences, options, getCompositions, {
      ...this.data.network,
      pairs: false,
    });
  }

  protected toFile(): ModelFile {
    return { kind: this.kind, data: this.data };
  }

  protected async predict<Result>(
    texts: readonly Text[],
    options: PredictionOptions,
    getResults: (outputs: BatchOutputs) => Result[],
    config: NetworkConfig = this.data.network,
  ): Promise<Result[]> {
    const settings = option.parseOptions("Prediction", PREDICTION_SCHEMA, options);
    const { temperature, maxTrees = config.architecture.maxTrees } = settings;
    const { trees } = config.architecture;
    if (!Array.isArray(texts)) throw new TypeError("Expected an array of word arrays.");
    const inputs = texts.map((text) =>
      Array.isArray(text) ? { words: text } : (text as TreeLstmInput),
    );
    checkInputs(inputs, "sentence", trees, config.pairs);
    await tensorFlow();
    return [...generateBatches(inputs, trees)].flatMap((batch) =>
      withWeights(this.data.parameters, (weights) =>
        getResults(computeOutputs(weights, config, batch, { temperature, maxTrees })),
      ),
    );
  }
}
