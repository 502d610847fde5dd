import fc from "fast-check";
import { expect, test } from "vitest";
import { formatBrackets, isFailedParse, parseBrackets } from "..";
import { PROPERTY_OPTIONS, createTreeArbitrary, formatTree, parseTree } from "../fixtures.testing";

test("a tree ends where its brackets balance, in any layout", () => {
  const clean = "( (S (NN a) (VB b)))\n(())\n(X (CD 1\u00a01/2))\n";
  const saved = "\uFEFF(\r\n (S (NN a)\r\n\r\n\t(VB b) ) ) ( ( ) )(X(CD 1\u00a01/2))";
  expect(formatBrackets(parseBrackets(saved))).toBe(clean);
  expect(parseBrackets(clean).map(isFailedParse)).toEqual([false, true, false]);
});

test("any tree round-trips", () => {
  fc.assert(
    fc.property(
      createTreeArbitrary(["S", "NP-1", "-LRB-", "__proto__"], ["a", "é", "*T*-1", "𝔸"]),
      (original) => {
        expect(parseTree(formatTree(original))).toEqual(original);
      },
    ),
    PROPERTY_OPTIONS,
  );
});

test("one parse per line reads a blank line as a failure, and joins fragments", () => {
  const trees = parseBrackets("(A a)\n\n(A a) (B b)\n", { onePerLine: true });
  expect(formatBrackets(trees)).toBe("(A a)\n(())\n( (A a) (B b))\n");
});

test("fragments lose their unlabelled wrappers", () => {
  const [joined] = parseBrackets("( (A a)) (()) ( (B b))", { onePerLine: true });
  expect(formatTree(joined)).toBe("( (A a) (B b))");
});

test("parentheses are escaped even mid-word, and whitespace is rejected", () => {
  expect(formatTree({ label: "NN", children: ["f(x)"] })).toBe("(NN f-LRB-x-RRB-)");
  expect(() => formatTree({ label: "CD", children: ["10 000"] })).toThrow(
    'tree 1: the word "10 000" contains whitespace',
  );
  expect(() => formatTree({ label: "NP", children: ["a", "b"] })).toThrow("must have a tag");
});

test.each([
  ["(A a)\n(S (A a)\n  (B b)\n(A a)", 2, 'missing 1 ")"'],
  ["(A a)\n(S (A a))\n  (B b))", 2, 'unmatched ")" on line 3'],
  ["( (A a)\n( (A a))\n( (A a)))", 1, "unbalanced"],
  ["(A a)\nhello", 2, 'unexpected text "hello"'],
  ["(S (A a)\n b)", 2, 'unexpected text "b"'],
  ["(S b (A a))", 1, '"b"'],
  ["(S\n(NN))", 2, 'no word: "(NN)"'],
  ["(S (NNP New York))", 1, 'several words: "(NNP New York"'],
  ["(S (A a) ())", 1, "empty brackets"],
])("%j is rejected at line %i", (invalidText, line, cause) => {
  const read = () => parseBrackets(invalidText, { source: "a.mrg" });
  expect(read).toThrow(`a.mrg:${line}: `);
  expect(read).toThrow(cause);
});
