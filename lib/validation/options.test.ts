import { expect, test } from "vitest";
import * as treelab from "..";
import { formatSuggestion } from "./options";

const sentences = ["a", "b"].map((form) => treelab.sentenceOf([{ form, head: 0 }]));
const trees = treelab.parseBrackets("(S (N a)) (S (N b))");
const arcs = treelab.arcScores(2, () => 0);
const distribution = treelab.projectiveTrees(arcs, { roots: "one" });
const pairs = treelab.pairScores(arcs, { grandparent: () => 0 });
const rules = [{ parent: "S", word: "a", score: 0 }];

test.each([
  ["parseConll", [""], "format"],
  ["formatConll", [sentences], "format"],
  ["parseBrackets", [""], "onePerLine"],
  ["removePunctuation", [sentences[0]], "isPunctuation"],
  ["binarizeTree", [trees[0]], "horizontal"],
  ["toDependencies", [trees[0]], "rules"],
  ["attachmentScore", [sentences, sentences], "convention"],
  ["bracketScore", [trees, trees], "labelled"],
  ["bootstrap", [[2], () => 0], "resamples"],
  ["projectiveTrees", [arcs], "siblings"],
  ["spanningTrees", [arcs], "roots"],
  ["sparseMap", [distribution], "maxSupport"],
  ["contextFreeGrammar", [rules], "start"],
  ["parses", [treelab.contextFreeGrammar(rules), ["a"]], "constituents"],
  ["beliefPropagation", [distribution, pairs], "iterations"],
  ["meanField", [distribution, pairs], "iterations"],
  ["exactGrandparents", [arcs, pairs], "roots"],
])("%s suggests the option that was misspelt", (name, inputs, option) => {
  const misspelt = { [option.slice(0, -1)]: 1 };
  expect(() => treelab[name](...inputs, misspelt)).toThrow(`Did you mean "${option}"?`);
});

test("compare accepts only the options of its metric's scorer", () => {
  const compare = (items, options) => () => treelab.compare(items, items, items, options);
  expect(compare(sentences, { metric: "uas", conventions: "ptb" })).toThrow('mean "convention"?');
  expect(compare(trees, { metric: "f1", labeled: false })).toThrow('mean "labelled"?');
  expect(compare(trees, { metric: "f1", convention: "ptb" })).toThrow('not "convention"');
  expect(compare(trees, { metric: "f1", labelled: false, resamples: 9 })().difference).toBe(0);
});

test("a misspelt value is suggested too", () => {
  expect(() => treelab.parseConll("", { format: "CoNLL-X" })).toThrow('Did you mean "conllx"?');
});

test("a transposition is one edit, and all equally near names are suggested", () => {
  expect(formatSuggestion("wakl", ["fail", "walk"])).toBe(' Did you mean "walk"?');
  expect(formatSuggestion("ias", ["uas", "las", "f1"])).toBe(' Did you mean "uas" or "las"?');
});
