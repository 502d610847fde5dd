import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { buildSync } from "esbuild";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import which from "which";
import { loadTreebank } from "../datasets";
import * as treelab from ".";
import * as models from "./models";
import * as neural from "./neural";

const executablePath = which.sync("chromium", { nothrow: true });
const { train } = await loadTreebank("sample");
const conll = treelab.formatConll(train.slice(0, 40));
const library = { ...treelab, ...models, neural };

/** `Math.exp` and `Math.log` may differ in the last bit between two versions of V8. */
const formatRounded = (result) =>
  JSON.stringify(result, (_, value) => (typeof value === "number" ? value.toFixed(9) : value));

// The functions that take `lab` run in Node, and from their source in the page.
function runInference(lab) {
  const random = lab.seededRandom(1);
  const arcs = lab.arcScores(8, () => random.normal());
  const sentences = lab.parseConll("1\tÖ\t_\t_\t_\t_\t0\troot\t_\t_\n");
  const results = [lab.projectiveTrees, lab.spanningTrees].map((family) => {
    const trees = family(arcs, { roots: "one" });
    return [
      trees.logPartition(),
      trees.marginals().at(0, 1),
      trees.topK(2),
      trees.sample(random),
      lab.sparseMap(trees).objective,
    ];
  });
  return [results, lab.formatConll(sentences)];
}

async function trainModel(lab, { trainer, options, conll }) {
  return [...(await lab[trainer](lab.parseConll(conll), options)).toBytes()];
}

async function evaluateModel(lab, { bytes, conll }) {
  const model = await lab.loadModel(Uint8Array.from(bytes));
  const sentences = lab.parseConll(conll);
  return {
    parses: lab.formatConll(await model.parse(sentences)),
    history: model.history.map((epoch) => ({ ...epoch, cpuSeconds: 0 })),
    grammar: model.grammar,
  };
}

async function computeLoss({ neural, seededRandom }) {
  const tf = await neural.tensorFlow();
  const parameters = { x: neural.normalParameter([2, 8], 1, seededRandom(1)) };
  return neural.gradientsOf(parameters, (weights) => tf.sum(tf.tanh(weights.get("x")))).loss;
}

describe.skipIf(!executablePath)("in Chromium", () => {
  let browser, page, bundle;
  const server = createServer(({ url }, response) => {
    if (!url.endsWith(".wasm")) return response.setHeader("Content-Type", "text/html").end();
    if (!url.startsWith("/with-wasm/")) return response.writeHead(404).end();
    const backend = createRequire(import.meta.url).resolve("@tensorflow/tfjs-backend-wasm");
    response.end(readFileSync(join(backend, "..", basename(url))));
  });

  async function openPage(path) {
    const newPage = await browser.newPage();
    await newPage.goto(`http://127.0.0.1:${server.address().port}${path}`);
    await newPage.addScriptTag({ content: bundle });
    return newPage;
  }
  const runInPage = (callback, input?, target = page) =>
    target.evaluate(`(${callback})(lab, ${JSON.stringify(input)})`);

  beforeAll(async () => {
    const contents = `export * from "treelab"; export * from "treelab/models";
      export * as neural from "treelab/neural";`;
    bundle = buildSync({
      stdin: { contents, resolveDir: import.meta.dirname },
      // Without the `paths` of tsconfig.json, the names resolve to dist/, as in a user's project.
      tsconfigRaw: {},
      bundle: true,
      write: false,
      globalName: "lab",
      platform: "browser",
    }).outputFiles[0].text;
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    browser = await chromium.launch({ executablePath });
    page = await openPage("/");
  });
  afterAll(async () => {
    await browser?.close();
    server.close();
  });

  test("inference returns the same results as in Node", async () => {
    expect(formatRounded(await runInPage(runInference))).toBe(formatRounded(runInference(library)));
  });

  test.each([
    ["trainDmv", { iterations: 5 }],
    ["trainGraphParser", { epochs: 2, hashBits: 16 }],
  ])("%s matches Node, and each loads the other's bytes", async (trainer, options) => {
    const input = { trainer, options, conll };
    const files = [await trainModel(library, input), await runInPage(trainModel, input)];
    const expected = formatRounded(await evaluateModel(library, { bytes: files[0], conll }));
    expect(formatRounded(await evaluateModel(library, { bytes: files[1], conll }))).toBe(expected);
    for (const bytes of files) {
      expect(formatRounded(await runInPage(evaluateModel, { bytes, conll }))).toBe(expected);
    }
  });

  test("a truncated file, and one with a wrong checksum, are rejected", async () => {
    const file = await trainModel(library, { trainer: "trainConcave", conll });
    for (const bytes of [file.slice(0, -20), file.with(-6, file.at(-6) ^ 1)]) {
      await expect(runInPage(evaluateModel, { bytes })).rejects.toThrow("truncated or damaged");
    }
  });

  test.each([
    [async (lab, text) => (await lab.trainConcave(lab.parseConll(text))).save("a"), "toBytes()"],
    [(lab) => lab.loadModel("a.model"), "Cannot access a.model: a browser has no file system"],
    [(lab, text) => lab.trainDmv(lab.parseConll(text), { checkpoint: "a" }), "checkpoint is not"],
  ])("a path is rejected (%#)", async (callback, message) => {
    await expect(runInPage(callback, conll)).rejects.toThrow(message);
  });

  test("a timer can abort training", async () => {
    const trainForever = (lab, text) =>
      lab.trainDmv(lab.parseConll(text), { iterations: 1e9, signal: AbortSignal.timeout(10) });
    await expect(runInPage(trainForever, conll)).rejects.toThrow(/timed out/);
  });

  test("TensorFlow.js starts if its .wasm file is beside the page, or else says so", async () => {
    await expect(runInPage(computeLoss)).rejects.toThrow("could not load its .wasm file");
    const loss = await runInPage(computeLoss, undefined, await openPage("/with-wasm/"));
    expect(loss).toBeCloseTo(await computeLoss(library), 5);
  });
});
