import fc from "fast-check";
import { expect, test } from "vitest";
import { formatBrackets, formatConll, parseBrackets, parseConll, sentenceOf } from "..";
import { PROPERTY_OPTIONS } from "../fixtures.testing";

function expectRoundTrip(lists: string[][]) {
  const sentences = lists.map(sentenceOf);
  expect(parseConll(formatConll(sentences))).toEqual(sentences);
  const trees = lists.map((forms) => ({
    label: "S",
    children: forms.map((form) => ({ label: "X", children: [form] })),
  }));
  expect(parseBrackets(formatBrackets(trees))).toEqual(trees);
}

test("characters of every UTF-8 length and lone surrogates round-trip", () => {
  const unit = fc.constantFrom("a", "!", "é", "語", "𝔸", "\uD800", "\uDC00", "\uFFFD");
  const forms = fc.array(fc.string({ unit, minLength: 1, maxLength: 6 }), { minLength: 1 });
  fc.assert(fc.property(fc.array(forms), expectRoundTrip), PROPERTY_OPTIONS);
  expectRoundTrip([["\uD800"], ["\uFFFD"], ["\uD801"]]);
});

test("forms that differ in one character are distinct, at any length and offset", () => {
  for (let length = 1; length <= 66; length++) {
    const same = "a".repeat(length);
    const others = Array.from(same, (_, i) => `${same.slice(0, i)}b${same.slice(i + 1)}`);
    expectRoundTrip([others.flatMap((other) => [same, other])]);
  }
});

test("a text of many blocks keeps its words and line numbers, however long a line is", () => {
  const lists = Array.from({ length: 5000 }, (_, i) => [`é${i}`, "𝔸語".repeat(1 + (i % 7))]);
  lists[2500][0] = "語".repeat(200_000);
  expectRoundTrip(lists);
  const text = formatConll(lists.map(sentenceOf));
  expect(() => parseConll(`${text}oops`)).toThrow('line 15001: 1 tab-separated column in "oops"');
});

test("a block may end anywhere: in a word, in a surrogate pair or at the text's end", () => {
  for (let length = 16_360; length <= 16_390; length++) {
    const forms = ["a".repeat(length), "𝔸b", "b"];
    expectRoundTrip([forms]);
    const [tree] = parseBrackets(`(S ${forms.map((form) => `(X ${form})`).join("")})`);
    expect(tree.children.map(({ children }) => children[0])).toEqual(forms);
  }
});
