import { describe, expect, test } from "vitest";
import { contextFreeGrammar, parses, sparseMap } from "..";
import { testDistributionContract } from "../contract.testing";
import { computeCartesianProduct, createRange } from "../enumeration.testing";

/** "S A B" is S → A B, and a lower-case child is a word. */
function parseRule(text, probability = 1) {
  const [parent, ...children] = text.split(" ");
  const score = Math.log(probability);
  return /^[a-z]/.test(children[0])
    ? { parent, word: children[0], score }
    : { parent, children, score };
}

describe("an ambiguous grammar with unary, binary and ternary rules", () => {
  const grammar = contextFreeGrammar(
    ["S A B", "S A A", "S B A S", "S A", "A B", "A A B", "A a", "B b", "B a"].map((text) =>
      parseRule(text),
    ),
  );
  const createSentence = (n) => createRange(n).map((i) => (i % 3 === 1 ? "b" : "a"));

  function enumerateSequences(symbols, start, end, words) {
    if (symbols.length === 1)
      return enumerateParses(symbols[0], start, end, words).map((only) => [only]);
    return createRange(end - start - 1, start + 1).flatMap((split) =>
      computeCartesianProduct([
        enumerateParses(symbols[0], start, split, words),
        enumerateSequences(symbols.slice(1), split, end, words),
      ]).map(([first, rest]) => [first, ...rest]),
    );
  }

  function enumerateParses(label, start, end, words) {
    const symbol = grammar.symbols.indexOf(label);
    const constituent = [0, start, end, symbol];
    return grammar.rules.flatMap(({ parent, children, word }, position) => {
      if (parent !== label) return [];
      if (!children) {
        const isMatch = end === start + 1 && words[start] === word;
        return isMatch
          ? [{ tree: { label, children: [word] }, parts: [constituent, [2, start, symbol]] }]
          : [];
      }
      return enumerateSequences(children, start, end, words).map((childParses) => ({
        tree: { label, children: childParses.map(({ tree }) => tree) },
        parts: [
          constituent,
          [1, grammar.structure.phrasal.indexOf(position)],
          ...childParses.flatMap(({ parts }) => parts),
        ],
      }));
    });
  }

  testDistributionContract({
    maxSize: 5,
    build: (n, sampleScore) =>
      parses(grammar.withScores(sampleScore), createSentence(n), { constituents: sampleScore }),
    enumerate: (n) =>
      enumerateParses("S", 0, n, createSentence(n)).map(({ tree, parts }) => ({
        structure: { tree },
        parts,
      })),
  });

  test("a rule's expected count is the derivative of log Z with respect to its score", () => {
    const computeLogZ = (position, score) =>
      parses(
        grammar.withScores((_, i) => (i === position ? score : 0)),
        createSentence(5),
      ).logPartition();
    parses(grammar, createSentence(5))
      .ruleCounts()
      .forEach((count, position) => {
        expect(count).toBeCloseTo(
          (computeLogZ(position, 1e-5) - computeLogZ(position, -1e-5)) / 2e-5,
          6,
        );
      });
  });

  test("no parse improves on SparseMAP's mixture", () => {
    const all = parses(grammar, createSentence(4), {
      constituents: (start, end) => Math.sin(3 * start + end) / 4,
    });
    const { marginals, support, converged } = sparseMap(all);
    const computeResidual = ({ parts }) =>
      parts.reduce(
        (total, [table, ...index]) =>
          total + all.tables[table].at(...index) - (table === 0 ? marginals.at(...index) : 0),
        0,
      );
    const enumeratedParses = enumerateParses("S", 0, 4, createSentence(4));
    const best = Math.max(...enumeratedParses.map(computeResidual));
    expect([converged, support.length > 1]).toEqual([true, true]);
    for (const { tree } of support) {
      expect(
        computeResidual(
          enumeratedParses.find((each) => JSON.stringify(each.tree) === JSON.stringify(tree)),
        ),
      ).toBeCloseTo(best, 8);
    }
  });

  test("no constituent crosses a known bracket", () => {
    const all = parses(grammar, createSentence(3));
    const sumCrossingMarginals = (trees) =>
      grammar.symbols.reduce((total, _, symbol) => total + trees.marginals().at(0, 2, symbol), 0);
    expect(sumCrossingMarginals(all)).toBeGreaterThan(0);
    expect(sumCrossingMarginals(all.given({ spans: [[1, 3]] }))).toBe(0);
  });
});

test("a sentence with no parse has weight 0, and the error names the cause", () => {
  const grammar = contextFreeGrammar([parseRule("S A B"), parseRule("A a"), parseRule("B b")]);
  expect(parses(grammar, ["b", "a"]).logPartition()).toBe(-Infinity);
  expect(() => parses(grammar, ["b", "a"]).argmax()).toThrow(/lead from S to "b a"/);
  expect(() => parses(grammar, ["a", "__proto__"]).argmax()).toThrow(
    /no rule generates the word "__proto__"/,
  );
});

test("binarization preserves the probabilities of long and unary rules", () => {
  const original = [parseRule("S A A A", 0.3), parseRule("S A", 0.7), parseRule("A a")];
  const binarized = [
    parseRule("S A X", 0.3),
    parseRule("X A A"),
    parseRule("S A", 0.7),
    parseRule("A a"),
  ];
  for (const grammar of [original, binarized].map((rules) => contextFreeGrammar(rules))) {
    expect(Math.exp(parses(grammar, ["a", "a", "a"]).logPartition())).toBeCloseTo(0.3, 12);
    expect(Math.exp(parses(grammar, ["a"]).logPartition())).toBeCloseTo(0.7, 12);
  }
});

test("a tree outside the grammar has probability 0, and one over other words is rejected", () => {
  const trees = parses(contextFreeGrammar([parseRule("S A"), parseRule("A a")]), ["a"]);
  expect(trees.logProb({ label: "S", children: ["a"] })).toBe(-Infinity);
  expect(trees.logProb({ label: "A", children: ["a"] })).toBe(-Infinity);
  expect(() => trees.logProb({ label: "A", children: ["b"] })).toThrow(/over "b", not "a"/);
});

test.each([
  [/cycle among S, A/, [parseRule("S A"), parseRule("A S"), parseRule("A a")]],
  [/"B" in S → B has no rule/, [parseRule("S B")]],
  [/S → "a" twice/, [parseRule("S a"), parseRule("S a")]],
  [/Rule 0 needs/, [{ parent: "S", children: [] }]],
  [/S → "a" is NaN/, [parseRule("S a", -1)]],
])("an invalid grammar is rejected: %s", (message, rules) => {
  expect(() => contextFreeGrammar(rules)).toThrow(message);
});

test.each([["S -> N V"], [["S -> N V"]], [{ S: ["N", "V"] }], [[null]], [undefined]])(
  "%j is neither an array of rules nor a grammar",
  (rules) => {
    expect(() => contextFreeGrammar(rules)).toThrow("takes an array of rules");
    expect(() => parses(rules, ["owls"])).toThrow("returned by contextFreeGrammar");
  },
);
