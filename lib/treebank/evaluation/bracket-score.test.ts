import fc from "fast-check";
import { expect, test } from "vitest";
import { bracketCounts, bracketScore, foldTree, parseBrackets, taggedWords } from "..";
import { PROPERTY_OPTIONS, createTreeArbitrary } from "../fixtures.testing";

const scoreText = (gold, predicted, options?) =>
  bracketScore(parseBrackets(gold), parseBrackets(predicted), options);

test("punctuation, traces and empty phrases are deleted; parentheses, $ and # are kept", () => {
  const result = scoreText(
    "(S (NP (-NONE- *)) (X (`` ``) (A a) (, ,)) (: ;) ('' '') (-LRB- -LRB-) ($ $) (# #) (. .))",
    "(S (`` ``) (X (A a)) (Y (, ,) (: ;)) ('' '') (-LRB- -LRB-) ($ $) (# #) (. .))",
  );
  expect(result).toMatchObject({ f1: 1, goldBrackets: 2, words: 4 });
});

test.each([
  ["NP-SBJ-1", "NP=2", 1],
  ["ADVP", "PRT", 1],
  ["ADVP|PRT", "PRT", 0],
  ["ADVP|PRT", "ADVP", 0],
])("%s against %s scores %i", (gold, predicted, f1) => {
  expect(scoreText(`(${gold} (A a))`, `(${predicted} (B a))`).f1).toBe(f1);
  expect(scoreText(`(${gold} (A a))`, `(${predicted} (B a))`, { labelled: false }).f1).toBe(1);
});

test("brackets match as multisets, pooled over the corpus", () => {
  const result = scoreText("(X (X (A a))) (X (A a))", "(X (X (X (A a)))) (Y (A a))");
  expect(result).toMatchObject({ precision: 2 / 4, recall: 2 / 3, f1: 4 / 7, exactMatch: 0 });
});

test.each(["", "ROOT", "S1"])("the wrapper %j is counted only with countWrapper", (wrapper) => {
  const [gold, predicted] = ["VP", "PP"].map(
    (label) => `(${wrapper} (S (NP (A a)) (${label} (B b))))`,
  );
  expect(scoreText(gold, predicted).f1).toBe(2 / 3);
  expect(scoreText(gold, predicted, { countWrapper: true }).f1).toBe(3 / 4);
});

test("the length cutoff counts punctuation but not traces", () => {
  const [short, long] = ["(-NONE- *)", "(. .)"].map((last) => `(S ${"(A a)".repeat(40)} ${last})`);
  expect(scoreText(short + long, short + long)).toMatchObject({
    sentences: 2,
    short: { sentences: 1 },
  });
});

test("failed parses and word mismatches are excluded and counted", () => {
  const gold = "(S (A a) (. .))".repeat(4);
  const predicted = "(S (A a) (. .)) (()) (S (A a) (NN .)) (S (A b) (. .))";
  expect(scoreText(gold, predicted)).toMatchObject({ f1: 1, scored: 1, failed: 1, skipped: 2 });
  expect(scoreText(gold, predicted, { penalizeUnscored: true })).toMatchObject({
    precision: 1,
    recall: 1 / 4,
  });
});

test("corpora that do not correspond are rejected, citing both files", () => {
  const gold = parseBrackets("(S (A a))", { source: "gold" });
  const createScoreCall = (text) => () =>
    bracketScore(gold, parseBrackets(text, { source: "system" }));
  expect(createScoreCall("(A a) (A a)")).toThrow("1 gold trees (gold), but 2 predicted (system)");
  expect(createScoreCall("(S (A b))")).toThrow(/Nothing to score.*gold:1.*system:1/);
  expect(() => bracketScore([], [])).toThrow("Nothing to score");
});

test("crossings agree with their definition", () => {
  const collectSpans = (tree) => {
    const spans = [];
    let n = 0;
    foldTree(
      tree,
      () => [n, ++n],
      (_, parts) => spans[spans.push([parts[0][0], parts.at(-1)[1]]) - 1],
    );
    return spans;
  };
  fc.assert(
    fc.property(createTreeArbitrary(["X"]), createTreeArbitrary(["X"]), (first, second) => {
      const [gold, predicted] = [
        [first, second],
        [second, first],
      ].map((children) => ({ label: "X", children }));
      const expected = collectSpans(predicted).filter(([a, b]) =>
        collectSpans(gold).some(([c, d]) => (a < c && c < b && b < d) || (c < a && a < d && d < b)),
      );
      expect(bracketCounts([gold], [predicted])).toMatchObject([
        { crossingBrackets: expected.length, words: taggedWords(gold).length },
      ]);
    }),
    PROPERTY_OPTIONS,
  );
});
