// The reverse dictionary of Hill et al. (2016): from a description to the word that it describes.
import type { Tensor2D } from "@tensorflow/tfjs";
import { tf } from "../../neural/backend/tensorflow";
import { tidily } from "../../neural/weights";
import { TRAINING_SCHEMA } from "../../training/loop";
import type { ModelFile } from "../../training/model-file";
import { quote } from "../../validation/quote";
import * as option from "../../validation/schema";
import {
  gatherFixedVectors,
  normalizeVectors,
  toKey,
  type Vectors,
  type VectorTable,
} from "./embeddings";
import { checkInputs, type TokenList } from "./inputs";
import { PREDICTION_SCHEMA, type PredictionOptions, type Text, TreeModel } from "./model";
import { computeMeanDirections, normalizeRows } from "./network";
import { NETWORK_SCHEMA, type NetworkOptions } from "./settings";
import { type ModelData, type Task, trainTask } from "./train";

const KIND = "reverse-dictionary";

export interface DefinitionExample extends TokenList {
  /** The headword that `words` defines. */
  readonly word: string;
}

const DICTIONARY_SCHEMA = {
  /** Evaluated after each epoch. The epoch with the lowest loss is kept. */
  dev: option.unchecked<readonly DefinitionExample[]>().default([]),
  /** Candidate answers in addition to the words that the examples define. */
  shortlist: option.array(option.string()).default([]),
  width: NETWORK_SCHEMA.width.default(64),
  tuneVectors: NETWORK_SCHEMA.tuneVectors.default(false),
  dropout: NETWORK_SCHEMA.dropout.default(0),
  wordDropout: NETWORK_SCHEMA.wordDropout.default(0),
};

export interface ReverseDictionaryOptions
  extends NetworkOptions, option.Options<typeof DICTIONARY_SCHEMA> {
  /** Both the input embeddings and the targets. */
  vectors: Vectors;
}

const LOOK_UP_SCHEMA = {
  ...PREDICTION_SCHEMA,
  /** The number of words to return for each description. Default 10. */
  count: option.integer({ min: 1 }).default(10),
};

interface DictionaryData extends ModelData {
  /** The unit vectors of the shortlist. */
  answers: VectorTable;
  /** A word's fixed input vector plus this offset is parallel to its answer vector. */
  answerOffset?: Float32Array;
}

export class ReverseDictionary extends TreeModel<DictionaryData> {
  readonly kind = KIND;

  static restore({ data }: ModelFile): ReverseDictionary {
    return new ReverseDictionary(data as ReverseDictionary["data"]);
  }

  /** The candidate answers. */
  get shortlist(): string[] {
    return [...this.data.answers.fixedRows.keys()];
  }

  /** The `count` best words for each description, best first. */
  async lookUp(
    texts: readonly Text[],
    options: option.Options<typeof LOOK_UP_SCHEMA> = {},
  ): Promise<{ word: string; score: number }[][]> {
    const { count, ...predictionOptions } = option.parseOptions("lookUp", LOOK_UP_SCHEMA, options);
    const { shortlist } = this;
    return this.scoreShortlist(texts, predictionOptions, (scores) => {
      const minScore = scores.slice().sort().at(-Math.min(count, scores.length))!;
      const best = shortlist.flatMap((word, i) =>
        scores[i] >= minScore ? [{ word, score: scores[i] }] : [],
      );
      return best.sort((a, b) => b.score - a.score).slice(0, count);
    });
  }

  /**
   * For each definition, the number of other shortlist words that score at least as high as the
   * defined word. A word for which the model has no vector ranks last.
   */
  async ranks(
    definitions: readonly DefinitionExample[],
    options: PredictionOptions = {},
  ): Promise<number[]> {
    checkDefinitions(definitions, "definition");
    return this.scoreShortlist(definitions, options, (scores, i, direction) => {
      const key = toKey(definitions[i].word);
      const row = this.data.answers.fixedRows.get(key);
      const score = row === undefined ? this.scoreUnlistedWord(key, direction) : scores[row];
      let rank = 0;
      // The negated comparison also counts NaN scores against the defined word.
      for (let other = 0; other < scores.length; other++) {
        if (other !== row && !(scores[other] < score)) rank++;
      }
      return rank;
    });
  }

  /** The score of a word outside the shortlist, from its input vector; −∞ if it has none. */
  private scoreUnlistedWord(key: string, direction: Float32Array): number {
    const { answerOffset, network } = this.data;
    const { fixed, fixedRows, dimensions } = network.vocabulary;
    const row = fixedRows.get(key);
    if (row === undefined || !answerOffset) return -Infinity;
    const target = answerOffset.map((offset, k) => fixed[row * dimensions + k] + offset);
    return target.reduce((sum, value, k) => sum + value * direction[k], 0) / Math.hypot(...target);
  }

  private scoreShortlist<Result>(
    texts: readonly Text[],
    options: PredictionOptions,
    getResult: (scores: Float32Array, index: number, direction: Float32Array) => Result,
  ): Promise<Result[]> {
    const { fixed, fixedRows, dimensions } = this.data.answers;
    const { size } = fixedRows;
    let textIndex = 0;
    return this.predict(texts, options, (outputs) => {
      const directions = computeMeanDirections(outputs);
      const wordScores = tf.matMul(tf.tensor2d(fixed, [size, dimensions]), directions, false, true);
      const scores = tf.transpose(wordScores).dataSync<"float32">();
      const directionValues = directions.dataSync<"float32">();
      return Array.from({ length: outputs.inputCount }, (_, i) =>
        getResult(
          scores.subarray(i * size, (i + 1) * size),
          textIndex++,
          directionValues.subarray(i * dimensions, (i + 1) * dimensions),
        ),
      );
    });
  }
}

function checkDefinitions(definitions: readonly DefinitionExample[], kind: string): void {
  if (!Array.isArray(definitions)) throw new TypeError(`Expected an array of ${kind}s.`);
  const index = definitions.findIndex((definition) => typeof definition?.word !== "string");
  if (index >= 0) throw new TypeError(`In ${kind} ${index + 1}, word must be a string.`);
}

/**
 * Learns to map a definition to the vector of its word. Definitions of words that have no vector
 * are skipped. The loss is 1 minus the expected cosine similarity.
 */
export async function trainReverseDictionary(
  definitions: readonly DefinitionExample[],
  options: ReverseDictionaryOptions,
): Promise<ReverseDictionary> {
  const schema = { ...NETWORK_SCHEMA, ...DICTIONARY_SCHEMA, ...TRAINING_SCHEMA };
  const settings = option.parseOptions("trainReverseDictionary", schema, options);
  const { vectors } = settings;
  if (!vectors) throw new TypeError("vectors is required. Load them with loadWordVectors.");
  const splits = { "training definition": definitions, "development definition": settings.dev };
  for (const [kind, split] of Object.entries(splits)) {
    checkDefinitions(split, kind);
    checkInputs(split, kind, settings.trees, false);
  }
  if (definitions.length === 0) throw new RangeError("There are no definitions to train on.");
  const headwords = [...definitions, ...settings.dev].map(({ word }) => word);
  const answerKeys = new Set([...headwords, ...settings.shortlist].map(toKey));
  const { table, mean: answerMean } = normalizeVectors(vectors, (key) => answerKeys.has(key));
  const hasVector = ({ word }: DefinitionExample): boolean => table.fixedRows.has(toKey(word));
  const [examples, dev] = [definitions.filter(hasVector), settings.dev.filter(hasVector)];
  if (examples.length === 0) {
    throw new RangeError(`No defined word, such as ${quote(headwords[0])}, has a vector.`);
  }

  const gatherAnswers = (keys: string[]): Tensor2D =>
    normalizeRows(gatherFixedVectors(table, keys));
  const task: Task<DefinitionExample, string> = {
    kind: KIND,
    outputSize: vectors.dimensions,
    checkpointInputs: table,
    getTarget: ({ word }) => toKey(word),
    computeLosses: (outputs, keys) =>
      tf.sub(1, tf.sum(tf.mul(computeMeanDirections(outputs), gatherAnswers(keys)), 1)),
  };
  const data = await trainTask(task, examples, dev, settings, options);
  const fixed = tidily(() => gatherAnswers([...table.fixedRows.keys()]).dataSync<"float32">());
  const { fixedRows } = data.network.vocabulary;
  const { mean, scale } = normalizeVectors(vectors, (key) => fixedRows.has(key));
  const answerOffset = Float32Array.from(mean, (value, k) => scale * (value - answerMean[k]));
  return new ReverseDictionary({ ...data, answers: { ...table, fixed }, answerOffset });
}
