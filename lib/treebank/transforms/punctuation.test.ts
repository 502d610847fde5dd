import { expect, test } from "vitest";
import { headsOf, parseConll, removePunctuation, sentenceOf } from "..";
import { formatRow, formatRows } from "../fixtures.testing";

test("dependents of removed words attach to the nearest remaining ancestor, and words are renumbered", () => {
  const tags = ["``", "NN", "$", "CD", "-LRB-", "VB", "."];
  const heads = [6, 6, 5, 3, 2, 0, 6];
  const sentence = sentenceOf(tags.map((xpos, i) => ({ form: xpos, xpos, head: heads[i] })));
  const result = removePunctuation(sentence);
  expect(result.words.map((word) => word.form)).toEqual(["NN", "CD", "VB"]);
  expect(headsOf(result)).toEqual([-1, 3, 1, 0]);
  expect(headsOf(sentence)).toEqual([-1, ...heads]);
});

test("UPOS takes precedence, and annotation with old IDs is removed", () => {
  const text = formatRows(
    "# sent_id = 1",
    "# text = ($5",
    "1 ( _ PUNCT _ _ 2 _ _ _",
    formatRow("2-3"),
    "2 $ _ SYM $ _ 0 _ 0:root _",
    formatRow(3),
  );
  expect(removePunctuation(parseConll(text)[0])).toEqual({
    comments: ["# sent_id = 1"],
    ...sentenceOf([{ form: "$", upos: "SYM", xpos: "$", head: 0 }, "w"]),
  });
});

test("punctuation in another tag set, or without a tag, is recognized by its form", () => {
  const words = [
    ["鸟", "NN"],
    ["。", "PU"],
    [",", "$,"],
    ["``", "Fe"],
    ["!", "_"],
    ["%", "SYM"],
    ["飞", "VV"],
  ];
  const result = removePunctuation(sentenceOf(words.map(([form, xpos]) => ({ form, xpos }))));
  expect(result.words.map((word) => word.form)).toEqual(["鸟", "%", "飞"]);
});
