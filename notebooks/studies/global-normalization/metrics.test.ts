import { withHeads } from "treelab";
import { expect, test } from "vitest";
import { parseTokens } from "../shared/examples";
import { computeMetrics } from "./metrics";

test.each(["upos", "xpos"])("tagging accuracy reads %s if only it is annotated", (column) => {
  const parseAll = (...texts) => texts.map((text) => parseTokens(text, [column]));
  const [gold, predicted] = [parseAll("a/A b/B c/C", "d/D"), parseAll("a/A b/A c/C", "d/D")];
  const expected = { points: [200, 100], total: [3, 1], score: 75 };
  expect(computeMetrics("Tagging", gold, predicted)).toEqual(expected);
});

test("parsing counts punctuation, and LAS needs the label too", () => {
  const sentence = parseTokens("a b c .", []);
  const gold = withHeads(sentence, [-1, 2, 0, 2, 2], ["_", "nsubj", "root", "obj", "punct"]);
  const parsed = withHeads(sentence, [-1, 2, 0, 2, 3], ["_", "obj", "root", "obj", "punct"]);
  const expected = { points: [300], total: [4], score: 75, las: 50 };
  expect(computeMetrics("Parsing", [gold], [parsed])).toEqual(expected);
});

test("compression has F1 on the kept words, exact matches and empty outputs", () => {
  const createCompression = (mask) => ({
    ...parseTokens("a b c .", []),
    keep: [...mask].map((bit) => bit === "1"),
  });
  const gold = ["1101", "1101", "1001"].map(createCompression);
  const predicted = ["1101", "0001", "0111"].map(createCompression);
  expect(computeMetrics("Compression", gold, predicted)).toEqual({
    points: [600, 200, 200],
    total: [6, 4, 5],
    score: 1000 / 15,
    exact: [100, 0, 0],
    empty: [0, 100, 0],
    sentences: [1, 1, 1],
  });
});
