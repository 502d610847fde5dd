import { expect, test } from "vitest";
import { Vocabulary } from "./vocabulary";

const tokens = ["owl", "the", "__proto__", "the", "owl", "the", "sings"];

test("ids follow first occurrence, and an unknown value is -1", () => {
  const vocabulary = new Vocabulary(tokens);
  expect(vocabulary.encode(tokens)).toEqual([0, 1, 2, 1, 0, 1, 3]);
  expect(vocabulary.decode(Int32Array.of(3, 0))).toEqual(["sings", "owl"]);
  expect(() => vocabulary.decode([-1])).toThrow("from 0 to 3, got -1");
  expect([vocabulary.getId("constructor"), vocabulary.has("lark")]).toEqual([-1, false]);
  expect([vocabulary.add("owl"), vocabulary.add("lark"), vocabulary.size]).toEqual([0, 4, 5]);
  expect(new Vocabulary(vocabulary.values)).toEqual(vocabulary);
});

test.each([
  [{}, ["the", "owl", "__proto__", "sings"]],
  [{ minCount: 2 }, ["the", "owl"]],
  [{ maxSize: 1 }, ["the"]],
])("fromTokens with %j keeps the most frequent values", (options, values) => {
  expect(Vocabulary.fromTokens(tokens, options).values).toEqual(values);
});
