import { parseBrackets } from "treelab";
import { expect, test } from "vitest";
import { scoreBrackets } from "./jobs";

test("F1 pools brackets over sentences, and skips those with mismatched punctuation", () => {
  const gold = parseBrackets(`
    (S (NP (DT the) (NN dog)) (VP (VBD saw) (NP (PRP us))))
    (S (VP (VB go)) (. !))`);
  const parsed = parseBrackets(`
    (S (NP (DT the) (NN dog)) (PP (VBD saw) (PRP us)))
    (S (VP (VB go)) (NN !))`);
  // Of 4 gold and 3 predicted brackets, S and the first NP match.
  const expected = { points: [400, 0], total: [7, 0], f1: 400 / 7, unscored: 1 };
  expect(scoreBrackets(gold, parsed)).toEqual(expected);
});
