import fc from "fast-check";
import { expect, test } from "vitest";
import {
  binarizeTree,
  bracketScore,
  parseBrackets,
  taggedWords,
  unbinarizeTree,
  walkTree,
} from "..";
import { PROPERTY_OPTIONS, createTreeArbitrary, formatTree, parseTree } from "../fixtures.testing";

const wide = "(TOP (S (VP (A a) (B b) (C c) (NP (D d)))))";
test.each([
  [{}, "(S (VP (A a) (@VP|A (B b) (@VP|A|B (C c) (NP (D d))))))"],
  [{ horizontal: 0, unary: "all" }, "(S+VP (A a) (@S+VP (B b) (@S+VP (C c) (NP+D d))))"],
  [{ horizontal: 1, direction: "left" }, "(S (VP (@VP|NP (@VP|C (A a) (B b)) (C c)) (NP (D d))))"],
  [
    { horizontal: 0, vertical: 2, unary: "phrases" },
    "(S+VP^TOP (A a) (@S+VP^TOP (B b) (@S+VP^TOP (C c) (NP^S+VP (D d)))))",
  ],
] as const)("%j", (options, expected) => {
  expect(formatTree(binarizeTree(parseTree(wide), options))).toBe(`(TOP ${expected})`);
});

test("the result is binary and reversible, even for labels that contain its separators", () => {
  const options = fc.record({
    direction: fc.constantFrom("left", "right"),
    horizontal: fc.constantFrom(0, 1, Infinity),
    vertical: fc.constantFrom(1, 2, 3),
    unary: fc.constantFrom("keep", "phrases", "all"),
  });
  fc.assert(
    fc.property(
      createTreeArbitrary(["TOP", "S", "@S", "A+B", "A^B", "ADVP|PRT", "%2b"]),
      options,
      (original, sampledOptions) => {
        const binary = binarizeTree(original, sampledOptions);
        walkTree(binary, {
          word() {},
          enter: ({ children }) => expect(children.length).toBeLessThan(3),
        });
        expect(unbinarizeTree(binary)).toEqual(original);
      },
    ),
    PROPERTY_OPTIONS,
  );
});

test("binarization keeps the probabilities of the treebank's grammar", () => {
  const corpus = parseBrackets(
    "(S (A a) (A a) (A a))".repeat(2) + "(S (A a) (A a) (A a) (A a))" + "(S (A a))".repeat(7),
  );
  const rules = corpus.map((original) => {
    const treeRules = [];
    walkTree(binarizeTree(original), {
      word() {},
      enter: ({ label, children }) =>
        treeRules.push(`${label} ${children.map((child) => child.label)}`),
    });
    return treeRules;
  });
  const countRules = (matches) => rules.flat().filter(matches).length;
  const computeProbability = (treeRules) =>
    treeRules.reduce(
      (p, rule) =>
        (p * countRules((other) => other === rule)) /
        countRules((other) => other.split(" ")[0] === rule.split(" ")[0]),
      1,
    );
  [0.2, 0.2, 0.1, 0.7].forEach((p, i) => expect(computeProbability(rules[i])).toBeCloseTo(p, 12));
});

test("a one-word tree binarizes, restores and scores", () => {
  const oh = parseTree("(TOP (UH Oh))");
  const restored = unbinarizeTree(binarizeTree(oh, { unary: "all" }));
  expect(restored).toEqual(oh);
  expect(bracketScore([oh], [restored])).toMatchObject({ precision: 1, recall: 1, f1: 1 });
});

test("a very wide phrase needs a Markov order", () => {
  const flat = parseTree(`(S ${"(A a)".repeat(5000)})`);
  expect(() => binarizeTree(flat)).toThrow("at most 1000");
  expect(taggedWords(binarizeTree(flat, { horizontal: 2 }))).toHaveLength(5000);
  expect(() => binarizeTree(flat, { horizontal: -1 })).toThrow("horizontal");
});
