import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import omit from "lodash/omit";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { loadBracketTreebank, loadTreebank } from "../../../datasets";
import { attachmentScore, binarizeTree, bracketScore, formatBrackets } from "../../treebank";
import { isProjective, normalizeTree, parseBrackets } from "../../treebank";
import { type Sentence, sentenceOf, taggedWords, type Tree, withHeads } from "../../treebank";
import { loadModel, trainTsg, trainTsgDmv, type Tsg, tsgChain, type TsgDmv } from "..";
import type { TrainingOptions } from "../../training/loop";

const listWords = (tree: Tree): string[] => taggedWords(tree).map(({ form }) => form);
const formatTrees = (trees: Tree[]): string => formatBrackets(trees).trim();

let directory: string;
beforeAll(async () => void (directory = await mkdtemp(join(tmpdir(), "treelab-tsg-"))));
afterAll(() => rm(directory, { recursive: true }));

/** Trains once without interruption, and once with an abort after the fourth sweep. */
async function expectExactResume(
  name: string,
  trainer: (options: TrainingOptions) => Promise<Tsg | TsgDmv>,
  predict: (model: never) => Promise<unknown>,
): Promise<void> {
  const checkpoint = join(directory, name);
  const controller = new AbortController();
  const abortOptions: TrainingOptions = {
    signal: controller.signal,
    onProgress: ({ epoch }) => epoch === 4 && controller.abort(),
  };
  await expect(trainer({ checkpoint, checkpointSeconds: 0, ...abortOptions })).rejects.toThrow(
    /abort/,
  );
  const [resumed, uninterrupted] = [await trainer({ checkpoint }), await trainer({})];
  const [actual, expected] = [resumed, uninterrupted].map(({ history }) =>
    history.map((line) => omit(line, "cpuSeconds")),
  );
  expect(actual).toEqual(expected);
  expect(await predict(resumed as never)).toEqual(await predict(uninterrupted as never));
}

describe("a TSG", () => {
  let [train, gold, sentences]: [Tree[], Tree[], string[][]] = [[], [], []];
  let model: Tsg;
  beforeAll(async () => {
    const treebank = await loadBracketTreebank("sample");
    [train, gold] = [treebank.train.slice(0, 500), treebank.test.slice(0, 100)];
    sentences = gold.map(listWords);
    model = await trainTsg(train, { sweeps: 30 });
  });

  test("parses better than its PCFG", async () => {
    const tsg = bracketScore(gold, await model.parse(sentences));
    const pcfg = bracketScore(gold, await model.parse(sentences, { grammar: "pcfg" }));
    expect(tsg.scored).toBe(100);
    expect(tsg.f1).toBeGreaterThan(pcfg.f1 + 0.005);
  });

  test.each([
    ["transformed", "mer"],
    ["truncated", "mpt"],
    ["averaged", "mpd"],
  ] as const)(
    "parses with the %s grammar and %s, independently of earlier sentences",
    async (grammar, decoder) => {
      const options = { grammar, decoder, samples: 50 };
      const parsed = await model.parse(sentences.slice(0, 20), options);
      expect(bracketScore(gold.slice(0, 20), parsed).f1).toBeGreaterThan(0.9);
      expect(await model.parse([sentences[19]], options)).toEqual([parsed[19]]);
    },
  );

  test("derives a sentence from fragments that fit together", () => {
    const pending = model.derive(sentences[0]);
    const substituteSites = ({ label, children }: Tree): string[] => {
      if (children.length > 0)
        return children.flatMap((c) => (typeof c === "string" ? c : substituteSites(c)));
      expect(pending[0].label).toBe(label);
      return substituteSites(pending.shift()!);
    };
    expect(substituteSites({ label: "TOP", children: [] })).toEqual(sentences[0]);
    expect(pending).toEqual([]);
  });

  test("lists a fragment at the top symbol for every tree", () => {
    const tops = model.fragments().filter(({ tree }) => tree.label === "TOP");
    expect(tops.reduce((sum, { count }) => sum + count, 0)).toBe(500);
    expect(model.categories().at(-1)).toMatchObject({ label: "TOP", count: 500 });
  });

  test("parses any words, and marks the fallbacks", async () => {
    const unusual = [
      ["constructor", "__proto__", "(", "", "犬"],
      ["."],
      sentences.flat().slice(0, 160),
    ];
    const parsed = await model.parse([...unusual, sentences[0]]);
    expect(parsed.slice(0, 3).map(listWords)).toEqual(unusual);
    expect(parsed.slice(1).map(({ fallback }) => fallback)).toEqual([true, true, undefined]);
    await expect(model.parse([sentences[0], []])).rejects.toThrow("sentence 2 has no words");
    expect(() => model.derive([])).toThrow("sentence 1 has no words");
    expect(formatTrees(parsed.slice(1, 4))).not.toMatch(/@|\(TOP.*\(TOP/);
  });

  test("round-trips through a file, and resumes exactly", async () => {
    const predict = (tsg: Tsg) =>
      tsg.parse(sentences.slice(0, 10), { decoder: "mer", samples: 20 });
    await model.save(join(directory, "saved"));
    expect(await predict(await loadModel<Tsg>(join(directory, "saved")))).toEqual(
      await predict(model),
    );
    const options = { sweeps: 8 };
    await expectExactResume(
      "tsg",
      (overrides) => trainTsg(train.slice(0, 50), { ...options, ...overrides }),
      predict,
    );
  });

  test.each([
    [{ sweep: 1 }, /Did you mean "sweeps"/],
    [{ sweeps: -1 }, /sweeps must be an integer/],
    [{ average: 0 }, /average must be an integer from 1/],
    [{ sampler: "gibbs" }, /sampler must be one of/],
    [{ prior: "dirichlet", discount: 0.5 }, /0 for the prior "dirichlet"/],
    [{ discount: 1 }, /discount must be from/],
    [{ concentration: NaN }, /concentration must be/],
    [{ stop: 1 }, /stop must be/],
    [{ vertical: 0 }, /vertical must be/],
  ])("rejects %j", async (options, message) => {
    await expect(trainTsg(train.slice(0, 2), options as never)).rejects.toThrow(message);
  });

  test("rejects invalid trees and word lists", async () => {
    await expect(trainTsg([])).rejects.toThrow(/None of the 0 training trees/);
    await expect(trainTsg([sentenceOf(["a"])] as never)).rejects.toThrow(/list of trees/);
    await expect(trainTsg([train[0], { label: "S", children: ["a", "b"] }])).rejects.toThrow(
      /tree 2/,
    );
    expect(() => tsgChain(parseBrackets("(S (A a) (A a) (A a))"))).toThrow(/Binarize/);
    await expect(model.parse(["We", "parse"] as never)).rejects.toThrow(
      /sentence 1 must be a list/,
    );
    await expect(model.parse([], { decoder: "mbr" as never })).rejects.toThrow(
      /decoder must be one of/,
    );
    await expect(model.parse(sentences, { signal: AbortSignal.abort() })).rejects.toThrow(/abort/);
  });
});

const RAW = parseBrackets(`
  ( (S (NP-SBJ-1 (NNP Ann)) (VP (VBD tried) (S (NP-SBJ (-NONE- *-1)) (VP (TO to) (VP (VB sing))))) (. .)) )
  (ROOT (NP (DT a) (JJ red) (JJ old) (NN -LRB-)) (X (X __proto__)))
  (TOP (UH Oh))
  (())`);

test.each([{}, { direction: "left", horizontal: 1, vertical: 2 }, { sweeps: 0 }] as const)(
  "raw trees are returned normalized and unbinarized under %j",
  async (options) => {
    const model = await trainTsg([...RAW, ...RAW], { sweeps: 5, ...options });
    const expected = RAW.slice(0, -1).map(normalizeTree);
    expect(await model.parse(expected.map(listWords))).toEqual(expected);
    const [bracket] = await model.parse([["a", "red", "old", "(", "__proto__"]]);
    expect(taggedWords(bracket)[3]).toEqual({ form: "(", tag: "NN" });
  },
);

test("an unseen word is tagged by its spelling", async () => {
  const pairs = "VBG:going VBG:seeing VBG:baking CD:12 CD:340 CD:7 NNS:cats NNS:hats NNS:owls";
  const trees = pairs
    .split(" ")
    .map((pair) => ({ label: pair.split(":")[0], children: [pair.split(":")[1]] }));
  const parsed = await (
    await trainTsg(trees, { sweeps: 5 })
  ).parse([["rowing"], ["905"], ["bats"]]);
  expect(parsed.map((tree) => taggedWords(tree)[0].tag)).toEqual(["VBG", "CD", "NNS"]);
});

test("two copies of a deep tree, each one fragment, neither recurse nor overflow", () => {
  const tags = Array.from({ length: 6000 }, (_, i) => ({ label: "A", children: [`w${i % 500}`] }));
  const deep = binarizeTree({ label: "S", children: tags }, { horizontal: 0 });
  const chain = tsgChain([deep, deep], { start: "maximal" });
  const { logLikelihood, fragments } = chain.sweep();
  expect(logLikelihood).toBeGreaterThan(-1e5);
  expect(fragments).toBe(1);
});

describe("a TSG-DMV", () => {
  let [train, gold]: Sentence[][] = [];
  const options = { sweeps: 8, iterations: 20, frequent: 20 };
  beforeAll(async () => {
    const treebank = await loadTreebank("sample");
    [train, gold] = [treebank.train.slice(0, 200), treebank.test.slice(0, 30)];
  });

  test("beats the right-branching baseline without gold heads, and round-trips", async () => {
    const blank = train.map(({ words }) =>
      sentenceOf(words.map(({ form, upos }) => ({ form, upos }))),
    );
    const model = await trainTsgDmv(blank, options);
    const parsed = await model.parse(gold);
    const computeUas = (predicted: Sentence[]) =>
      attachmentScore(gold, predicted, { convention: "ud-no-punct" }).uas;
    const rightward = gold.map((sentence) =>
      withHeads(sentence, [
        -1,
        ...sentence.words.map((_, i) => (i + 2) % (sentence.words.length + 1)),
      ]),
    );
    expect(computeUas(parsed)).toBeGreaterThan(computeUas(rightward));
    expect(model.grammar.heads.map(({ word }) => word)).toContain("the");
    expect(await (await loadModel<TsgDmv>(model.toBytes())).parse(gold)).toEqual(parsed);

    const unseen = sentenceOf(["a", "b", "c"].map((form) => ({ form, upos: "NEW" })));
    const sampled = await model.parse([gold[0], unseen], { decoder: "viterbi" });
    expect(sampled.map(isProjective)).toEqual([true, true]);
    const long = sentenceOf(new Array(151).fill({ form: "dog", upos: "NOUN" }));
    await expect(model.parse([long])).rejects.toThrow(/sentence 1.*limit is 150/);
  });

  test("resumes exactly", async () => {
    const trainer = (overrides: TrainingOptions) =>
      trainTsgDmv(train.slice(0, 40), { ...options, ...overrides });
    await expectExactResume("tsg-dmv", trainer, (model: TsgDmv) => model.parse(gold.slice(0, 5)));
  });

  test("rejects sentences without tags", async () => {
    await expect(trainTsgDmv([sentenceOf(["a"])])).rejects.toThrow(/has none/);
  });
});

test("files of the first format still load and parse", async () => {
  const tsg = await loadModel<Tsg>(join(__dirname, "format-1.model"));
  expect(formatTrees(await tsg.parse([["the", "zebra", "watches", "the", "owl", "."]]))).toBe(
    "(TOP (S (NP (DT the) (NN zebra)) (VP (VBZ watches) (NP (DT the) (NN owl))) (. .)))",
  );
  const dmv = await loadModel<TsgDmv>(join(__dirname, "format-1-dmv.model"));
  const [{ words }] = await dmv.parse([
    sentenceOf(["DET", "NOUN", "VERB"].map((upos) => ({ form: "x", upos }))),
  ]);
  expect(words.map(({ head }) => head)).toEqual([2, 3, 0]);
});
