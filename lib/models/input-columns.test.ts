import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { loadTreebank } from "../../datasets";
import { attachmentScore, formatConll, sentenceOf, withHeads } from "../treebank";
import * as models from ".";

vi.setConfig({ testTimeout: 120_000 });

const sample = await loadTreebank("sample");
const [train, dev] = [sample.train.slice(0, 60), sample.dev.slice(0, 30)];
const mapWords = (sentences, update) =>
  sentences.map((sentence) => ({ ...sentence, words: sentence.words.map(update) }));
const selectColumns = (sentences, ...columns) =>
  sentences.map(({ words }) =>
    sentenceOf(
      words.map((word) => Object.fromEntries(["form", ...columns].map((c) => [c, word[c]]))),
    ),
  );
const addKeep = (sentences) =>
  sentences.map(({ words }) => ({ words, keep: words.map(({ upos }) => upos !== "DET") }));
const getArcs = (sentences) =>
  sentences.map(({ words }) => words.map(({ head, deprel }) => [head, deprel]));

const NETWORK = { hidden: [32], embedding: 8, learningRate: 0.02, localEpochs: 4, globalEpochs: 0 };
const withDefaults = (trainer, defaults) => (sentences, options?) =>
  trainer(sentences, { ...defaults, ...options });
const TRAINERS = {
  graph: withDefaults(models.trainGraphParser, { epochs: 2 }),
  transition: withDefaults(models.trainTransitionParser, NETWORK),
  dmv: withDefaults(models.trainDmv, { iterations: 2 }),
  concave: withDefaults(models.trainConcave, { iterations: 2 }),
  tsgDmv: withDefaults(models.trainTsgDmv, { iterations: 2, sweeps: 2 }),
};
const trainTagger = withDefaults(models.trainTagger, NETWORK);
const trainCompressor = withDefaults(models.trainCompressor, NETWORK);

const parsers = {};
for (const [name, trainer] of Object.entries(TRAINERS)) {
  parsers[name] = await models.loadModel((await trainer(train)).toBytes());
}
const tagger = await trainTagger(train);
const compressor = await trainCompressor(addKeep(train));

const [untagged] = selectColumns(dev);
const [pennInUpos] = mapWords(dev, (word) => ({ ...word, upos: word.xpos }));
const empty = sentenceOf([]);

/** Marks each annotation that depends on the gold tree. */
const annotateTree = (sentences) =>
  mapWords(sentences, (word) => ({
    ...word,
    deps: `${word.head}:GOLD`,
    misc: "CxnElt=GOLD",
    projective: { head: word.head, deprel: "GOLD" },
    predicted: { lemma: "_", xpos: "_", feats: "_", head: word.head, deprel: "GOLD" },
    semantics: ["_", "_", "GOLD"],
  })).map((sentence) => ({
    ...sentence,
    emptyNodes: [{ ...sentence.words[0], after: 1, head: null }],
  }));

describe.each(Object.keys(TRAINERS))("%s", (name) => {
  const parser = parsers[name];

  test("the output has no annotation of the gold tree", async () => {
    const gold = mapWords(annotateTree(dev), (word) => ({ ...word, deprel: "GOLD" }));
    const parsed = await parser.parse(gold);
    expect(JSON.stringify(parsed)).not.toContain("GOLD");
    expect(formatConll(parsed)).not.toMatch(/^\d+\.\d+\t/m);
    expect(getArcs(parsed)).toEqual(getArcs(await parser.parse(dev)));
  });

  test("bare words, XPOS alone and another tag set are rejected", async () => {
    for (const sentence of [untagged, selectColumns(dev, "xpos")[0]]) {
      await expect(parser.parse([dev[0], sentence])).rejects.toThrow(
        /sentence 2, UPOS is missing.*trainTagger/,
      );
    }
    await expect(parser.parse([sentenceOf(["owls"])])).rejects.toThrow("UPOS is missing");
    await expect(parser.parse([dev[0], pennInUpos])).rejects.toThrow(
      /sentence 2, UPOS is from another tag set/,
    );
  });

  test("occasional missing or unseen tags are accepted, in training too", async () => {
    const blankSome = (sentences) =>
      mapWords(sentences, (word, i) => (i === 2 ? { ...word, upos: "_", xpos: "_" } : word));
    const model = await TRAINERS[name](blankSome(train));
    const rare = sentenceOf(["INTJ", "SYM"].map((upos) => ({ form: "x", upos })));
    expect(await model.parse([...blankSome(dev), sentenceOf(["owls"]), rare])).toHaveLength(32);
    await expect(model.parse([untagged])).rejects.toThrow("UPOS is missing");
  });

  test("a model of XPOS requires XPOS from the same tag set, and ignores UPOS", async () => {
    const model = await TRAINERS[name](selectColumns(train, "xpos", "head", "deprel"));
    await expect(model.parse(selectColumns(dev, "upos"))).rejects.toThrow("XPOS is missing");
    const foreign = mapWords(dev, (word) => ({ ...word, xpos: word.upos }));
    await expect(model.parse(foreign)).rejects.toThrow("XPOS is from another tag set");
    expect(getArcs(await model.parse(dev))).toEqual(
      getArcs(await model.parse(selectColumns(dev, "xpos"))),
    );
  });

  test("an empty sentence is rejected by index", async () => {
    await expect(parser.parse([dev[0], empty])).rejects.toThrow("sentence 2 has no words");
    await expect(TRAINERS[name]([train[0], empty])).rejects.toThrow(
      "training sentence 2 has no words",
    );
  });
});

test("every single-sentence method checks its input", () => {
  const { graph, transition, dmv, concave } = parsers;
  for (const call of [
    (sentence) => graph.analyse(sentence),
    (sentence) => transition.search(sentence),
    (sentence) => transition.steps(sentence, ["SHIFT"]),
    (sentence) => transition.scoreActions(sentence, transition.oracle(dev[0])),
    (sentence) => compressor.steps(sentence),
    (sentence) => dmv.trees(sentence),
    (sentence) => concave.alignment(sentence),
  ]) {
    expect(() => call(untagged)).toThrow("UPOS is missing");
    expect(() => call(empty)).toThrow("sentence 1 has no words");
  }
});

test("grammar induction rejects an untagged training sentence", async () => {
  await expect(TRAINERS.dmv([...train, untagged])).rejects.toThrow("training sentence 61, UPOS");
});

describe.each(["graph", "transition"])("supervised: %s", (name) => {
  const [parser, trainParser] = [parsers[name], TRAINERS[name]];
  const untaggedTrees = selectColumns(train, "head", "deprel");
  const computeLas = async (model, input) => attachmentScore(dev, await model.parse(input)).las;
  const createFeatures = (property) =>
    name === "graph"
      ? {
          ...{ arc: ["head.custom dep.custom", "link"], pruner: ["head.form dep.form"] },
          ...{ grandparent: [], sibling: [], label: ["dep.custom", "link"] },
          wordProperties: { custom: property },
          linkProperties: { link: (words) => (_, to, add) => add(property(words[to - 1])) },
        }
      : {
          templates: ["s0.custom", "s1.custom", "b0.custom", "first"],
          wordProperties: { custom: property },
          stateProperties: { first: (_, words) => property(words[0]) },
        };

  test("development data, and training data after `start`, are checked", async () => {
    await expect(trainParser(train, { dev: untaggedTrees })).rejects.toThrow(
      "development sentence 1, UPOS is missing",
    );
    await expect(trainParser(train, { dev: [empty] })).rejects.toThrow(
      "development sentence 1 has no words",
    );
    const trainer = name === "graph" ? models.trainGraphParser : models.trainTransitionParser;
    await expect(trainer(untaggedTrees, { start: parser })).rejects.toThrow(
      "training sentence 1, UPOS is missing",
    );
  });

  test("UPOS alone, a foreign XPOS and the tagger's output parse about as well", async () => {
    const expected = await computeLas(parser, dev);
    const foreignXpos = mapWords(dev, (word) => ({ ...word, xpos: `other-${word.upos}` }));
    for (const input of [selectColumns(dev, "upos"), foreignXpos]) {
      expect(await computeLas(parser, input)).toBeGreaterThan(expected - 0.02);
    }
    expect(await computeLas(parser, await tagger.tag(dev))).toBeGreaterThan(expected - 0.15);
  });

  test("missing FEATS are imputed from the form, and stay out of the output", async () => {
    // The label depends on case, which only the suffix of an unseen noun reveals.
    const createClause = (stem, [suffix, feats, deprel]) =>
      sentenceOf([
        { form: stem + suffix, upos: "NOUN", feats, head: 2, deprel },
        { form: "sees", upos: "VERB", head: 0, deprel: "root" },
      ]);
    const cases = [
      ["ak", "Case=Nom", "nsubj"],
      ["ot", "Case=Acc", "obj"],
    ];
    const createClauses = (stems) =>
      [...stems].flatMap((stem) => cases.map((nounCase) => createClause(stem, nounCase)));
    const features =
      name === "graph"
        ? { ...models.defaultGraphFeatures, label: ["dep.case"] }
        : { templates: ["s0.case", "s1.case"] };
    const model = await trainParser(createClauses("bcdfghjklmnpqrst"), { features });
    const gold = createClauses("xz");
    const parsed = await model.parse(selectColumns(gold, "upos"));
    expect(getArcs(parsed)).toEqual(getArcs(gold));
    expect(parsed[0].words[0].feats).toBe("_");
  });

  test("a parser trained without tags parses bare words, and ignores tags", async () => {
    const model = await trainParser(untaggedTrees);
    const parsed = await model.parse(selectColumns(dev));
    expect(attachmentScore(dev, parsed).uas).toBeGreaterThan(0.5);
    expect(getArcs(await model.parse(dev))).toEqual(getArcs(parsed));
  });

  test("custom properties require only the columns that they read", async () => {
    const byForm = await trainParser(train, { features: createFeatures((word) => word.form) });
    expect(getArcs(await byForm.parse([untagged]))).toEqual(getArcs(await byForm.parse([dev[0]])));
    const byTag = await trainParser(train, { features: createFeatures((word) => word.upos) });
    await expect(byTag.parse([untagged])).rejects.toThrow("UPOS is missing");
  });

  test("custom properties cannot read the gold tree", async () => {
    const seen = new Set();
    const features = createFeatures(({ form, head, deprel, deps, misc, ...rest }) => {
      const { projective, predicted, semantics } = rest;
      seen.add([head, deprel, deps, misc, projective, predicted.head, semantics[2]].join());
      return form;
    });
    const gold = annotateTree(train.slice(0, 10));
    await (await trainParser(gold, { features, dev: gold })).parse(gold);
    expect([...seen]).toEqual([",_,_,_,,,_"]);
  });

  test("a custom loss of small scale trains like the unscaled loss", async () => {
    const scale = (values) => values.map((value) => 1e-6 * value);
    const options =
      name === "graph"
        ? {
            loss(...inputs) {
              const { value, arcs, pairs } = models.conditionalLikelihood(...inputs);
              return { value, arcs: scale(arcs), pairs: scale(pairs) };
            },
          }
        : {
            ...{ localEpochs: 0, globalEpochs: 4, globalLearningRate: 0.02, beam: 4 },
            loss(...inputs) {
              const { value, gradient } = models.crfLoss(...inputs);
              return { value, gradient: scale(gradient) };
            },
          };
    const expected = await computeLas(
      await trainParser(train, { ...options, loss: undefined }),
      dev,
    );
    expect(expected).toBeGreaterThan(0.6);
    expect(await computeLas(await trainParser(train, options), dev)).toBeGreaterThan(
      expected - 0.05,
    );
  });
});

test("a transition parser that reads only XPOS accepts either tag column", async () => {
  const model = await TRAINERS.transition(train, { features: models.paperParserFeatures });
  expect(getArcs(await model.parse(selectColumns(dev, "xpos")))).toEqual(
    getArcs(await model.parse(dev)),
  );
  expect(await model.parse(selectColumns(dev, "upos"))).toHaveLength(dev.length);
  await expect(model.parse([untagged])).rejects.toThrow("XPOS or UPOS is missing");
});

test("the compressor requires tags and DEPREL", async () => {
  await expect(compressor.compress(selectColumns(dev, "deprel"))).rejects.toThrow("XPOS");
  const unparsed = selectColumns(dev, "upos", "xpos");
  await expect(compressor.compress(unparsed)).rejects.toThrow(/DEPREL is missing.*Parse the/);
  await expect(trainCompressor(addKeep(train), { dev: addKeep(unparsed) })).rejects.toThrow(
    "development sentence 1, DEPREL is missing",
  );
});

test("the tagger and the compressor reject an empty sentence by index", async () => {
  const message = "sentence 2 has no words";
  await expect(tagger.tag([["owls"], []])).rejects.toThrow(message);
  await expect(compressor.compress([dev[0], empty])).rejects.toThrow(message);
  await expect(trainTagger([train[0], empty])).rejects.toThrow(message);
  await expect(trainCompressor(addKeep([train[0], empty]))).rejects.toThrow(message);
});

test("the tagger's and compressor's outputs have no gold value of what they predict", async () => {
  const gold = { lemma: "GOLD", upos: "GOLD", xpos: "GOLD", feats: "GOLD" };
  const predicted = { lemma: "GOLD", xpos: "GOLD", feats: "GOLD", head: 0, deprel: "root" };
  const { words } = withHeads(sentenceOf([{ form: "owls", ...gold }]), [-1, 0]);
  const sentence = {
    words: [{ ...words[0], predicted }],
    ranges: [{ ...words[0], first: 1, last: 1 }],
    emptyNodes: [{ ...words[0], after: 1 }],
  };
  const [tagged] = await tagger.tag([sentence]);
  expect(JSON.stringify(tagged)).not.toContain("GOLD");
  expect(tagged.words[0]).toMatchObject({ head: 0, predicted: { deprel: "root" } });
  expect(sentence.words[0].upos).toBe("GOLD");
  const [withKeep, withoutKeep] = await compressor.compress([{ ...dev[0], keep: [] }, dev[0]]);
  expect(withKeep).toEqual(withoutKeep);
});

test.each([
  "graph-parser/format-1.model",
  "transition/format-1.model",
  "transition/format-1-compressor.model",
  "dmv/format-1.model",
  "dmv/format-1-concave.model",
  "tsg/format-1-dmv.model",
])("%s, which stores no schema, rejects bare words", async (path) => {
  const model = await models.loadModel(join(import.meta.dirname, path));
  const predict = (sentences) => (model.parse ?? model.compress).call(model, sentences);
  expect(await predict(dev.slice(0, 2))).toHaveLength(2);
  await expect(predict([dev[0], untagged])).rejects.toThrow(/sentence 2, .*POS is missing/);
});
