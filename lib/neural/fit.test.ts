import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { times } from "lodash";
import { afterAll, expect, test } from "vitest";
import { seededRandom } from "../math";
import { loadModel, registerModel } from "../models";
import { fitNetwork, normalParameter, softmaxCrossEntropy, Vocabulary, withWeights } from ".";

const directory = mkdtempSync(join(tmpdir(), "treelab-fit-"));
afterAll(() => rmSync(directory, { recursive: true }));

/** Each of 60 words has a class. One label in three is noise, which a lookup table overfits. */
function createExamples(count, seed) {
  const random = seededRandom(seed);
  return times(count, () => {
    const word = random.integer(60);
    return { word, label: random.uniform() < 1 / 3 ? random.integer(3) : word % 3 };
  });
}
const [examples, dev] = [createExamples(200, 1), createExamples(200, 2)];
const network = {
  kind: "lookup",
  initialize: (random) => ({ table: normalParameter([60, 3], 0.1, random) }),
  loss: (weights, batch) =>
    softmaxCrossEntropy(
      weights.rows(
        "table",
        batch.map(({ word }) => word),
      ),
      batch.map(({ label }) => label),
    ),
};
const options = { dev, epochs: 50, patience: 2, learningRate: 0.1 };

test("training stops early, and returns the parameters of the best epoch", async () => {
  const { parameters, history } = await fitNetwork(network, examples, options);
  const losses = history.map(({ devLoss }) => devLoss);
  const bestLoss = Math.min(...losses);
  expect(bestLoss).toBeLessThan(0.9 * Math.log(3));
  expect(losses.length).toBeLessThan(50);
  expect(losses.indexOf(bestLoss)).toBe(losses.length - 3);
  const loss = withWeights(parameters, (weights) => network.loss(weights, dev).dataSync()[0]);
  expect(loss / dev.length).toBeCloseTo(bestLoss, 4);
});

test("an interrupted training resumes exactly, and a changed network is rejected", async () => {
  const checkpoint = join(directory, "lookup.checkpoint");
  const controller = new AbortController();
  const interrupted = fitNetwork(network, examples, {
    ...options,
    checkpoint,
    checkpointSeconds: 0,
    signal: controller.signal,
    onProgress: ({ epoch }) => epoch === 2 && controller.abort(),
  });
  await expect(interrupted).rejects.toThrow("aborted");

  const epochs = [];
  const onProgress = ({ epoch }) => epochs.push(epoch);
  const resumed = await fitNetwork(network, examples, { ...options, checkpoint, onProgress });
  expect(epochs[0]).toBe(3);
  expect(resumed.parameters).toEqual((await fitNetwork(network, examples, options)).parameters);

  for (const change of [
    { loss: (weights, batch) => network.loss(weights, batch).mul(2) },
    { initialize: (random) => ({ table: normalParameter([61, 3], 0.1, random) }) },
  ]) {
    const changed = fitNetwork({ ...network, ...change }, examples, { ...options, checkpoint });
    await expect(changed).rejects.toThrow("Cannot resume");
  }
});

test("a registered model is saved and loaded, with its vocabulary", async () => {
  const loader = ({ words }) => ({ getId: (word) => words.getId(word) });
  const path = join(directory, "lookup.model");
  const model = registerModel("word-ids", loader)({ words: new Vocabulary(["owl", "lark"]) });
  await model.save(path);
  for (const source of [path, (await loadModel(path)).toBytes()]) {
    expect((await loadModel(source)).getId("lark")).toBe(1);
  }
  expect(() => registerModel("tagger", loader)).toThrow("no built-in model");
  expect(() => registerModel("later", async () => ({}))({})).toThrow("not a promise");
});

test.each([
  [[], {}, "at least one example"],
  [examples, { patience: 1 }, "patience needs dev"],
  [examples, { learningrate: 1 }, 'Did you mean "learningRate"'],
  [[{ word: 0, label: 3 }], {}, "target must be"],
])("invalid call %# is rejected", async (data, invalid, message) => {
  await expect(fitNetwork(network, data, invalid)).rejects.toThrow(message);
});
