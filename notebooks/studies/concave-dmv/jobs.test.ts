import { range } from "lodash";
import { sentenceOf, withHeads } from "treelab";
import { expect, test } from "vitest";
import { compareMeansWithPaper } from "./figures";
import { scoreParses } from "./jobs";

const createSentence = (heads) =>
  withHeads(sentenceOf(heads.map(() => ({ form: "w" }))), [-1, ...heads]);

test("shortAccuracy covers only sentences of at most ten words", () => {
  const gold = [range(10), range(11)].map(createSentence);
  // Every word attaches to the first, which is correct for two words of each chain.
  const parsed = gold.map(({ words }) => createSentence(words.map((_, i) => Math.min(i, 1))));
  expect(scoreParses(gold, parsed)).toEqual({
    points: [200, 200],
    total: [10, 11],
    accuracy: 400 / 21,
    shortAccuracy: 20,
  });
  expect(scoreParses(gold.slice(1), parsed.slice(1)).shortAccuracy).toBeNull();
});

test("accuracy is averaged over languages, and log-likelihood over sentences", () => {
  const [table] = compareMeansWithPaper("means", [
    { init: "uniform", accuracy: 20, logLikelihood: -10, sentenceCount: 1 },
    { init: "uniform", accuracy: 40, logLikelihood: -20, sentenceCount: 3 },
  ]);
  expect(table.rows).toMatchObject([{ accuracy: 30, logLikelihood: -17.5 }]);
});
