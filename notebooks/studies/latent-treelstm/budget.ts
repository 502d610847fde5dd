// The size of each task of the latent-TreeLSTM notebook at each scale. No job imports this module,
// so a change to one task's size leaves the cached results of the others valid.
import { createScaleLookup, selectDataset } from "../shared/scale";
import type { ParserSettings, Task } from "./data";

type TaskName = "ballots" | "sentences" | "pairs" | "glosses";
type SizeTuple = [train: number, dev: number, test: number, epochs: number, width: number];
type Budget = Record<TaskName, SizeTuple> & {
  parser: Omit<ParserSettings, "treebank">;
  seeds: number[];
};

const HYPERPARAMETERS: Record<TaskName, Task["hyperparameters"]> = {
  ballots: { batchSize: 64, learningRate: 0.02, dropout: 0, wordDropout: 0, embeddingScale: 1 },
  sentences: { batchSize: 32, learningRate: 0.005, dropout: 0.5, wordDropout: 0.25 },
  pairs: { batchSize: 64, learningRate: 0.007, dropout: 0.15, wordDropout: 0.05 },
  glosses: { batchSize: 64, learningRate: 0.007, dropout: 0, wordDropout: 0 },
};

const ALL = Infinity;

const getBudget = createScaleLookup<Budget>({
  sample: {
    ballots: [128, 20, 40, 2, 16],
    sentences: [96, 20, 40, 2, 16],
    pairs: [64, 10, 40, 1, 16],
    glosses: [64, 5, 15, 1, 16],
    parser: { sentenceCount: 60, epochs: 1 },
    seeds: [1],
  },
  quick: {
    ballots: [8000, 300, 500, 4, 16],
    sentences: [2000, 300, 600, 3, 32],
    pairs: [2500, 200, 900, 2, 32],
    glosses: [4000, 100, 200, 2, 32],
    parser: { sentenceCount: 600, epochs: 2 },
    seeds: [1],
  },
  full: {
    ballots: [ALL, ALL, ALL, 7, 16],
    sentences: [ALL, ALL, ALL, 5, 32],
    pairs: [ALL, 1000, ALL, 2, 32],
    glosses: [20_000, ALL, ALL, 2, 48],
    parser: { sentenceCount: 4000, epochs: 3 },
    seeds: [1, 2, 3],
  },
  paper: {
    ballots: [ALL, ALL, ALL, 20, 16],
    sentences: [ALL, ALL, ALL, 20, 304],
    pairs: [ALL, ALL, ALL, 20, 304],
    glosses: [ALL, ALL, ALL, 20, 304],
    parser: { sentenceCount: ALL, epochs: 6 },
    seeds: [1, 2, 3, 4, 5],
  },
});

function createTask(name: TaskName, source: string, vectors: string): Task {
  const [train, dev, test, epochs, width] = getBudget()[name];
  const hyperparameters = { ...HYPERPARAMETERS[name] };
  // Adam's updates accumulate over a layer's inputs, so a wide layer needs a lower learning rate.
  if (width > 64) hyperparameters.learningRate /= 5;
  return { train, dev, test, epochs, width, source, vectors, hyperparameters };
}

/** Converts the notebook's parameters to tasks. `sample` scale uses generated corpora instead. */
export function getTasks(
  labelled: string,
  vectors: string,
): Record<TaskName, Task> & { parser: ParserSettings; seeds: number[] } {
  const glove = selectDataset("glove");
  return {
    ballots: createTask("ballots", "ballots", ""),
    sentences: createTask("sentences", selectDataset(labelled), selectDataset(vectors)),
    pairs: createTask("pairs", selectDataset("snli", "sample-pairs"), glove),
    glosses: createTask("glosses", selectDataset("wordnet"), glove),
    parser: { treebank: selectDataset("ud-en-ewt"), ...getBudget().parser },
    seeds: getBudget().seeds,
  };
}
