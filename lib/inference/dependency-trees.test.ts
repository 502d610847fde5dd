import { describe, expect, test } from "vitest";
import { seededRandom } from "../math";
import { arcScores, labelledArcScores, projectiveTrees, siblingScores, spanningTrees } from ".";
import { testDistributionContract } from "./contract.testing";
import {
  enumerateTrees,
  listArcs,
  computeCartesianProduct,
  listSiblings,
  createRange,
} from "./enumeration.testing";

const LABEL_COUNT = 2;

describe.each(["one", "many"])("with %s root(s)", (roots) => {
  describe.each([
    { name: "projective trees", projective: true },
    { name: "projective trees with siblings", projective: true, siblings: true },
    { name: "spanning trees" },
    {
      name: "labelled projective trees with siblings",
      projective: true,
      siblings: true,
      labelled: true,
    },
    { name: "labelled spanning trees", labelled: true },
  ])("$name", ({ projective, siblings, labelled }) => {
    testDistributionContract({
      maxSize: labelled ? 3 : 5,
      build: (n, sampleScore) =>
        (projective ? projectiveTrees : spanningTrees)(
          labelled ? labelledArcScores(n, LABEL_COUNT, sampleScore) : arcScores(n, sampleScore),
          {
            roots,
            siblings: siblings && siblingScores(n, sampleScore),
          },
        ),
      enumerate: (n) =>
        enumerateTrees(n, { roots, projective }).flatMap((heads) =>
          (labelled
            ? computeCartesianProduct([[-1], ...createRange(n).map(() => createRange(LABEL_COUNT))])
            : [undefined]
          ).map((labels) => ({
            structure: { heads, labels },
            parts: [
              ...listArcs(heads).map(([head, dep]) =>
                labels ? [0, head, dep, labels[dep]] : [0, head, dep],
              ),
              ...(siblings ? listSiblings(heads).map((part) => [1, ...part]) : []),
            ],
          })),
        ),
    });
  });
});

/** Arcs score 0 unless listed as "head>dep". */
const createArcs = (n, scores) => arcScores(n, (head, dep) => scores[`${head}>${dep}`] ?? 0);

test("the enumerator finds the known numbers of trees", () => {
  const countTrees = (options) => createRange(5, 1).map((n) => enumerateTrees(n, options).length);
  expect(countTrees({ roots: "one", projective: true })).toEqual([1, 2, 7, 30, 143]);
  expect(countTrees({ roots: "many", projective: true })).toEqual([1, 3, 12, 55, 273]);
  expect(countTrees({ roots: "one" })).toEqual([1, 2, 9, 64, 625]);
  expect(countTrees({ roots: "many" })).toEqual([1, 3, 16, 125, 1296]);
});

describe.each([projectiveTrees, spanningTrees])("%o", (trees) => {
  test("one root is enforced when two roots score higher", () => {
    const arcs = createArcs(2, { "0>1": 5, "0>2": 4, "1>2": 1 });
    expect(trees(arcs, { roots: "one" }).argmax()).toEqual({ heads: [-1, 0, 1], score: 6 });
    expect(trees(arcs, { roots: "one" }).logPartition()).toBeCloseTo(6.126928, 6);
    expect(trees(arcs, { roots: "many" }).argmax()).toEqual({ heads: [-1, 0, 0], score: 9 });
    expect(trees(arcs, { roots: "many" }).logPartition()).toBeCloseTo(9.054985, 6);
  });

  test.each([0, 1e6, -1e6])("negative scores yield the same tree with %d added", (constant) => {
    const base = createArcs(2, { "0>1": -1, "0>2": -2, "1>2": -3, "2>1": -1 });
    const arcs = arcScores(2, (head, dep) => base.at(head, dep) + constant);
    expect(trees(arcs, { roots: "one" }).argmax()).toEqual({
      heads: [-1, 2, 0],
      score: 2 * constant - 3,
    });
  });

  test("one word has one tree", () => {
    const distribution = trees(createArcs(1, { "0>1": 2 }), { roots: "one" });
    expect([
      distribution.argmax().heads,
      distribution.logPartition(),
      distribution.entropy(),
    ]).toEqual([[-1, 0], 2, 0]);
  });

  test("a partial tree keeps the trees that contain it", () => {
    const random = seededRandom(1);
    const all = trees(
      labelledArcScores(4, 3, () => random.normal()),
      { roots: "one" },
    );
    const partial = { heads: [-1, null, 3, null, null], labels: [-1, null, 1, null, null] };
    expect(all.given(partial).marginals().at(3, 2, 1)).toBeCloseTo(1, 12);
    expect(Math.exp(all.logProb(partial))).toBeCloseTo(all.marginals().at(3, 2, 1), 12);
  });

  test("heads outside the family have probability 0", () => {
    const one = trees(createArcs(3, {}), { roots: "one" });
    for (const heads of [
      [-1, 0, 0, 1],
      [-1, 2, 1, 0],
      [-1, 1, 0, 2],
    ])
      expect(one.logProb(heads)).toBe(-Infinity);
    expect(one.logProb([-1, 3, 0, 2]) > -Infinity).toBe(trees === spanningTrees);
  });

  test("invalid arguments throw descriptive errors", () => {
    const arcs = createArcs(2, {});
    expect(() => trees(arcs)).toThrow(/roots must be "one" or "many"/);
    expect(() => trees([[0]], { roots: "one" })).toThrow(/arcScores/);
    const one = trees(arcs, { roots: "one" });
    expect(() => one.logProb([0, 1])).toThrow(/Expected 3 heads/);
    expect(() => one.logProb([-1, 0, 7])).toThrow(/head of word 2 is 7/);
    expect(() => one.marginals().at(3, 1)).toThrow(/no cell \(3, 1\) in a 3 × 3/);
    expect(() => one.klDivergence(trees(arcs, { roots: "many" }))).toThrow(/cannot be compared/);
    expect(() => one.klDivergence(trees(createArcs(3, {}), { roots: "one" }))).toThrow(/4 × 4/);
  });

  test("later calls do not mutate earlier results", () => {
    const random = seededRandom(1);
    const createDistribution = (n) =>
      trees(
        arcScores(n, () => random.normal()),
        { roots: "one" },
      );
    const retained = createDistribution(6);
    const results = [
      retained.marginals(),
      retained.argmax(),
      retained.hessianProduct(retained.marginals()),
    ];
    const copies = structuredClone(results);
    for (const n of [6, 120, ...createRange(300).map(() => 6)]) createDistribution(n).marginals();
    expect(structuredClone(results)).toEqual(copies);
    expect(retained.marginals()).toEqual(results[0]);
  });

  test("a sentence past the memory limit is rejected", () => {
    expect(() =>
      trees(
        arcScores(20_000, () => 0),
        { roots: "one" },
      ),
    ).toThrow(/1 GiB/);
  });
});

test("forbidden arcs leave one projective tree, with no entropy", () => {
  const trees = projectiveTrees(createArcs(3, { "0>1": -Infinity, "0>3": -Infinity }), {
    roots: "one",
  });
  expect(trees.topK(5)).toEqual([{ heads: [-1, 2, 0, 2], score: 0 }]);
  expect([trees.entropy(), trees.marginals().at(0, 1)]).toEqual([0, 0]);
});

test("an empty sentence and invalid scores are rejected by name", () => {
  expect(() => arcScores(0, () => 0)).toThrow("n must be an integer from 1, got 0.");
  expect(() => createArcs(3, { "2>3": NaN })).toThrow(/arc 2 → 3 is NaN/);
  expect(() => createArcs(3, { "0>1": Infinity })).toThrow(/arc 0 → 1 is Infinity/);
  expect(() => arcScores(1, () => undefined)).toThrow(/arc 0 → 1 is undefined/);
  expect(() => siblingScores(3, () => NaN)).toThrow(/siblings 1 and 2 under 0/);
});

test("a chart past the memory limit is rejected", () => {
  expect(() =>
    projectiveTrees(
      arcScores(2500, () => 0),
      { roots: "one" },
    ),
  ).toThrow(/2500 words.*1 GiB/);
});

test("log Z is correct for 400 words, whose tree count overflows a double", () => {
  const n = 400;
  const computeLogFactorial = (k) => createRange(k, 1).reduce((total, i) => total + Math.log(i), 0);
  const logCount =
    computeLogFactorial(3 * n - 2) -
    computeLogFactorial(n - 1) -
    computeLogFactorial(2 * n - 1) -
    Math.log(n);
  const trees = projectiveTrees(
    arcScores(n, () => 0),
    { roots: "one" },
  );
  expect(trees.logPartition()).toBeCloseTo(logCount, 8);
  expect(trees.marginals().values.reduce((total, p) => total + p)).toBeCloseTo(n, 8);
});
