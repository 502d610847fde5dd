import { join } from "node:path";
import { expect, test } from "vitest";
import {
  loadModel,
  type ReverseDictionary,
  trainReverseDictionary,
  trainTreeLstm,
  type TreeLstm,
} from "..";
import { loadBallots } from "../../../datasets";
import { createScratchDirectory } from "../../../datasets/scratch.testing";
import { tensorFlow } from "../../neural";

const SUBJECTS = ["the film", "__proto__", "our constructor", "It"];
const OPINIONS = { "is good": true, "is not good": false, "is bad": false, "is not bad": true };
const EXAMPLES = SUBJECTS.flatMap((subject) =>
  Object.entries(OPINIONS).map(([opinion, label]) => ({
    words: `${subject} ${opinion}`.split(" "),
    label,
  })),
);
const LABELS = EXAMPLES.map(({ label }) => label);
const SMALL_OPTIONS = { width: 16, epochs: 60, learningRate: 0.03, dropout: 0, wordDropout: 0 };
const createVectors = (rows: Record<string, number[]>) => ({
  words: Object.keys(rows),
  dimensions: Object.values(rows)[0].length,
  values: Float32Array.from(Object.values(rows).flat()),
});

test.each(["latent", "flat", "left-to-right", "attention"] as const)(
  "%s trees learn negation, and leak no tensors",
  async (trees) => {
    const tf = await tensorFlow();
    const tensorCount = tf.memory().numTensors;
    const model = await trainTreeLstm(EXAMPLES, { ...SMALL_OPTIONS, trees });
    expect(await model.classify(EXAMPLES.map(({ words }) => words))).toEqual(LABELS);
    expect(await model.classify([])).toEqual([]);
    expect(tf.memory().numTensors).toBe(tensorCount);
  },
);

test("given the gold trees, the network solves the ballots", async () => {
  const { train, dev } = loadBallots();
  const model = await trainTreeLstm(train.slice(0, 3000), {
    ...SMALL_OPTIONS,
    dev,
    epochs: 2,
    embeddingScale: 1,
    trees: "given",
  });
  expect(model.history[1].devAccuracy).toBeGreaterThan(0.97);
  expect((await model.trees([dev[0]]))[0].support).toEqual([{ heads: dev[0].heads, weight: 1 }]);
});

test("pretrained vectors generalize to unseen words, and are saved with the model", async () => {
  const vectors = createVectors({ good: [9, 0], bad: [-9, 1], Fine: [9, 0.5], awful: [-9, 0] });
  const model = await trainTreeLstm(EXAMPLES, { ...SMALL_OPTIONS, vectors, tuneVectors: false });
  const unseen = ["it is fine", "it is AWFUL", "it is not awful"].map((text) => text.split(" "));
  expect(await model.classify(unseen)).toEqual([true, false, true]);
  const path = createScratchDirectory().path("a.model");
  await model.save(path);
  const loaded = await loadModel<TreeLstm>(path);
  expect(await loaded.probabilities(unseen)).toEqual(await model.probabilities(unseen));
  expect(loaded.history).toEqual(model.history);
});

test("pairs are compared, and the trees of either sentence can be read", async () => {
  const pairs = ["red", "blue", "green"].flatMap((first, _, all) =>
    all.map((second) => ({
      words: ["a", first, "kite"],
      second: [second, "thing"],
      label: Number(first === second),
    })),
  );
  const model = await trainTreeLstm(pairs, SMALL_OPTIONS);
  expect(await model.classify(pairs)).toEqual(pairs.map(({ label }) => label));
  const [[warm], [cold]] = await Promise.all(
    [100, 1e-4].map((temperature) => model.trees([pairs[0].words], { temperature, maxTrees: 4 })),
  );
  expect([warm.support.length, warm.converged, cold.support.length, cold.converged]).toEqual([
    4,
    false,
    1,
    true,
  ]);
  await expect(model.classify([["a"]])).rejects.toThrow(
    "In sentence 1, there must be a second sentence",
  );
});

test("a seed is reproducible, and a checkpoint resumes exactly", async () => {
  const options = { width: 16, batchSize: 8, dev: EXAMPLES, seed: 3 };
  const checkpoint = createScratchDirectory().path("run");
  await trainTreeLstm(EXAMPLES, { ...options, epochs: 2, checkpoint });
  const [resumed, uninterrupted, otherSeed] = [
    await trainTreeLstm(EXAMPLES, { ...options, epochs: 4, checkpoint }),
    await trainTreeLstm(EXAMPLES, { ...options, epochs: 4 }),
    await trainTreeLstm(EXAMPLES, { ...options, epochs: 4, seed: 4 }),
  ].map(({ data }) => data.parameters);
  expect(resumed).toEqual(uninterrupted);
  expect(otherSeed).not.toEqual(uninterrupted);
  const relabelled = EXAMPLES.map((example) => ({ ...example, label: example.words.length > 3 }));
  await expect(trainTreeLstm(relabelled, { ...options, epochs: 4, checkpoint })).rejects.toThrow(
    "other data",
  );
});

test("a checkpoint ignores additional fields of the examples", async () => {
  const dated = EXAMPLES.map((example) => ({ ...example, date: new Date(0) }));
  const options = { width: 16, epochs: 1, checkpoint: createScratchDirectory().path("run") };
  const { history } = await trainTreeLstm(dated, options);
  expect((await trainTreeLstm(EXAMPLES, options)).history).toEqual(history);
});

test("early stopping keeps the best epoch", async () => {
  const dev = EXAMPLES.map(({ words, label }) => ({ words, label: !label }));
  const model = await trainTreeLstm(EXAMPLES, {
    ...SMALL_OPTIONS,
    trees: "flat",
    dev,
    patience: 3,
  });
  const correctCount = (await model.classify(dev)).filter(
    (label, i) => label === dev[i].label,
  ).length;
  expect(model.history.length).toBeLessThan(SMALL_OPTIONS.epochs);
  expect(correctCount / dev.length).toBe(
    Math.max(...model.history.map(({ devAccuracy }) => devAccuracy!)),
  );
});

test("a reverse dictionary finds its words, and loads again", async () => {
  const vectors = createVectors({
    owl: [1, 0, 0],
    trout: [0, 1, 0],
    oak: [0, 0, 1],
    elm: [0.1, 0, 0.9],
    night: [1, 1, 0],
  });
  const definitions = Object.entries({
    owl: "a night bird",
    trout: "a river fish",
    oak: "a tall tree",
    yeti: "a myth",
  }).map(([word, text]) => ({ word, words: text.split(" ") }));
  const trained = await trainReverseDictionary(definitions, {
    ...SMALL_OPTIONS,
    vectors,
    shortlist: ["elm"],
  });
  const model = await loadModel<ReverseDictionary>(trained.toBytes());
  expect(await model.ranks(definitions)).toEqual([0, 0, 0, 4]);
  const [results] = await model.lookUp([["a", "tall", "tree"]], { count: 2 });
  expect(results.map(({ word }) => word)).toEqual(["oak", "elm"]);
  await expect(trainReverseDictionary(definitions.slice(3), { vectors })).rejects.toThrow(
    "has a vector",
  );

  // A word outside the shortlist is ranked by its vector.
  const unlisted = await trainReverseDictionary(definitions, { ...SMALL_OPTIONS, vectors });
  const [oakRank, treeRank, birdRank] = await unlisted.ranks([
    definitions[2],
    { word: "elm", words: definitions[2].words },
    { word: "elm", words: definitions[0].words },
  ]);
  expect([oakRank, treeRank]).toEqual([0, 1]);
  expect(birdRank).toBeGreaterThan(0);

  // A model that scores all words equally, or NaN, ranks each one last.
  for (const value of [0, NaN]) {
    model.data.answers.fixed.fill(value);
    expect(await model.ranks(definitions.slice(0, 3))).toEqual([3, 3, 3]);
  }
});

test("a model saved in format 1 still predicts", async () => {
  const model = await loadModel<TreeLstm>(join(__dirname, "format-1.model"));
  expect(await model.classify(EXAMPLES)).toEqual(LABELS);
});

test("a reverse dictionary saved in format 1 still predicts", async () => {
  const model = await loadModel<ReverseDictionary>(join(__dirname, "format-1-dictionary.model"));
  const results = await model.lookUp(
    [
      ["a", "tall", "tree"],
      ["a", "river", "fish"],
    ],
    { count: 1 },
  );
  expect(results.map(([{ word }]) => word)).toEqual(["oak", "trout"]);
});

const withExample = (example: object) => [...EXAMPLES, example];

test.each([
  [[], {}, "no examples"],
  [EXAMPLES.filter(({ label }) => label), {}, "different labels, but the examples have 1"],
  [withExample({ words: ["a"] }), {}, "Training example 17 needs a label"],
  [withExample({ words: "a b", label: true }), {}, "example 17, words must be an array"],
  [withExample({ words: [], label: true }), {}, "example 17, there are no words"],
  [withExample({ words: Array(501).fill("a"), label: true }), {}, "the limit is 500"],
  [EXAMPLES, { dev: [{ words: ["a"], label: "true" }] }, 'has the string "true" as its label'],
  [EXAMPLES, { trees: "given" }, "needs heads"],
  [[{ words: ["a", "b"], heads: [-1, 2, 1], label: 1 }], { trees: "given" }, "cycle"],
  [EXAMPLES, { tree: "flat" }, 'Did you mean "trees"'],
  [EXAMPLES, { trees: "left" }, '"left-to-right"'],
  [EXAMPLES, { width: 20 }, "a multiple of 16"],
  [EXAMPLES, { vectors: "glove" }, "loadWordVectors"],
  [EXAMPLES, { vectors: createVectors({ chat: [1] }) }, "None of the training words"],
])("invalid input is rejected: %#", async (examples, options, message) => {
  await expect(trainTreeLstm(examples as never, options as never)).rejects.toThrow(message);
});

test("a fixed tree may be as deep as the sentence is long", async () => {
  const model = await trainTreeLstm(EXAMPLES, {
    ...SMALL_OPTIONS,
    epochs: 1,
    trees: "left-to-right",
  });
  const [[first, second]] = await model.probabilities([Array(20_000).fill("good")]);
  expect(first + second).toBeCloseTo(1, 5);
});
