import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { range, times } from "lodash";
import { afterAll, expect, test } from "vitest";
import { loadCorpus } from "../concave-dmv/data";
import { parseTokens } from "./examples";
import { loadSource, takeWords, UNLIMITED } from "./splits";

const directory = mkdtempSync(join(tmpdir(), "treelab-splits-"));
afterAll(() => rmSync(directory, { recursive: true }));

function writeTreebank(sentenceCount, wordCount) {
  const formatSentence = (index) =>
    range(wordCount)
      .map((i) => `${i + 1}\tgo${index}\tgo\tVERB\t_\t_\t${i}\tdep\t_\t_\n`)
      .join("");
  const path = join(directory, `${sentenceCount}-${wordCount}.conllu`);
  writeFileSync(path, `${times(sentenceCount, formatSentence).join("\n")}\n`);
  return path;
}

test("a treebank that leaves a split empty is rejected, and ten sentences are enough", async () => {
  await expect(loadSource({ treebank: writeTreebank(3, 2), ...UNLIMITED })).rejects.toThrow(
    /3-2\.conllu is too small for this notebook: its test set is empty/,
  );
  const { train, dev, test } = await loadSource({ treebank: writeTreebank(10, 2), ...UNLIMITED });
  expect([train.length, dev.length, test.length]).toEqual([8, 1, 1]);
});

test("the DMV rejects a treebank with no short sentence", async () => {
  const source = { trainSize: 100, testSize: 100 };
  await expect(loadCorpus({ treebank: writeTreebank(10, 11), ...source })).rejects.toThrow(
    /at most 10 words.* has none among its 8 training sentences/,
  );
});

test("takeWords rounds up to a whole sentence", () => {
  const sentences = ["a b", "c d e", "f"].map((text) => parseTokens(text, []));
  const counts = [0, 2, 3, 5, Infinity].map((limit) => takeWords(sentences, limit).length);
  expect(counts).toEqual([0, 1, 2, 2, 3]);
});

test("the DMV removes the punctuation of an unknown tag set by form, or by the given tags", async () => {
  const path = join(directory, "foreign.conllu");
  const formatSentence = (i) =>
    `1\tgo${i}\t_\tadi\t_\t_\t0\troot\t_\t_\n2\tx\t_\tize\t_\t_\t1\tdep\t_\t_\n` +
    "3\t!\t_\tpunt\t_\t_\t1\tdep\t_\t_\n\n";
  writeFileSync(path, times(10, formatSentence).join(""));
  const source = { treebank: path, trainSize: 100, testSize: 100 };
  const getTags = ({ train }) => train[0].words.map(({ upos }) => upos);

  const corpus = await loadCorpus(source);
  expect(getTags(corpus)).toEqual(["adi", "ize"]);
  expect(corpus).toMatchObject({ hasGuessedVerbs: true, options: { verbs: ["adi"] } });
  expect(getTags(await loadCorpus({ ...source, punctuation: ["ize"] }))).toEqual(["adi", "punt"]);
});
