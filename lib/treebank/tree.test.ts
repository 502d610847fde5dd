import { expect, test } from "vitest";
import {
  binarizeTree,
  bracketScore,
  normalizeTree,
  taggedWords,
  toDependencies,
  unbinarizeTree,
} from ".";
import { formatTree, parseTree } from "./fixtures.testing";

test.each([
  ["unary", "(S "],
  ["branching", "(S (A a) (B b) "],
])("a %s tree 100,000 deep does not overflow the stack", (_, level) => {
  const deep = `(TOP ${level.repeat(100_000)}(A a)${")".repeat(100_001)}`;
  const parsed = parseTree(deep);
  const restored = unbinarizeTree(
    binarizeTree(normalizeTree(parsed), { unary: "all", vertical: 2 }),
  );
  expect(formatTree(restored) === deep).toBe(true);
  expect(bracketScore([parsed], [restored])).toMatchObject({ f1: 1, goldBrackets: 100_000 });
  expect(toDependencies(parsed).words).toHaveLength(taggedWords(parsed).length);
});
