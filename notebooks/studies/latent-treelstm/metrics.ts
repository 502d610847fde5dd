// The metrics of the latent-TreeLSTM notebook: accuracy, dictionary ranks and tree shapes.
import chunk from "lodash/chunk";
import meanBy from "lodash/meanBy";
import sum from "lodash/sum";
import sumBy from "lodash/sumBy";
import { mean, quantile } from "treelab";
import { flatTree, leftToRightTree } from "treelab/models";
import { computePercentage, type Counts, createCounts } from "../shared/counts";
import type { Example } from "./data";

/** Consecutive SNLI pairs computeArcPercentage a premise, so a confidence interval's unit is a cluster of them. */
const PAIR_CLUSTER_SIZE = 9;

export type Accuracy = Counts & { accuracy: number };

function computeAccuracy(isCorrect: boolean[], clusterSize = 1): Accuracy {
  const clusters = chunk(isCorrect.map(Number), clusterSize);
  const counts = createCounts(clusters.map((cluster) => [sum(cluster), cluster.length]));
  return { ...counts, accuracy: computePercentage(counts) };
}

export function scoreLabels(test: Example[], predicted: string[]): Accuracy {
  const isCorrect = test.map(({ label }, i) => predicted[i] === label);
  return computeAccuracy(isCorrect, test[0].second ? PAIR_CLUSTER_SIZE : 1);
}

/** `accuracy` is the percentage of words in the top 100, and `top10` that in the top 10. */
export type Ranking = Accuracy & { medianRank: number; top10: number };

/** `ranks` start at 0. */
export function scoreRanks(ranks: number[]): Ranking {
  const scoreTopK = (k: number): Accuracy => computeAccuracy(ranks.map((rank) => rank < k));
  return { ...scoreTopK(100), top10: scoreTopK(10).accuracy, medianRank: quantile(ranks, 0.5) };
}

type Heads = readonly number[];
type Mixture = readonly { heads: Heads; weight: number }[];

/** Expectations under p(h | x), averaged over sentences. All but the first two are in percent. */
export type Shape = Record<
  "support" | "depth" | "underRoot" | "flat" | "directed" | "undirected",
  number
> & { kind: string };

function computeDepth(heads: Heads): number {
  const depths = heads.map((_head, start) => {
    let depth = 0;
    for (let word = start; word > 0; word = heads[word]) depth++;
    return depth;
  });
  return Math.max(...depths);
}

function computeShape(kind: string, mixtures: Mixture[], references: Heads[]): Shape {
  const computeExpectation = (metric: (heads: Heads, gold: Heads) => number): number =>
    mean(
      mixtures.map((mixture, i) =>
        sumBy(mixture, ({ heads, weight }) => weight * metric(heads, references[i])),
      ),
    );
  const computeArcPercentage = (
    predicate: (head: number, dep: number, gold: Heads) => boolean,
  ): number =>
    computeExpectation((heads, gold) => {
      const arcs = heads.filter((head, dep) => dep > 0 && predicate(head, dep, gold));
      return (100 * arcs.length) / (heads.length - 1);
    });
  return {
    kind,
    support: meanBy(mixtures, "length"),
    depth: computeExpectation(computeDepth),
    underRoot: computeArcPercentage((head) => head === 0),
    flat: computeExpectation((heads) => (computeDepth(heads) === 1 ? 100 : 0)),
    directed: computeArcPercentage((head, dep, gold) => gold[dep] === head),
    undirected: computeArcPercentage((head, dep, gold) => gold[dep] === head || gold[head] === dep),
  };
}

/** `latent` and `references` have one entry per sentence. */
export function computeShapes(latent: Mixture[], references: Heads[]): Shape[] {
  const createMixtures = (getTree: (gold: Heads) => Heads): Mixture[] =>
    references.map((gold) => [{ heads: getTree(gold), weight: 1 }]);
  const kinds = {
    Latent: latent,
    Reference: createMixtures((gold) => gold),
    Flat: createMixtures((gold) => flatTree(gold.length - 1)),
    "Left to right": createMixtures((gold) => leftToRightTree(gold.length - 1)),
  };
  return Object.entries(kinds).map(([kind, mixtures]) => computeShape(kind, mixtures, references));
}
