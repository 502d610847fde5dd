import { tf } from "../../neural/backend/tensorflow";
import { TRAINING_SCHEMA } from "../../training/loop";
import type { ModelFile } from "../../training/model-file";
import { Vocabulary } from "../../training/vocabulary";
import { quote } from "../../validation/quote";
import * as option from "../../validation/schema";
import { checkInputs, type TreeLstmInput } from "./inputs";
import { type PredictionOptions, type Text, TreeModel } from "./model";
import { type BatchOutputs, computeLabelLosses, computeLabelProbabilities } from "./network";
import { NETWORK_SCHEMA, type NetworkOptions } from "./settings";
import { type ModelData, type Task, trainTask } from "./train";

const KIND = "tree-lstm";
const MAX_LABEL_COUNT = 10_000;

export type Label = string | number | boolean;

export interface TreeLstmExample<LabelType extends Label = Label> extends TreeLstmInput {
  readonly label: LabelType;
}

const CLASSIFIER_SCHEMA = {
  /** "expected", the default, is Σ_h p(h | x) · −log p(y | h, x). "marginal" is −log p(y | x). */
  loss: option.oneOf(["expected", "marginal"]).default("expected"),
};

export interface TreeLstmOptions<LabelType extends Label = Label>
  extends NetworkOptions, option.Options<typeof CLASSIFIER_SCHEMA> {
  /** Evaluated after each epoch. The epoch with the best accuracy is kept. */
  dev?: readonly TreeLstmExample<LabelType>[];
}

function predictLabelIds(outputs: BatchOutputs): number[] {
  return [...tf.argMax(computeLabelProbabilities(outputs), 1).dataSync()];
}

export class TreeLstm<LabelType extends Label = Label> extends TreeModel<
  ModelData & { labels: LabelType[] }
> {
  readonly kind = KIND;

  static restore({ data }: ModelFile): TreeLstm {
    return new TreeLstm(data as TreeLstm["data"]);
  }

  get labels(): LabelType[] {
    return this.data.labels;
  }

  classify(texts: readonly Text[], options: PredictionOptions = {}): Promise<LabelType[]> {
    return this.predict(texts, options, (outputs) =>
      predictLabelIds(outputs).map((id) => this.labels[id]),
    );
  }

  /** p(y | x), in the order of `labels`. */
  probabilities(texts: readonly Text[], options: PredictionOptions = {}): Promise<number[][]> {
    return this.predict(texts, options, (outputs) =>
      computeLabelProbabilities(outputs).arraySync(),
    );
  }
}

function isLabel(value: unknown): boolean {
  return typeof value === "string"
    ? value !== ""
    : typeof value === "boolean" || Number.isFinite(value);
}

/** The training labels. Throws if a label is invalid, or occurs only in `dev`. */
function createLabelVocabulary<LabelType extends Label>(
  examples: readonly TreeLstmExample<LabelType>[],
  dev: typeof examples,
): Vocabulary<LabelType> {
  const invalidIndex = examples.findIndex(({ label }) => !isLabel(label));
  if (invalidIndex >= 0) {
    throw new TypeError(
      `Training example ${invalidIndex + 1} needs a label: a string, number or boolean.`,
    );
  }
  const labels = new Vocabulary(examples.map(({ label }) => label));
  if (labels.size < 2 || labels.size > MAX_LABEL_COUNT) {
    throw new RangeError(
      `Training needs from 2 to ${MAX_LABEL_COUNT} different labels, but the examples have ${labels.size}.`,
    );
  }
  for (const [index, { label }] of dev.entries()) {
    if (labels.has(label)) continue;
    throw new RangeError(
      `Development example ${index + 1} has the ${typeof label} ${quote(String(label))} as its label, which no training example has.`,
    );
  }
  return labels;
}

/**
 * Trains a classifier of sentences or sentence pairs, which selects latent dependency trees with
 * SparseMAP and runs a TreeLSTM over each (Niculae, Martins and Cardie 2018).
 *
 * @example
 * const model = await trainTreeLstm(train, { dev, vectors: await loadWordVectors("glove") });
 * await model.classify([["not", "bad", "at", "all"]]);
 */
export async function trainTreeLstm<LabelType extends Label>(
  examples: readonly TreeLstmExample<LabelType>[],
  options: TreeLstmOptions<LabelType> = {},
): Promise<TreeLstm<LabelType>> {
  const schema = {
    ...NETWORK_SCHEMA,
    ...CLASSIFIER_SCHEMA,
    ...TRAINING_SCHEMA,
    dev: option.unchecked<typeof examples>(),
  };
  const { dev = [], loss, ...settings } = option.parseOptions("trainTreeLstm", schema, options);
  if (!(examples?.length > 0)) throw new RangeError("There are no examples to train on.");
  const hasPairs = Boolean(examples[0]?.second);
  checkInputs(examples, "training example", settings.trees, hasPairs);
  checkInputs(dev, "development example", settings.trees, hasPairs);
  const labels = createLabelVocabulary(examples, dev);
  const task: Task<TreeLstmExample<LabelType>, number> = {
    kind: KIND,
    outputSize: labels.size,
    checkpointInputs: loss,
    getTarget: ({ label }) => labels.getId(label),
    computeLosses: (outputs, targets) => computeLabelLosses(outputs, targets, loss),
    countCorrect: (outputs, targets) =>
      predictLabelIds(outputs).filter((id, i) => id === targets[i]).length,
  };
  const defaultRates = hasPairs ? [0.15, 0.05] : settings.vectors ? [0.5, 0.25] : [0.3, 0.1];
  const { dropout = defaultRates[0], wordDropout = defaultRates[1] } = settings;
  const data = await trainTask(task, examples, dev, { ...settings, dropout, wordDropout }, options);
  return new TreeLstm({ ...data, labels: [...labels.values] });
}
