// The data of the latent-TreeLSTM notebook.
import { seededRandom } from "treelab";
import type { TreeLstmExample } from "treelab/models";
import { loadBallots, loadDictionary, loadLabelled, loadWordVectors } from "treelab/study";
import { selectVectors, withDev } from "treelab/study";
import type { Definition, Dictionary, WordVectors } from "treelab/study";
import { assertNonEmpty } from "../shared/splits";

/** The number of examples from each split, the number of epochs, and the hidden size. */
export interface Size {
  train: number;
  dev: number;
  test: number;
  epochs: number;
  width: number;
}

export interface Task extends Size {
  /** "ballots", or the argument of `loadLabelled` or `loadDictionary`. */
  source: string;
  /** The argument of `loadWordVectors`, or "" for none. */
  vectors: string;
  /** The options of the trainer that every system shares. */
  hyperparameters: {
    batchSize: number;
    learningRate: number;
    dropout: number;
    wordDropout: number;
    embeddingScale?: number;
  };
}

/** The training settings of the off-line tagger and parser. */
export interface ParserSettings {
  treebank: string;
  sentenceCount: number;
  epochs: number;
}

/** A seeded random sample, since SST is nearly sorted by label. A full sample keeps its order. */
export function subsample<Item>(items: Item[], count: number): Item[] {
  return count >= items.length ? items : seededRandom(1).shuffled(items).slice(0, count);
}

export type Example = TreeLstmExample<string>;
export type Examples = Record<"train" | "dev" | "test", Example[]>;

export async function loadExamples(task: Task): Promise<Examples> {
  const { train, dev, test } = withDev<Example>(
    task.source === "ballots" ? loadBallots() : await loadLabelled(task.source),
  );
  assertNonEmpty(task.source, { train, dev, test });
  return {
    train: subsample(train, task.train),
    dev: subsample(dev, task.dev),
    test: subsample(test, task.test),
  };
}

export const getSentences = ({ words, second }: Example): string[][] =>
  second ? [[...words], [...second]] : [[...words]];

/** Returns only the vectors of the words in `texts`, which keeps the models small. */
export async function loadTaskVectors(
  task: Task,
  texts: (readonly string[])[],
): Promise<WordVectors | undefined> {
  if (!task.vectors) return undefined;
  const vectors = await loadWordVectors(task.vectors);
  const forms = new Set(texts.flat().map((word) => word.toLowerCase()));
  return selectVectors(
    vectors,
    vectors.words.filter((word) => forms.has(word.toLowerCase())),
  );
}

/** Keeps the words that have a vector. The glosses of "seen" test words come first in `train`. */
export async function loadGlosses(
  task: Task,
): Promise<Dictionary & { vectors: WordVectors; shortlist: string[] }> {
  const vectors = await loadWordVectors(task.vectors);
  const known = new Set(vectors.words);
  const filterKnown = (items: Definition[]): Definition[] =>
    items.filter(({ word }) => known.has(word));
  const dictionary = await loadDictionary(task.source as "wordnet" | "sample");
  const [seen, unseen, concepts] = [
    dictionary.tests.seen,
    dictionary.tests.unseen,
    dictionary.tests.concepts,
  ].map((items) => subsample(filterKnown(items), task.test));
  const seenWords = new Set(seen.map(({ word }) => word));
  const glosses = filterKnown(dictionary.train);
  const train = [true, false].flatMap((isSeen) =>
    glosses.filter(({ word }) => seenWords.has(word) === isSeen),
  );
  return {
    train: train.slice(0, task.train),
    dev: subsample(filterKnown(dictionary.dev), task.dev),
    tests: { seen, unseen, concepts },
    vectors,
    shortlist: [...new Set([...glosses, ...seen, ...unseen, ...concepts].map(({ word }) => word))],
  };
}
