import fc from "fast-check";
import { expect, test } from "vitest";
import { headsOf, isProjective, toDependencies } from "..";
import { PROPERTY_OPTIONS, createTreeArbitrary, parseTree } from "../fixtures.testing";

const infinitiveTree = parseTree(
  "( (S (NP-SBJ (DT The) (NN owl)) (VP (VBZ wants) (S (NP (-NONE- *)) (VP (TO to) (VP (VB hunt))))) (. .)))",
);
test("the two tables differ over the infinitive", () => {
  expect(headsOf(toDependencies(infinitiveTree))).toEqual([-1, 2, 3, 0, 5, 3, 3]);
  expect(headsOf(toDependencies(infinitiveTree, { rules: "collins" }))).toEqual([
    -1, 2, 3, 0, 3, 4, 3,
  ]);
});

test("a custom table is accepted, and the fallback skips punctuation", () => {
  const rules = { X: { searches: [], otherwise: "right" as const } };
  expect(headsOf(toDependencies(parseTree("(X (A a) (B b) (. .))"), { rules }))).toEqual([
    -1, 2, 0, 2,
  ]);
});

test("any tree yields one root and no crossing", () => {
  fc.assert(
    fc.property(createTreeArbitrary(["NP", "VP", "NN", ",", "constructor"]), (randomTree) => {
      const heads = headsOf(toDependencies(randomTree));
      expect(isProjective(heads)).toBe(true);
      expect(heads.filter((head) => head === 0)).toHaveLength(1);
    }),
    PROPERTY_OPTIONS,
  );
});
