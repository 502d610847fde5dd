import { expect, test } from "vitest";
import { bracketScore, compare, parseBrackets, withHeads } from "..";
import { createSentence } from "../fixtures.testing";

/** 400 sentences, of which those from `first` up to `end` are correct. */
const createSystemOutput = (first, end) =>
  Array.from({ length: 400 }, (_, i) => createSentence(i >= first && i < end ? [0, 1] : [2, 0]));
const gold = createSystemOutput(0, 400);

test("the interval and p agree with the normal approximation for paired data", () => {
  // The variant wins 40 sentences and loses 20: the standard error is √(0.1475 / 400) = 0.0192.
  const result = compare(gold, createSystemOutput(0, 200), createSystemOutput(20, 240), {
    metric: "uas",
  });
  expect(result).toMatchObject({
    baseline: 0.5,
    variant: 0.55,
    words: 800,
    convention: "conll2018",
  });
  expect(result.difference).toBeCloseTo(0.05, 12);
  expect(result.interval[0]).toBeCloseTo(0.0124, 2);
  expect(result.interval[1]).toBeCloseTo(0.0876, 2);
  expect(result.p).toBeCloseTo(0.01, 2);
});

test("a system does not differ from itself, and the seed fixes the result", () => {
  const compareVariant = (variant, seed) =>
    compare(gold, createSystemOutput(0, 200), variant, { metric: "las", seed, resamples: 200 });
  expect(compareVariant(createSystemOutput(0, 200), 1)).toMatchObject({
    difference: 0,
    interval: [0, 0],
    p: 1,
  });
  expect(compareVariant(createSystemOutput(9, 220), 1)).toEqual(
    compareVariant(createSystemOutput(9, 220), 1),
  );
  expect(compareVariant(createSystemOutput(9, 220), 1)).not.toEqual(
    compareVariant(createSystemOutput(9, 220), 2),
  );
});

test("only LAS depends on labels", () => {
  const mislabelled = gold.map((sentence) => withHeads(sentence, [-1, 0, 1], ["", "_", "x"]));
  const difference = (metric) =>
    compare(gold, gold, mislabelled, { metric, resamples: 10 }).difference;
  expect([difference("uas"), difference("las")]).toEqual([0, -0.5]);
});

test("bracket F1 is that of bracketScore, with failures counted", () => {
  const trees = parseBrackets("(S (X (A a)) (B b))".repeat(3));
  const baseline = parseBrackets("(S (A a) (B b)) (S (Y (A a)) (B b)) (())");
  expect(compare(trees, baseline, trees, { metric: "f1" })).toMatchObject({
    difference: 1 - bracketScore(trees, baseline, { penalizeUnscored: true }).f1,
    failed: { baseline: 1, variant: 0 },
  });
});

test.each([
  ["fails on", "(S (Y (A a)) (B b))", "(())"],
  ["changes the words of", "(S (Y (A a)) (B b))", "(S (A a))"],
  ["fails on entirely wrong parses of", "(Z (Y (Y (A a))) (Y (B b)))", "(())"],
])("a system that %s its wrong sentences gains nothing", (_, wrong, replacement) => {
  const correct = "(S (X (A a)) (B b))";
  const [trees, attempting, abstaining] = [correct, wrong, replacement].map((text) =>
    parseBrackets((correct + text).repeat(20)),
  );
  const options = { metric: "f1", resamples: 200 } as const;
  const { difference, interval } = compare(trees, attempting, abstaining, options);
  expect(difference).toBeLessThanOrEqual(0);
  expect(interval[0]).toBeLessThanOrEqual(0);
  expect(compare(trees, abstaining, attempting, options).difference).toBeCloseTo(-difference, 12);
  expect(
    compare(trees, attempting, abstaining, { ...options, penalizeUnscored: false }).variant,
  ).toBe(1);
  expect(bracketScore(trees, abstaining).f1).toBe(1);
});

test("a system whose words all differ from the gold is rejected", () => {
  const [trees, other] = ["(S (A a))", "(S (A b))"].map((text) => parseBrackets(text.repeat(2)));
  expect(() => compare(trees, trees, other, { metric: "f1" })).toThrow("every tree of the variant");
});

test("a mismatched metric or a single sentence is rejected", () => {
  expect(() => compare(gold, gold, gold, { metric: "f1" as never })).toThrow("bracketed trees");
  expect(() => compare(gold, gold, gold, { metric: "UAS" as never })).toThrow('"uas", "las", "f1"');
  const one = [createSentence([0])];
  expect(() => compare(one, one, one, { metric: "uas" })).toThrow("at least two");
});
