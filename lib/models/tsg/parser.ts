// Parses one sentence: the PCFG prunes, the transformed grammar scores, and a decoder chooses.
import chunk from "lodash/chunk";
import max from "lodash/max";
import { seededRandom } from "../../math/random";
import { type Tree, unbinarizeTree } from "../../treebank";
import * as option from "../../validation/schema";
import { Chart, type DerivationSample } from "./chart";
import { DECODERS, DEFAULT_SAMPLE_COUNT, type TsgDecoder } from "./decoders";
import { findMostFrequent, getDerivationKey, sampleDerivations } from "./decoders";
import { internDerivation, releaseDerivation } from "./derivation";
import { ABSENT, createEmptyGrammar, type Grammar } from "./grammar";
import { Lexicon, type WordCounts } from "./lexicon";
import { type Constituent, Pruner } from "./pruner";
import type { TrainedChain } from "./sampler";
import { decodeFragment, type Symbols, decodeTree } from "./symbols";

/** A trained TSG as plain data. These are the fields of its model file. */
export interface TsgData extends TrainedChain {
  symbols: Symbols;
  ruleCounts: number[];
  wordCounts: WordCounts;
}

const GRAMMARS = ["averaged", "transformed", "truncated", "pcfg"] as const;

/**
 * "averaged" is the transform of the mean of the sampled grammars, and "transformed" that of the
 * last one. "truncated" is the last one's fragments and all single rules. "pcfg" has only the rules.
 */
export type TsgGrammar = (typeof GRAMMARS)[number];

export const SEARCH_SCHEMA = {
  /** Default "averaged". */
  grammar: option.oneOf(GRAMMARS).default("averaged"),
  /** The number of derivations that a sampling decoder samples per sentence. Default 1,000. */
  samples: option.integer({ min: 1, max: 100_000 }).default(DEFAULT_SAMPLE_COUNT),
  seed: option.number(Number.isSafeInteger, "an integer").default(1),
  /** Anchored rules with a lower posterior under the PCFG are pruned. Default 1e-4. */
  threshold: option.number((p) => p >= 1e-8 && p <= 1, "from 1e-8 to 1").default(1e-4),
};

type SearchSettings = option.Settings<typeof SEARCH_SCHEMA>;

/** `fallback` marks a tree that joins partial parses, because no complete parse was found. */
export type TsgParse = Tree & { fallback?: true };

/** Outside this range, intermediate scores may have overflowed or underflowed. */
const isUsable = (score: number): boolean => score > 1e-200 && score < 1e200;

export class Parser {
  private readonly grammars: Record<TsgGrammar, Grammar>;
  private readonly lexicon: Lexicon;
  private readonly pruner: Pruner;
  private readonly chart = new Chart();
  /** The training count of each category. The last category is the root symbol. */
  private readonly totals: Float64Array;
  private readonly top: number;
  /** The most frequent phrasal only child of the root symbol in training. */
  private readonly fallbackLabel: string;

  constructor(private readonly data: TsgData) {
    const { symbols, ruleCounts, wordCounts, last, mean } = data;
    const { rules, probability } = last;
    const { parent, left, right } = rules;
    // With no cached fragments the transform equals the PCFG, for any hyperparameters.
    const pcfg = createEmptyGrammar(rules, probability, {
      concentration: 1,
      discount: 0,
      stop: 0.5,
    });
    this.grammars = { averaged: mean, transformed: last, truncated: last, pcfg };
    const tags = new Set<number>();
    let tokenCount = 0;
    this.totals = new Float64Array(symbols.labels.length);
    this.top = this.totals.length - 1;
    ruleCounts.forEach((count, rule) => {
      this.totals[parent[rule]] += count;
      if (left[rule] !== ABSENT) return;
      tags.add(parent[rule]);
      tokenCount += count;
    });
    this.lexicon = new Lexicon(wordCounts, rules, symbols, ruleCounts);
    const frequency = this.totals.map((total) => total / tokenCount);
    this.pruner = new Pruner(rules, probability, frequency);
    const roots = [...parent.keys()].filter(
      (rule) => parent[rule] === this.top && right[rule] === ABSENT && !tags.has(left[rule]),
    );
    const rootRule = roots.sort((a, b) => ruleCounts[b] - ruleCounts[a]).at(0);
    this.fallbackLabel = rootRule === undefined ? "X" : symbols.labels[left[rootRule]];
  }

  /** `pause` is awaited before each chart is filled. */
  async parse(
    words: readonly string[],
    search: SearchSettings,
    decoder: TsgDecoder,
    pause: () => Promise<void>,
  ): Promise<TsgParse> {
    const { chart, data, top } = this;
    const subtrees: Tree[] = [];
    let isComplete = true;
    for (const segment of this.splitSentence(words)) {
      await pause();
      for (const root of this.findCover(segment)) {
        const edges = DECODERS[decoder](chart, this.fillChart(root, search));
        const rules = edges.map((edge) => chart.forest.rule[edge]);
        const rootWords = segment.slice(root.start, root.end);
        const tree = decodeTree(data.last.rules, data.symbols, rules, rootWords);
        isComplete &&= root.category === top && root.end - root.start === words.length;
        subtrees.push(...(root.category === top ? (tree.children as Tree[]) : [tree]));
      }
    }
    const children = isComplete ? subtrees : [{ label: this.fallbackLabel, children: subtrees }];
    const tree = unbinarizeTree({ label: "TOP", children });
    return isComplete ? tree : { ...tree, fallback: true };
  }

  derive(words: readonly string[], search: SearchSettings): Tree[] {
    const grammar = this.grammars[search.grammar];
    return this.splitSentence(words).flatMap((segment) =>
      this.findCover(segment).flatMap((root) => {
        const sample = this.fillChart(root, search);
        const derivation = internDerivation(grammar, findMostFrequent(sample(), getDerivationKey));
        const trees = derivation.map((e) => decodeFragment(grammar, this.data.symbols, e));
        releaseDerivation(grammar, derivation);
        return trees;
      }),
    );
  }

  /** Splits `words` into the fewest equal segments that each fit the chart. */
  private splitSentence(words: readonly string[]): string[][] {
    return chunk(words, Math.ceil(words.length / Math.ceil(words.length / this.pruner.maxLength)));
  }

  /** Fills the TSG's chart under a constituent, and returns a function that samples from it. */
  private fillChart(root: Constituent, search: SearchSettings): () => DerivationSample[] {
    const { grammar: name, samples, threshold, seed } = search;
    const grammar = this.grammars[name];
    const target = name === "averaged" || name === "transformed" ? grammar : undefined;
    this.pruner.prune(root, threshold, this.chart.forest);
    this.chart.computeInside(grammar, name === "truncated");
    return () => sampleDerivations(this.chart, samples, seededRandom(seed), target);
  }

  /** Runs the PCFG. Returns the root over all `words`, or else a greedy cover by constituents. */
  private findCover(words: readonly string[]): Constituent[] {
    const { pruner, lexicon, totals, top } = this;
    const sentence = { category: top, start: 0, end: words.length };
    const runPcfg = (allowsAnyTag: boolean): void =>
      pruner.computeInside(words.map((word, i) => lexicon.getRules(word, i === 0, allowsAnyTag)));
    for (const allowsAnyTag of [false, true]) {
      runPcfg(allowsAnyTag);
      if (isUsable(pruner.getScore(sentence))) return [sentence];
    }
    runPcfg(false);
    const subtrees: Constituent[] = [];
    for (let start = 0, end = words.length; start < words.length;) {
      const weights = totals.map(
        (total, category) => total * pruner.getScore({ category, start, end }),
      );
      const maxWeight = max(weights)!;
      if (!isUsable(maxWeight) && end > start + 1) end--;
      else {
        subtrees.push({ category: weights.indexOf(maxWeight), start, end });
        [start, end] = [end, words.length];
      }
    }
    return subtrees;
  }
}
