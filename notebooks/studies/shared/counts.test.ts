import { withHeads } from "treelab";
import { expect, test } from "vitest";
import { computePercentage, countCorrectHeads, poolRuns } from "./counts";
import { parseTokens } from "./examples";

test("a percentage weights sentences by their totals", () => {
  expect(computePercentage({ points: [100, 0], total: [1, 3] })).toBe(25);
});

test("heads are counted per sentence, and punctuation follows the convention", () => {
  const sentences = [parseTokens("dogs bark .", []), parseTokens("go", [])];
  const gold = [withHeads(sentences[0], [-1, 2, 0, 2]), withHeads(sentences[1], [-1, 0])];
  const parsed = [withHeads(sentences[0], [-1, 2, 0, 1]), gold[1]];
  expect(countCorrectHeads(gold, parsed)).toEqual({ points: [200, 100], total: [3, 1] });
  expect(countCorrectHeads(gold, parsed, "conllx")).toEqual({ points: [200, 100], total: [2, 1] });
});

test("pooling sums each sentence within a seed, and keeps seeds apart", () => {
  const runs = [
    { seed: 1, points: [100, 200], total: [2, 3] },
    { seed: 2, points: [0, 300], total: [2, 4] },
    { seed: 1, points: [200, 0], total: [4, 5] },
  ];
  expect(poolRuns(runs)).toEqual([{ seed: 1, points: [300, 200], total: [6, 8] }, runs[1]]);
});
