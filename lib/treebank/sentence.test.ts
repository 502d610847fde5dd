import { expect, test } from "vitest";
import { headsOf, sentenceOf, withHeads } from ".";

test("withHeads copies, and headsOf rejects an unannotated word", () => {
  const sentence = sentenceOf(["Go", "home"]);
  const parsed = withHeads(sentence, [-1, 0, 1], ["", "root", "obl"]);
  expect(headsOf(parsed)).toEqual([-1, 0, 1]);
  expect(parsed.words.map((word) => word.deprel)).toEqual(["root", "obl"]);
  expect(() => headsOf(sentence)).toThrow('Word 1, "Go", has no head');
  expect(() => withHeads(sentence, [0, 1])).toThrow("2 words need 3 heads");
});
