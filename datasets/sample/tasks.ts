// Synthetic sentence pairs, definitions and word vectors, derived from the sample corpus.
import { seededRandom } from "../../lib/math";
import { type SampleItem, createSampleGetter } from "./corpus";

const DIMENSIONS = 16;

export const getForms = ({ sentence }: SampleItem): string[] =>
  sentence.words.map(({ form }) => form);

/** A sentence entails its compression, contradicts its negation, and is neutral about "tomorrow". */
export function createPairs(
  item: SampleItem,
  index: number,
): { words: string[]; second: string[]; label: string }[] {
  const words = getForms(item);
  const core = words.filter((form, i) => item.keep[i] && form !== ".");
  const hypotheses = [
    { second: core, label: "entailment" },
    { second: ["it", "is", "false", "that", ...core], label: "contradiction" },
    { second: [...core, "again", "tomorrow"], label: "neutral" },
  ];
  return [{ words, ...hypotheses[index % hypotheses.length] }];
}

/** A sentence "defines" the word at its root. */
export function createDefinition(item: SampleItem): { word: string; words: string[] } {
  return { word: item.sentence.words.find(({ head }) => head === 0)!.lemma, words: getForms(item) };
}

/** Returns random vectors in which the forms of one lemma are close together. */
export function createSampleVectors(): {
  words: string[];
  dimensions: number;
  values: Float32Array;
} {
  const random = seededRandom(1);
  const vectors = new Map<string, number[]>();
  const sampleNear = (center: number[], deviation: number): number[] =>
    center.map((value) => value + deviation * random.normal());
  const train = createSampleGetter("sample")("train");
  for (const { form, lemma } of train.flatMap(({ sentence }) => sentence.words)) {
    if (!vectors.has(lemma)) vectors.set(lemma, sampleNear(Array(DIMENSIONS).fill(0), 1));
    if (!vectors.has(form)) vectors.set(form, sampleNear(vectors.get(lemma)!, 0.3));
  }
  const values = Float32Array.from([...vectors.values()].flat());
  return { words: [...vectors.keys()], dimensions: DIMENSIONS, values };
}
