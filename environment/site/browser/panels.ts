// Renders the playground's four output panels.
import groupBy from "lodash/groupBy";
import { type DependencyTrees, seededRandom, sparseMap } from "../../../lib";
import { type Html, markup } from "../html";
import { drawTree, drawWeights } from "./arcs";

const SAMPLE_COUNT = 1000;
const MAX_TABLE_ROWS = 3;

type WeightedTree = { heads: readonly number[]; weight: number };

const formatPercent = (fraction: number): string =>
  fraction < 0.0005 ? "< 0.1%" : `${(100 * fraction).toFixed(1)}%`;

/** Two decimals, with a Unicode minus sign and no negative zero. */
const formatNumber = (value: number): string =>
  Number(value.toFixed(2)).toFixed(2).replace("-", "−");

/** For example, "1 tree" or "1,000 trees". */
const formatCount = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function renderStatistics(statistics: Record<string, string>): Html {
  const items = Object.entries(statistics).map(
    ([name, value]) => markup`<div><dt>${name}</dt><dd>${value}</dd></div>`,
  );
  return markup`<dl>${items}</dl>`;
}

/** Returns the contents of each panel, keyed by element id. */
export function renderPanels(
  words: string[],
  trees: DependencyTrees,
  seed: number,
): Record<string, Html> {
  if (trees.logPartition() === -Infinity) {
    throw new RangeError("No tree is possible: every tree of this kind has a forbidden arc.");
  }
  const formatProbability = (heads: readonly number[]): string =>
    formatPercent(Math.exp(trees.logProb({ heads })));

  /** Lists the first trees of `sortedTrees`, each with its weight and its exact probability. */
  function renderTable(sortedTrees: WeightedTree[], weightHeader: string): Html {
    const rows = sortedTrees.slice(0, MAX_TABLE_ROWS).map(({ heads, weight }) => {
      return markup`<tr><td>${drawTree(words, heads, 8)}</td><td>${formatPercent(weight)}</td><td>${formatProbability(heads)}</td></tr>`;
    });
    const omittedCount = sortedTrees.length - rows.length;
    return markup`<table><thead><tr><th>Tree</th><th>${weightHeader}</th><th>Probability</th></tr></thead><tbody>${rows}</tbody></table>
${omittedCount > 0 && markup`<p class="note">And ${formatCount(omittedCount, "other tree")}.</p>`}`;
  }

  const best = trees.argmax();
  const { marginals, support } = sparseMap(trees);
  const random = seededRandom(seed);
  const samples = Array.from({ length: SAMPLE_COUNT }, () => trees.sample(random).heads);
  const distinctSamples = Object.values(groupBy(samples, String))
    .map((copies) => ({ heads: copies[0], weight: copies.length / SAMPLE_COUNT }))
    .sort((a, b) => b.weight - a.weight);
  return {
    best: markup`${drawTree(words, best.heads)}
${renderStatistics({ Score: formatNumber(best.score), Probability: formatProbability(best.heads) })}`,
    marginals: markup`${drawWeights(words, trees.marginals())}
${renderStatistics({ "log Z": formatNumber(trees.logPartition()), Entropy: `${formatNumber(trees.entropy())} nats` })}`,
    samples: markup`${drawTree(words, samples[0])}
${renderStatistics({ [`In ${formatCount(SAMPLE_COUNT, "sample")}`]: formatCount(distinctSamples.length, "tree") })}
${renderTable(distinctSamples, "Freq.")}`,
    sparse: markup`${drawWeights(words, marginals)}
${renderStatistics({ Support: formatCount(support.length, "tree") })}
${renderTable(support, "Weight")}`,
  };
}
