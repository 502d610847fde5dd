import type { Tensor2D } from "@tensorflow/tfjs";
import { tf } from "../../neural/backend/tensorflow";
import type { Weights } from "../../neural/weights";

/** Pretrained word vectors, as `loadWordVectors` returns them. */
export interface Vectors {
  readonly words: readonly string[];
  readonly dimensions: number;
  /** Of shape [words, dimensions]. */
  readonly values: Float32Array;
}

/** Frozen vectors, by key. The model file stores these fields, the Map included. */
export interface VectorTable {
  readonly dimensions: number;
  /** The row of `fixed` for each key. */
  readonly fixedRows: Map<string, number>;
  readonly fixed: Float32Array;
}

/** A word's embedding is its fixed vector plus its learned vector. A missing one counts as zeros. */
export interface EmbeddingTable extends VectorTable {
  /** The row of the parameter "embeddings" for each key. */
  readonly learnedRows: Map<string, number>;
}

/** The standard deviation of the components of normalized vectors. */
const NORMALIZED_STD = 0.5;

export const toKey = (word: string): string => word.toLowerCase();

export function isValidVectors(vectors: Vectors): boolean {
  const { words, dimensions, values } = vectors ?? {};
  const hasRows = words?.length > 0 && Number.isInteger(dimensions) && dimensions > 0;
  return hasRows && values?.length === words.length * dimensions;
}

/**
 * A table of `scale` × (vector − `mean`) for the words that `isSelected` accepts. Centring makes
 * zeros stand for the mean vector, and scaling lets one learning rate suit vectors of any source.
 */
export function normalizeVectors(
  { words, dimensions, values }: Vectors,
  isSelected: (key: string, rank: number) => boolean,
): { table: VectorTable; mean: Float64Array; scale: number } {
  const fixedRows = new Map<string, number>();
  const ranks: number[] = [];
  words.forEach((word, rank) => {
    const key = toKey(word);
    if (!fixedRows.has(key) && isSelected(key, rank)) fixedRows.set(key, ranks.push(rank) - 1);
  });
  const fixed = new Float32Array(ranks.length * dimensions);
  const mean = new Float64Array(dimensions);
  ranks.forEach((rank, row) => {
    for (let k = 0; k < dimensions; k++)
      mean[k] += (fixed[row * dimensions + k] = values[rank * dimensions + k]) / ranks.length;
    if (!mean.every(Number.isFinite))
      throw new RangeError(`The vector of word ${rank + 1} is not finite.`);
  });
  let sumOfSquares = 0;
  for (let i = 0; i < fixed.length; i++) sumOfSquares += (fixed[i] -= mean[i % dimensions]) ** 2;
  const scale = sumOfSquares > 0 ? NORMALIZED_STD / Math.sqrt(sumOfSquares / fixed.length) : 1;
  for (let i = 0; i < fixed.length; i++) fixed[i] *= scale;
  return { table: { dimensions, fixedRows, fixed }, mean, scale };
}

export function createEmbeddingTable(
  sentences: readonly { words: readonly string[] }[],
  settings: { vectors?: Vectors; extraVectors: number; tuneVectors: boolean; embedding: number },
): EmbeddingTable {
  const { vectors, extraVectors, tuneVectors, embedding } = settings;
  const trainingKeys = new Set<string>();
  for (const { words } of sentences) for (const word of words) trainingKeys.add(toKey(word));
  const { table } = normalizeVectors(
    vectors ?? { words: [], dimensions: embedding, values: new Float32Array() },
    (key, rank) => rank < extraVectors || trainingKeys.has(key),
  );
  if (vectors && ![...trainingKeys].some((key) => table.fixedRows.has(key))) {
    throw new RangeError("None of the training words has a vector. Are they in the same language?");
  }
  const learnedKeys = [...trainingKeys].filter((key) => tuneVectors || !table.fixedRows.has(key));
  return { ...table, learnedRows: new Map(learnedKeys.map((key, row) => [key, row])) };
}

/** The fixed vectors of `keys`, of shape [keys, dimensions], with zeros for an unknown key. */
export function gatherFixedVectors(
  { dimensions, fixedRows, fixed }: VectorTable,
  keys: readonly (string | undefined)[],
): Tensor2D {
  const values = new Float32Array(keys.length * dimensions);
  keys.forEach((key, i) => {
    const row = fixedRows.get(key!);
    if (row !== undefined)
      values.set(fixed.subarray(row * dimensions, (row + 1) * dimensions), i * dimensions);
  });
  return tf.tensor2d(values, [keys.length, dimensions]);
}

/** The embeddings of `keys`, of shape [keys, dimensions]. `undefined` is an unknown word. */
export function embedKeys(
  weights: Weights,
  table: EmbeddingTable,
  keys: readonly (string | undefined)[],
): Tensor2D {
  const rows = keys.map((key) => table.learnedRows.get(key!) ?? -1);
  const learned = weights.rows("embeddings", rows);
  return table.fixed.length > 0 ? tf.add(learned, gatherFixedVectors(table, keys)) : learned;
}
