// Per-sentence counts, from which both a score and a claim's confidence interval are computed.
import groupBy from "lodash/groupBy";
import sum from "lodash/sum";
import unzip from "lodash/unzip";
import { attachmentCounts, type Sentence } from "treelab";

/** One entry per test item. `points` is 100 × the numerator, so Σ points / Σ total is in percent. */
export type Counts = { points: number[]; total: number[] };

export function createCounts(ratios: [correct: number, total: number][]): Counts {
  return {
    points: ratios.map(([correct]) => 100 * correct),
    total: ratios.map(([, total]) => total),
  };
}

export const computePercentage = ({ points, total }: Counts): number => sum(points) / sum(total);

/** The counts of the unlabelled attachment score (UAS). */
export function countCorrectHeads(
  gold: Sentence[],
  parsed: Sentence[],
  convention?: "conllx" | "conll2007",
): Counts {
  const counts = attachmentCounts(gold, parsed, { convention });
  return createCounts(counts.map(({ correctHeads, words }) => [correctHeads, words]));
}

/** Returns one row per seed, with the counts of that seed's runs summed for each sentence. */
export function poolRuns(runs: (Counts & { seed?: number })[]): (Counts & { seed?: number })[] {
  return Object.values(groupBy(runs, "seed")).map((group) => ({
    seed: group[0].seed,
    points: unzip(group.map(({ points }) => points)).map(sum),
    total: unzip(group.map(({ total }) => total)).map(sum),
  }));
}
