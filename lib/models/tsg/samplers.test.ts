import countBy from "lodash/countBy";
import range from "lodash/range";
import sum from "lodash/sum";
import { describe, expect, test } from "vitest";
import { loadBracketTreebank } from "../../../datasets";
import { mean, seededRandom } from "../../math";
import { cutUniformly, internDerivation, expandDerivation } from "./derivation";
import { sampleGamma, logGamma } from "./gamma";
import { createEmptyGrammar, type Hyperparameters, sortByHeight } from "./grammar";
import { runSweep } from "./sampler";
import {
  resolveSegmentationSettings,
  createSegmenter,
  tsgChain,
  type TsgChainOptions,
} from "./segmentation";
import { decodeFragment, encodeTrees } from "./symbols";
import { prepareTrees, TREEBANK_DEFAULTS } from "./treebank";
import { DIRICHLET, PITMAN_YOR, TOY_TREES, getToyBase, computeToyJoint } from "./tsg.testing";

const PRIORS = { dirichlet: DIRICHLET, "pitman-yor": PITMAN_YOR };
const formatCuts = (cuts: boolean[][]): string => cuts.flat().map(Number).join("");

function createToyChain(
  prior: keyof typeof PRIORS,
  options: TsgChainOptions,
): ReturnType<typeof tsgChain> {
  const fixed = { prior, ...PRIORS[prior], hyperparameters: "fixed" } as const;
  return tsgChain(TOY_TREES, { ...fixed, base: getToyBase, ...options });
}

function computeTotalVariation(prior: keyof typeof PRIORS, options: TsgChainOptions) {
  const chain = createToyChain(prior, options);
  const visits: string[] = [];
  while (visits.length < 40_000) {
    chain.sweep();
    visits.push(formatCuts(chain.cuts()));
  }
  const [joint, counts] = [computeToyJoint(PRIORS[prior]), countBy(visits)];
  const total = sum([...joint.values()]);
  return sum([...joint].map(([cuts, p]) => Math.abs(p / total - (counts[cuts] ?? 0) / 40_000))) / 2;
}

describe("the toy corpus", () => {
  test.each([
    ["dirichlet", 0.00286847657, 0.0694031795, 0.0271441703],
    ["pitman-yor", 0.00390499809, 0.0356412272, 0.0276080801],
  ] as const)("has the known %s posterior", (prior, corpus, allCut, noneCut) => {
    const joint = computeToyJoint(PRIORS[prior]);
    const total = sum([...joint.values()]);
    expect(joint.size).toBe(64);
    expect(total).toBeCloseTo(corpus, 10);
    expect(joint.get("111111")! / total).toBeCloseTo(allCut, 9);
    expect(joint.get("000000")! / total).toBeCloseTo(noneCut, 9);
  });

  test.each([
    ["blocked", "dirichlet", "minimal"],
    ["blocked", "pitman-yor", "maximal"],
    ["local", "dirichlet", "maximal"],
    ["local", "pitman-yor", "minimal"],
  ] as const)(
    "the %s sampler finds the %s posterior from the %s start",
    (sampler, prior, start) => {
      expect(computeTotalVariation(prior, { sampler, start })).toBeLessThan(0.02);
    },
  );

  test("without the Metropolis–Hastings correction, the blocked sampler is biased", () => {
    const distance = computeTotalVariation("dirichlet", { sampler: "uncorrected" });
    expect(distance).toBeCloseTo(0.13, 1);
  });

  test("the initial states cut every node, or none", () => {
    expect(formatCuts(createToyChain("dirichlet", { start: "minimal" }).cuts())).toBe("111111");
    expect(formatCuts(createToyChain("dirichlet", { start: "maximal" }).cuts())).toBe("000000");
  });

  test("the reported likelihood is the joint probability of the cuts", () => {
    const [chain, joint] = [createToyChain("dirichlet", {}), computeToyJoint(DIRICHLET)];
    for (let i = 0; i < 100; i++) {
      const { logLikelihood } = chain.sweep();
      expect(logLikelihood).toBeCloseTo(Math.log(joint.get(formatCuts(chain.cuts()))!), 10);
    }
  });

  test("under Pitman–Yor it is the joint probability whenever the seating is unique", () => {
    const [chain, joint] = [createToyChain("pitman-yor", {}), computeToyJoint(PITMAN_YOR)];
    const errors: number[] = [];
    for (let i = 0; i < 300; i++) {
      const { logLikelihood, fragments } = chain.sweep();
      if (fragments < chain.derivations().flat().length) continue;
      errors.push(Math.abs(logLikelihood - Math.log(joint.get(formatCuts(chain.cuts()))!)));
    }
    expect(errors.length).toBeGreaterThan(20);
    expect(Math.max(...errors)).toBeLessThan(1e-10);
  });

  test("sampled hyperparameters have the posterior means that quadrature gives", () => {
    const listMidpoints = (n: number): number[] => range(n).map((i) => (i + 0.5) / n);
    // Quantiles of the Gamma(1, 1) prior, so that every point of the grid has one prior weight.
    const grid = listMidpoints(12).flatMap((u) =>
      listMidpoints(6).flatMap((discount) =>
        listMidpoints(6).map((stop) => ({ concentration: -Math.log(1 - u), discount, stop })),
      ),
    );
    const weights = grid.map((point) => sum([...computeToyJoint(point).values()]));

    const corpus = encodeTrees(TOY_TREES);
    corpus.probability = Float64Array.from(corpus.words, (word) => (word === null ? 0.4 : 0.6));
    const segmenter = createSegmenter(corpus, resolveSegmentationSettings({ prior: "pitman-yor" }));
    const random = seededRandom(1);
    const chain = segmenter.initialize(random);
    const samples: Hyperparameters[] = [];
    while (samples.length < 10_000) {
      runSweep(chain, segmenter, random);
      const { concentration, discount, stop } = chain.grammar;
      samples.push({ concentration: concentration[0], discount: discount[0], stop: stop[0] });
    }
    for (const name of ["concentration", "discount", "stop"] as const) {
      const expected = sum(grid.map((point, i) => point[name] * weights[i])) / sum(weights);
      expect(mean(samples.map((sample) => sample[name])) / expected).toBeCloseTo(1, 1);
    }
  });
});

describe.each([
  ["blocked", "maximal", "dirichlet"],
  ["local", "minimal", "pitman-yor"],
] as const)("a %s chain from the %s start", (sampler, start, prior) => {
  async function runChain(size: number, sweeps: number) {
    const { train } = await loadBracketTreebank("sample");
    const corpus = prepareTrees(train.slice(0, size), TREEBANK_DEFAULTS);
    const segmenter = createSegmenter(
      corpus,
      resolveSegmentationSettings({ sampler, start, prior }),
    );
    const random = seededRandom(1);
    const chain = segmenter.initialize(random);
    for (let i = 0; i < sweeps; i++) runSweep(chain, segmenter, random);
    return { corpus, chain };
  }

  test("keeps the counts, tables and references that its cuts imply", async () => {
    const { corpus, chain } = await runChain(100, 10);
    const { grammar, derivations, seating } = chain;
    const rebuilt = createEmptyGrammar(corpus.rules, corpus.probability, DIRICHLET);
    const uses = derivations.flatMap((derivation, i) => {
      const { cuts } = expandDerivation(grammar, derivation);
      return internDerivation(rebuilt, { ...cutUniformly(corpus.trees[i], true), cuts });
    });
    const expected = countBy(uses, (e) => JSON.stringify(decodeFragment(rebuilt, corpus, e)));
    const live = [...sortByHeight(grammar)];
    expect(live.length).toBe(sortByHeight(rebuilt).length);
    expect(sum([...grammar.count])).toBe(uses.length);
    for (const e of live) {
      const count = expected[JSON.stringify(decodeFragment(grammar, corpus, e))] ?? 0;
      const sizes = (seating[e] ?? []).flatMap((size, bin, histogram) =>
        bin % 2 ? [] : new Array(histogram[bin + 1]).fill(size),
      );
      expect([grammar.fragments.count[e], sum(sizes)]).toEqual([count, count]);
      expect(grammar.fragments.tables[e]).toBe(sizes.length);
    }
  });

  test("never allocates more fragment ids than the corpus has nodes, and one proposal", async () => {
    const { corpus, chain } = await runChain(8, 1000);
    const nodes = corpus.trees.map(({ length }) => length);
    expect(chain.grammar.fragments.used).toBeLessThanOrEqual(sum(nodes) + Math.max(...nodes) + 1);
  });
});

test("log Γ has its known values", () => {
  expect(logGamma(0.5)).toBeCloseTo(Math.log(Math.PI) / 2, 12);
  expect(logGamma(1e-9)).toBeCloseTo(-Math.log(1e-9), 8);
  for (const n of [1, 2, 10, 100])
    expect(logGamma(n)).toBeCloseTo(sum(range(1, n).map(Math.log)), 11);
});

test.each([1, 7.5])("Gamma(%d) samples have that mean and variance", (shape) => {
  const random = seededRandom(1);
  const samples = range(50_000).map(() => sampleGamma(shape, random));
  expect(mean(samples) / shape).toBeCloseTo(1, 1.5);
  expect(mean(samples.map((x) => (x - shape) ** 2)) / shape).toBeCloseTo(1, 1);
});
