import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { loadTreebank } from "../../../datasets";
import { sentenceOf } from "../../treebank";
import { compressionScore, loadModel, taggingAccuracy, trainCompressor, trainTagger } from "..";

vi.setConfig({ testTimeout: 120_000 });
const sample = await loadTreebank("sample");
const [train, dev] = [sample.train.slice(0, 150), sample.dev.slice(0, 40)];
const SMALL_OPTIONS = {
  hidden: [32],
  embedding: 8,
  beam: 4,
  learningRate: 0.02,
  localEpochs: 4,
  globalEpochs: 1,
};
const overrideColumns = (sentences, columns) =>
  sentences.map(({ words }) => sentenceOf(words.map((word) => ({ ...word, ...columns }))));
const dropDeterminers = (sentences) =>
  sentences.map(({ words }) => ({ words, keep: words.map((word) => word.upos !== "DET") }));

test("a tagger fills both tag columns from the forms alone, and keeps a tree", async () => {
  const tagger = await loadModel((await trainTagger(train, { ...SMALL_OPTIONS, dev })).toBytes());
  const tagged = await tagger.tag(dev);
  expect(taggingAccuracy(dev, tagged)).toBe(tagger.history.at(-1).devAccuracy);
  expect(taggingAccuracy(dev, tagged, { column: "xpos" })).toBeGreaterThan(0.9);
  expect(tagged[0].words[0]).toMatchObject({ lemma: "_", feats: "_", head: dev[0].words[0].head });
  const fromForms = await tagger.tag(dev.map(({ words }) => words.map((word) => word.form)));
  expect(taggingAccuracy(tagged, fromForms, { column: "xpos" })).toBe(1);
  await expect(tagger.tag(["Birds", "sing"])).rejects.toThrow("array of word arrays");
  await expect(tagger.tag([[1, 2]])).rejects.toThrow("array of word arrays");
});

test("a tagger learns the one column that a treebank has, and rejects untagged data", async () => {
  const tagger = await trainTagger(overrideColumns(train, { upos: "_" }), {
    ...SMALL_OPTIONS,
    globalEpochs: 0,
  });
  const tagged = await tagger.tag(dev);
  expect(tagged[0].words[0].upos).toBe("_");
  expect(taggingAccuracy(dev, tagged)).toBeGreaterThan(0.9);
  await expect(trainTagger([sentenceOf(["a"])])).rejects.toThrow("No training word has a tag");
  await expect(trainTagger([train[0], sentenceOf(["a"])])).rejects.toThrow("training sentence 2");
  await expect(trainTagger(train, { columns: ["pos"] })).rejects.toThrow(
    "columns[0] must be one of",
  );
});

test("without lookahead, only global training lets the last word decide an earlier tag", async () => {
  const pair = [
    ["abc", "ABC"],
    ["abe", "ADE"],
  ].map(([forms, tags]) => sentenceOf([...forms].map((form, i) => ({ form, upos: tags[i] }))));
  const data = Array(40).fill(pair).flat();
  const localTagger = await trainTagger(data, { ...SMALL_OPTIONS, lookahead: 1, globalEpochs: 0 });
  const globalTagger = await trainTagger(data, {
    start: localTagger,
    globalEpochs: 8,
    globalLearningRate: 0.01,
  });
  const sumProbabilities = (model, kind) =>
    pair.reduce((sum, gold) => sum + model.scoreActions(gold, model.oracle(gold))[kind], 0);
  expect(sumProbabilities(localTagger, "local")).toBeLessThanOrEqual(1);
  expect(sumProbabilities(globalTagger, "global")).toBeGreaterThan(1.8);
});

test("a compressor learns which words to drop", async () => {
  const trained = await trainCompressor(dropDeterminers(train), {
    ...SMALL_OPTIONS,
    dev: dropDeterminers(dev),
  });
  const compressor = await loadModel(trained.toBytes());
  expect(
    compressionScore(dropDeterminers(dev), await compressor.compress(dev)).exact,
  ).toBeGreaterThan(0.9);
  await expect(trainCompressor(train)).rejects.toThrow("training sentence 1, keep must be");
});

test("compressions are scored on kept words, exact matches and empty outputs", () => {
  const createCompressions = (...texts) =>
    texts.map((text) => ({
      ...sentenceOf([...text]),
      keep: [...text].map((mark) => mark === "k"),
    }));
  expect(
    compressionScore(createCompressions("kk-", "k-", "k"), createCompressions("k-k", "--", "k")),
  ).toEqual({
    f1: 4 / 7,
    exact: 1 / 3,
    empty: 1 / 3,
  });
  expect(() => compressionScore(createCompressions("k"), createCompressions("kk"))).toThrow(
    "sentence 1 differs in length",
  );
});

test("format-1 files load and reproduce their metrics", async () => {
  const tagger = await loadModel(join(import.meta.dirname, "format-1-tagger.model"));
  expect(taggingAccuracy(dev, await tagger.tag(dev))).toBe(tagger.history.at(-1).devAccuracy);
  const compressor = await loadModel(join(import.meta.dirname, "format-1-compressor.model"));
  const { f1 } = compressionScore(dropDeterminers(dev), await compressor.compress(dev));
  expect(f1).toBe(compressor.history.at(-1).devF1);
});
