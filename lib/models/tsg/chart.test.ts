import countBy from "lodash/countBy";
import range from "lodash/range";
import sum from "lodash/sum";
import { describe, expect, test } from "vitest";
import { seededRandom } from "../../math";
import type { Tree } from "../../treebank";
import { dmvChart } from "../dmv/chart";
import { createPosteriorFunction } from "../dmv/expectation";
import { createGrammar, normalizeCounts } from "../dmv/grammar";
import { addGrammar, createZeroGrammar } from "./average";
import { Chart } from "./chart";
import { DECODERS, sampleDerivations } from "./decoders";
import { cutUniformly } from "./derivation";
import { createEmptyGrammar, type Grammar, type Hyperparameters, sortByHeight } from "./grammar";
import { Pruner } from "./pruner";
import { createChain } from "./sampler";
import { type EdgeArc, SplitHeadGrammar } from "./split-head";
import { decodeFragment, encodeTrees, decodeTree } from "./symbols";
import {
  DIRICHLET,
  computeJointProbability,
  PITMAN_YOR,
  listSegmentations,
  formatToyTree,
} from "./tsg.testing";
import { TOY_TREES, type ToyFragment, computeToyP0, listToyTrees } from "./tsg.testing";

const symbols = encodeTrees(TOY_TREES);
const { rules } = symbols;
const [BINARY, LEXICAL] = [0, 1];
const probability = Float64Array.of(0.4, 0.6);

const listRules = ({ children }: Tree): number[] =>
  children.length === 1 ? [LEXICAL] : [BINARY, ...(children as Tree[]).flatMap(listRules)];

/** A grammar that has cached the fragments of some randomly cut trees. */
function createRandomGrammar(parameters: Hyperparameters, seed: number): Grammar {
  const random = seededRandom(seed);
  const trees = range(12).map(() => {
    const tree = cutUniformly(listRules(random.pick(listToyTrees(2 + random.integer(4)))), false);
    return { ...tree, cuts: Array.from(tree.cuts, (cut) => cut || random.uniform() < 0.4) };
  });
  return createChain({ rules, probability }, trees, parameters, random).grammar;
}

/** Q of a tree, by summing over its segmentations. */
function enumerateProposal(grammar: Grammar, tree: Tree, truncated = false): number {
  const [a, b, stop] = [grammar.discount[0], grammar.concentration[0], grammar.stop[0]];
  const { count, tables } = grammar.fragments;
  const cached = new Map(
    [...sortByHeight(grammar)].map((e) => [
      formatToyTree(decodeFragment(grammar, symbols, e)),
      count[e] - a * tables[e],
    ]),
  );
  const computePredictive = (e: ToyFragment): number => {
    const base = truncated && e.rules > 1 ? 0 : computeToyP0(e, stop);
    return (
      ((cached.get(e.text) ?? 0) + (b + a * grammar.tables[0]) * base) / (grammar.count[0] + b)
    );
  };
  return sum(
    listSegmentations(tree).map(({ fragments }) =>
      fragments.reduce((q, e) => q * computePredictive(e), 1),
    ),
  );
}

function computeTreeInside(grammar: Grammar, tree: ArrayLike<number>, truncated = false): number {
  const chart = new Chart();
  chart.forest.setTree(rules, tree);
  return chart.computeInside(grammar, truncated);
}

function createStringChart(n: number, threshold = 0): Chart {
  const [chart, pruner] = [new Chart(), new Pruner(rules, probability, Float64Array.of(1 / 0.6))];
  pruner.computeInside(range(n).map(() => [{ rule: LEXICAL, weight: 1 }]));
  pruner.prune({ category: 0, start: 0, end: n }, threshold, chart.forest);
  return chart;
}

const formatEdges = ({ forest }: Chart, edges: number[]): string =>
  formatToyTree(
    decodeTree(
      rules,
      symbols,
      edges.map((edge) => forest.rule[edge]),
      edges.map(() => "a"),
    ),
  );

describe.each([DIRICHLET, PITMAN_YOR])("with discount $discount", (parameters) => {
  test.each([false, true])("W(root) sums Q over segmentations (truncated: %s)", (truncated) => {
    for (const seed of [1, 2, 3]) {
      const grammar = createRandomGrammar(parameters, seed);
      for (const tree of [1, 2, 3, 4].flatMap(listToyTrees)) {
        const expected = Math.log(enumerateProposal(grammar, tree, truncated));
        expect(computeTreeInside(grammar, listRules(tree), truncated)).toBeCloseTo(expected, 11);
      }
    }
  });

  test("the string chart sums W over trees, and its samples and posteriors are proportional to W", () => {
    const [grammar, chart, trees] = [
      createRandomGrammar(parameters, 4),
      createStringChart(5),
      listToyTrees(5),
    ];
    const weights = trees.map((tree) => enumerateProposal(grammar, tree));
    expect(chart.computeInside(grammar)).toBeCloseTo(Math.log(sum(weights)), 11);

    const counts = countBy(sampleDerivations(chart, 20_000, seededRandom(1)), ({ edges }) =>
      formatEdges(chart, edges),
    );
    trees.forEach((tree, i) => {
      expect(
        Math.abs(counts[formatToyTree(tree)] / 20_000 - weights[i] / sum(weights)),
      ).toBeLessThan(0.01);
    });

    const countWords = (tree: Tree | string): number => (listRules(tree as Tree).length + 1) / 2;
    const bySplit = [1, 2, 3, 4].map((k) =>
      sum(weights.filter((_, i) => countWords(trees[i].children[0]) === k)),
    );
    [...chart.computePosteriors().slice(-4)].forEach((p, k) =>
      expect(p).toBeCloseTo(bySplit[k] / sum(weights), 11),
    );
  });

  test("Metropolis–Hastings turns samples of Q into samples of P, and restores the counts", () => {
    const grammar = createEmptyGrammar(rules, probability, parameters);
    const [chart, [tree]] = [new Chart(), TOY_TREES];
    chart.forest.setTree(rules, listRules(tree));
    chart.computeInside(grammar);
    const samples = sampleDerivations(chart, 30_000, seededRandom(1), grammar);
    const counts = countBy(samples, ({ cuts }) => cuts.slice(1).map(Number).join(""));
    const joint = listSegmentations(tree).map(({ fragments }) =>
      computeJointProbability(fragments, parameters),
    );
    listSegmentations(tree).forEach(({ cuts }, i) => {
      expect(Math.abs(counts[cuts] / 30_000 - joint[i] / sum(joint))).toBeLessThan(0.015);
    });
    expect([grammar.count[0], sortByHeight(grammar).length]).toEqual([0, 0]);
  });
});

test("with an empty cache, W(root) is the PCFG's probability, even where that underflows", () => {
  const grammar = createEmptyGrammar(rules, probability, DIRICHLET);
  for (const n of [1, 3, 20_000]) {
    const comb = [...range(n - 1).flatMap(() => [BINARY, LEXICAL]), LEXICAL];
    expect(computeTreeInside(grammar, comb)).toBeCloseTo(
      (n - 1) * Math.log(0.4) + n * Math.log(0.6),
      6,
    );
  }
});

test("rescaling preserves a forest's sum and posteriors", () => {
  const [grammar, plain, tiny] = [
    createRandomGrammar(DIRICHLET, 5),
    createStringChart(6),
    createStringChart(6),
  ];
  tiny.forest.rule.forEach(
    (rule, edge) => (tiny.forest.weight[edge] = rule === LEXICAL ? 1e-14 : 1),
  );
  expect(tiny.computeInside(grammar)).toBeCloseTo(
    plain.computeInside(grammar) + 6 * Math.log(1e-14),
    9,
  );
  const expected = plain.computePosteriors();
  tiny.computePosteriors().forEach((p, edge) => expect(p).toBeCloseTo(expected[edge], 11));
});

test("pruning with threshold 1 leaves exactly one tree", () => {
  expect(createStringChart(7, 1).forest.edgeCount).toBe(13);
});

test("every decoder finds a tree that the grammar has memorised", () => {
  const tree = listToyTrees(5)[8];
  const copies = range(20).map(() => cutUniformly(listRules(tree), false));
  const { grammar } = createChain({ rules, probability }, copies, DIRICHLET, seededRandom(1));
  const chart = createStringChart(5);
  chart.computeInside(grammar);
  for (const decode of Object.values(DECODERS)) {
    const edges = decode(chart, () => sampleDerivations(chart, 100, seededRandom(1), grammar));
    expect(formatEdges(chart, edges)).toBe(formatToyTree(tree));
  }
});

test("the mean of two grammars has the mean count of every fragment", () => {
  const samples = [createRandomGrammar(PITMAN_YOR, 1), createRandomGrammar(PITMAN_YOR, 2)];
  const mean = createZeroGrammar(samples[0]);
  for (const sample of samples) addGrammar(mean, sample, 2);
  const [meanCounts, first, second] = [mean, ...samples].map(
    (grammar) =>
      new Map(
        [...sortByHeight(grammar)].map((e) => [
          formatToyTree(decodeFragment(grammar, symbols, e)),
          grammar.fragments.count[e],
        ]),
      ),
  );
  expect(meanCounts.size).toBe(new Set([...first.keys(), ...second.keys()]).size);
  for (const [text, count] of meanCounts)
    expect(2 * count).toBe((first.get(text) ?? 0) + (second.get(text) ?? 0));
  const tree = listToyTrees(4)[2];
  expect(computeTreeInside(mean, listRules(tree))).toBeCloseTo(
    Math.log(enumerateProposal(mean, tree)),
    11,
  );
});

test("with an empty cache, the split-head grammar is the DMV", () => {
  const random = seededRandom(1);
  const dmv = normalizeCounts(createGrammar(3, () => random.exponential()));
  const splitHead = new SplitHeadGrammar(range(3).map((tag) => ({ tag, word: null, share: 1 })));
  const grammar = createEmptyGrammar(
    splitHead.rules,
    splitHead.getRuleProbabilities(dmv),
    PITMAN_YOR,
  );
  for (const n of [1, 2, 3, 7]) {
    const tags = range(n).map(() => random.integer(3));
    const [chart, trees, arcs] = [
      new Chart(),
      createPosteriorFunction(dmv, dmvChart)(tags),
      [] as EdgeArc[],
    ];
    splitHead.fillForest(chart.forest, tags, arcs);
    expect(chart.computeInside(grammar)).toBeCloseTo(trees.logPartition(), 10);
    const posteriors = chart.computePosteriors();
    for (const { head, dependent } of arcs) {
      const sameArcs = arcs.filter((arc) => arc.head === head && arc.dependent === dependent);
      const expected = trees.marginals().at(head, dependent);
      expect(sum(sameArcs.map(({ edge }) => posteriors[edge]))).toBeCloseTo(expected, 10);
    }
  }
});
