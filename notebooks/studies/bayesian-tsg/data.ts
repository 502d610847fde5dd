// The data of the Bayesian TSG notebook, and its size at each scale.
import { normalizeTree, taggedWords, type Tree } from "treelab";
import { loadBracketSplits } from "treelab/study";
import { createScaleLookup, selectDataset } from "../shared/scale";
import { assertNonEmpty } from "../shared/splits";

const MAX_TEST_LENGTH = 40;

/** A treebank's first `trainSize` trees, and `testSize` test sentences, evenly spaced. */
export interface Source {
  treebank: string;
  trainSize: number;
  testSize: number;
}

type Experiment = "small" | "whole" | "large" | "induction";

interface Budget extends Record<Experiment, [trainSize: number, testSize: number, sweeps: number]> {
  /** Sweeps of the chains with fixed hyperparameters, of short chains, and on the toy corpus. */
  sweeps: { fixed: number; short: number[]; toy: number };
}

export const getBudget = createScaleLookup<Budget>({
  sample: {
    small: [60, 10, 12],
    whole: [100, 10, 12],
    large: [120, 10, 4],
    induction: [40, 10, 4],
    sweeps: { fixed: 6, short: [2], toy: 10_000 },
  },
  quick: {
    small: [500, 80, 60],
    whole: [1500, 80, 40],
    large: [2500, 80, 8],
    induction: [600, 80, 15],
    sweeps: { fixed: 20, short: [3, 10], toy: 40_000 },
  },
  full: {
    small: [2000, Infinity, 200],
    whole: [Infinity, Infinity, 200],
    large: [Infinity, 400, 15],
    induction: [Infinity, Infinity, 30],
    sweeps: { fixed: 30, short: [3, 15], toy: 40_000 },
  },
  paper: {
    small: [2000, Infinity, 5000],
    whole: [Infinity, Infinity, 5000],
    large: [Infinity, Infinity, 6500],
    induction: [Infinity, Infinity, 1000],
    sweeps: { fixed: 5000, short: [10, 100, 1000], toy: 40_000 },
  },
});

export type Settings = { data: Source; sweeps: number };

/** Converts the notebook's parameters to settings. `sample` scale uses a generated corpus instead. */
export function getSettings(
  names: Record<"treebank" | "largeTreebank" | "dependencies", string>,
): Record<Experiment, Settings> {
  function createSettings(experiment: Experiment, name: string): Settings {
    const [trainSize, testSize, sweeps] = getBudget()[experiment];
    return { data: { treebank: selectDataset(name), trainSize, testSize }, sweeps };
  }
  return {
    small: createSettings("small", names.treebank),
    whole: createSettings("whole", names.treebank),
    large: createSettings("large", names.largeTreebank),
    induction: createSettings("induction", names.dependencies),
  };
}

/** The word forms of an unnormalized tree, excluding traces. */
export function getForms(tree: Tree): string[] {
  return taggedWords(normalizeTree(tree)).map(({ form }) => form);
}

export async function loadTrainingTrees({ treebank, trainSize }: Source): Promise<Tree[]> {
  return (await loadBracketSplits(treebank, { train: trainSize })).train;
}

export async function loadTestTrees({ treebank, testSize }: Source): Promise<Tree[]> {
  const { test } = await loadBracketSplits(treebank, { test: Infinity });
  assertNonEmpty(treebank, { test });
  const short = test.filter((tree) => {
    const { length } = getForms(tree);
    return length > 0 && length <= MAX_TEST_LENGTH;
  });
  if (short.length === 0) {
    throw new Error(`${treebank} has no test sentence of 1 to ${MAX_TEST_LENGTH} words.`);
  }
  const length = Math.min(testSize, short.length);
  return Array.from({ length }, (_, i) => short[Math.floor((i * short.length) / length)]);
}
