import { describe, expect, test } from "vitest";
import { attachmentCounts, attachmentScore, parseConll, sentenceOf, withHeads } from "..";
import { createSentence, formatRow, formatRows } from "../fixtures.testing";

const gold = sentenceOf([
  { form: "Go", upos: "VERB", xpos: "VB", head: 0, deprel: "root" },
  { form: "home", upos: "ADV", xpos: "RB", head: 1, deprel: "obl:tmod" },
  { form: ".", upos: "PUNCT", xpos: ".", head: 1, deprel: "punct" },
]);
const createPrediction = (label) =>
  withHeads(sentenceOf(["Go", "home", "."]), [-1, 0, 1, 2], ["", "root", label, "punct"]);

test.each([
  ["conll2018", 3, 2 / 3],
  ["conll2007", 3, 1 / 3],
  ["conll2009", 3, 1 / 3],
  ["conllx", 2, 1 / 2],
  ["ptb", 2, 1 / 2],
  ["ud-no-punct", 2, 1],
] as const)("%s scores %i words of `Go home .`", (convention, words, lasWithoutSubtype) => {
  const score = attachmentScore([gold], [createPrediction("obj")], { convention });
  expect(score).toMatchObject({ uas: 2 / words, las: 1 / words, words, convention });
  expect(attachmentScore([gold], [createPrediction("obl")], { convention }).las).toBe(
    lasWithoutSubtype,
  );
});

test("the default is CoNLL 2018, and label matching can be overridden", () => {
  expect(attachmentScore([gold], [gold])).toMatchObject({
    convention: "conll2018",
    labels: "universal",
  });
  const options = { convention: "ud-no-punct", labels: "whole" } as const;
  expect(attachmentScore([gold], [createPrediction("obl")], options)).toMatchObject({
    las: 1 / 2,
    ...options,
  });
});

test("CoNLL-X excludes forms that are wholly Unicode punctuation", () => {
  const isScored = (form) => {
    const sentence = sentenceOf([
      { form: "a", head: 0 },
      { form, head: 1 },
    ]);
    return attachmentScore([sentence], [sentence], { convention: "conllx" }).words === 2;
  };
  expect(["%", "''", "。", "$", "-LRB-", "``"].filter(isScored)).toEqual(["$", "-LRB-", "``"]);
});

test("a convention for another tag set is rejected", () => {
  const removeColumn = (column) => [
    sentenceOf(gold.words.map((word) => ({ ...word, [column]: "_" }))),
  ];
  expect(() => attachmentScore(removeColumn("xpos"), [gold], { convention: "ptb" })).toThrow(
    "tag set",
  );
  expect(() =>
    attachmentScore(removeColumn("upos"), [gold], { convention: "ud-no-punct" }),
  ).toThrow("tag set");
});

describe.each(["ptb", "ud-no-punct"] as const)("the tag-set check of %s", (convention) => {
  function scoreWords(...words) {
    const corpus = [
      sentenceOf(words.map(([form, upos, xpos = upos]) => ({ form, upos, xpos, head: 0 }))),
    ];
    return attachmentScore(corpus, corpus, { convention });
  }

  test.each(["。", "，", "،", "।", "።", "?", "「", "»", "……"])("rejects %s tagged PU", (form) => {
    expect(() => scoreWords(["鸟", "NN"], [form, "PU"])).toThrow("tag set");
  });

  test("rejects a tag set that shares only some punctuation tags", () => {
    expect(() => scoreWords(["a", "NN"], [",", "PUNCT", ","], [".", "SENT"])).toThrow("tag set");
  });

  test("accepts symbols in a corpus without punctuation", () => {
    expect(
      scoreWords(["%", "SYM", "NN"], ["&", "CCONJ", "CC"], [":", "SYM"], ["/", "SYM", "Z"]).words,
    ).toBe(4);
  });
});

test("scores pool words, and counts are per sentence", () => {
  const [expected, predicted] = [
    [createSentence([0]), createSentence([0, 1, 1])],
    [createSentence([0]), createSentence([2, 0, null])],
  ];
  expect(attachmentScore(expected, predicted).uas).toBe(1 / 4);
  expect(attachmentCounts(expected, predicted)).toMatchObject([
    { words: 1, correctHeads: 1 },
    { words: 3, correctHeads: 0 },
  ]);
});

test("CoNLL 2018 aligns by characters, and other conventions cite both files", () => {
  const expected = parseConll(
    formatRows(
      formatRow(1, 0, "Ve"),
      formatRow("2-3", "_", "al"),
      formatRow(2, 4, "a"),
      formatRow(3, 4, "el"),
      formatRow(4, 1, "mar"),
      "",
      formatRow(1, 0, "10~000"),
    ),
    { source: "gold" },
  );
  const predicted = parseConll(
    formatRows(
      formatRow(1, 0, "Ve"),
      formatRow("2-3", "_", "al"),
      formatRow(2, 4, "A"),
      formatRow(3, 4, "l"),
      formatRow(4, 1, "mar"),
      formatRow(5, 1, "10"),
      formatRow(6, 5, "000"),
    ),
    { source: "system" },
  );
  expect(attachmentScore(expected, predicted)).toMatchObject({
    uas: 6 / 11,
    words: 5,
    predictedWords: 6,
  });
  expect(attachmentCounts(expected, predicted).map((counts) => counts.predictedWords)).toEqual([
    4, 2,
  ]);
  expect(() => attachmentScore(expected, predicted, { convention: "conllx" })).toThrow(
    /"a".*gold:1.*"A".*system:1/,
  );
  expect(() => attachmentScore(expected, expected.slice(0, 1), { convention: "conllx" })).toThrow(
    "2 gold sentences (gold), but 1",
  );
  predicted[0].words[5].form = "001";
  expect(() => attachmentScore(expected, predicted)).toThrow(/texts differ.*gold:7.*system:1/);
});

test("unusable input is rejected", () => {
  expect(() => attachmentScore([createSentence([null])], [createSentence([0])])).toThrow(
    "no head in gold sentence 1",
  );
  expect(() => attachmentScore([createSentence([0])], [createSentence([2])])).toThrow(
    "out of range",
  );
  expect(() => attachmentScore([], [])).toThrow("Nothing to score");
  expect(() => attachmentScore([gold], [gold], { convention: "x" as never })).toThrow(
    '"conll2018"',
  );
});
