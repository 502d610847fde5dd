import { expect, test } from "vitest";
import { normalizeTree } from "..";
import { formatTree, parseTree } from "../fixtures.testing";

test.each(["", "TOP", "ROOT", "S1"])(
  "the wrapper %j becomes TOP and keeps all its children",
  (label) => {
    expect(formatTree(normalizeTree(parseTree(`(${label} (S (A a)) (. .))`)))).toBe(
      "(TOP (S (A a)) (. .))",
    );
  },
);

test("traces, emptied phrases, function tags and indices are removed", () => {
  const given = parseTree("(S (NP-SBJ-1 (-LRB- -LRB-)) (SBAR (S (-NONE- *T*-1))) (NP=2 (NN a-b)))");
  expect(formatTree(normalizeTree(given))).toBe("(TOP (S (NP (-LRB- -LRB-)) (NP (NN a-b))))");
  expect(formatTree(normalizeTree(parseTree("(S (-NONE- *))")))).toBe("(())");
});
