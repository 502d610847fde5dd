import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { loadTreebank } from "../../../datasets";
import { arcScores } from "../../inference";
import { computeCartesianProduct } from "../../inference/enumeration.testing";
import { seededRandom } from "../../math";
import { attachmentScore, headsOf, isProjective, sentenceOf } from "../../treebank";
import { checkHeads } from "../../treebank/heads";
import { dmvChart, dmvInitializers, loadModel, normalizeCounts, trainConcave, trainDmv } from "..";
import {
  interpolate,
  enumerateScoredTrees,
  createTaggedSentence,
  sumNested,
  TOY_CORPUS,
} from "./dmv.testing";

const directory = mkdtempSync(join(tmpdir(), "dmv "));
afterAll(() => rmSync(directory, { recursive: true }));

const getLikelihoods = ({ history }) => history.map(({ logLikelihood }) => logLikelihood);
const initializeDmv = (sentences, init) => trainDmv(sentences, { init, iterations: 0 });

describe("EM", () => {
  test.each(Object.keys(dmvInitializers))("from %s never lowers the likelihood", async (init) => {
    const mStep = (counts) => normalizeCounts(counts, 0);
    const curve = getLikelihoods(await trainDmv(TOY_CORPUS, { init, mStep, iterations: 40 }));
    expect(Math.min(...curve.slice(1).map((value, i) => value - curve[i]))).toBeGreaterThan(-1e-12);
    expect(curve.at(-1)).toBeGreaterThan(curve[0] + 1);
  });

  test("the DMV's likelihood dips below the chord between two optima", async () => {
    const pair = [createTaggedSentence("A B")];
    const [one, other] = await Promise.all(
      [0, 1].map((root) => {
        const init = (...args) => ({
          ...dmvInitializers.uniform(...args),
          root: [root, 1 - root],
        });
        return trainDmv(pair, { init });
      }),
    );
    const [start, middle, end] = await Promise.all(
      [0, 0.5, 1].map(async (t) => {
        const model = await initializeDmv(pair, () => interpolate(one.grammar, other.grammar, t));
        return model.trees(pair[0]).logPartition();
      }),
    );
    expect([start, end]).toEqual([expect.closeTo(0, 3), expect.closeTo(0, 3)]);
    expect(middle).toBeLessThan(-1);
  });

  test("it learns the sample's trees better from Model B than from a uniform initializer", async () => {
    const { train, dev } = await loadTreebank("sample");
    const measureUas = async (init) => {
      const model = await trainDmv(train.slice(0, 500), { init, iterations: 30 });
      return attachmentScore(dev, await model.parse(dev), { convention: "ud-no-punct" }).uas;
    };
    expect(await measureUas("concave-b")).toBeGreaterThan((await measureUas("uniform")) + 0.05);
  });

  test("a seed fixes the run, and a checkpoint resumes it exactly", async () => {
    const runTraining = (options) =>
      trainDmv(TOY_CORPUS, { init: "random", iterations: 6, ...options });
    const checkpoint = join(directory, "checkpoint");
    await runTraining({ checkpoint, iterations: 3 });
    const epochs = [];
    const resumed = await runTraining({
      checkpoint,
      onProgress: ({ epoch }) => epochs.push(epoch),
    });
    expect(epochs).toEqual([4, 5, 6]);
    expect(resumed.grammar).toEqual((await runTraining()).grammar);
    expect(resumed.grammar).not.toEqual((await runTraining({ seed: 2 })).grammar);
  });
});

describe("initializers", () => {
  test("the harmonic initializer, computed manually", async () => {
    // With n = 3, the arcs into A weigh 4/9 from B and 2/9 from C, and those into B 1/3 each.
    const { root, child, stop } = (await initializeDmv([createTaggedSentence("A B C")], "harmonic"))
      .grammar;
    const toProportions = (counts) =>
      counts.map((count) => expect.closeTo(count / sumNested(counts), 12));
    expect(root).toEqual(toProportions([1, 1, 1]));
    expect(child[0][1]).toEqual(toProportions([0.1, 1 / 3 + 0.1, 2 / 9 + 0.1]));
    const kappa = 0.9 * (0.1 + 4 / 9);
    expect(stop[0][0]).toEqual([expect.closeTo(1.1 / 1.2, 12), 0.5]);
    expect(stop[0][1][0]).toBeCloseTo((1.1 - kappa) / 1.2, 12);
    expect(stop[0][1][1]).toBeCloseTo((0.1 + kappa) / (0.2 + 5 / 9), 12);
  });

  test.each(["a", "b"])(
    "concave-%s copies the model, with uniform stop probabilities",
    async (model) => {
      const { grammar } = await initializeDmv(TOY_CORPUS, `concave-${model}`);
      expect(grammar.child).toEqual((await trainConcave(TOY_CORPUS, { model })).grammar.child);
      expect(new Set(grammar.stop.flat(2))).toEqual(new Set([0.5]));
    },
  );
});

describe("custom components", () => {
  test("Viterbi EM counts the best tree alone", async () => {
    const start = await initializeDmv(TOY_CORPUS, "random");
    const best = TOY_CORPUS.map((sentence) => start.trees(sentence).argmax().heads);
    const rootTags = TOY_CORPUS.map((sentence, i) => sentence.words[best[i].indexOf(0) - 1].upos);
    const eStep = (trees) => trees.given(trees.argmax()).allMarginals();
    const { tags, grammar } = await trainDmv(TOY_CORPUS, { init: "random", eStep, iterations: 1 });
    const fractions = tags.map(
      (tag) => rootTags.filter((root) => root === tag).length / TOY_CORPUS.length,
    );
    expect(grammar.root).toEqual(fractions.map((fraction) => expect.closeTo(fraction, 5)));
  });

  test("a custom chart parses too, and must be passed again to load", async () => {
    const chart = (arcs, ...decisions) => {
      const chain = arcScores(arcs.n, (h, d) => (h === d - 1 ? arcs.at(h, d) : -Infinity));
      return dmvChart(chain, ...decisions);
    };
    const bytes = (await trainDmv(TOY_CORPUS, { chart, iterations: 2 })).toBytes();
    await expect(loadModel(bytes)).rejects.toThrow(/custom chart/);
    const [parsed] = await (await loadModel(bytes, { chart })).parse([TOY_CORPUS[3]]);
    expect(headsOf(parsed)).toEqual([-1, 0, 1, 2, 3, 4]);
  });

  test.each([
    [{ init: () => ({ root: [1] }) }, /init must return 4 probabilities as root/],
    [{ mStep: (counts) => ({ ...counts, stop: [] }) }, /mStep must return 2 .* stop\[0\]\[0\]/],
    [{ eStep: (trees) => trees.marginals() }, /three tables/],
    [{ mStep: (counts) => ({ ...counts, root: [0, 0, 0, 1] }) }, /2 the tags NOUN have no/],
  ])("an invalid component is named: %o", async (options, message) => {
    await expect(trainDmv(TOY_CORPUS, options)).rejects.toThrow(message);
  });
});

describe("preprocessing", () => {
  test("length is measured without punctuation, whose tags can be named", async () => {
    const sentences = [
      createTaggedSentence("NN , VB .", "xpos"),
      createTaggedSentence("DT NN VB", "xpos"),
    ];
    const getTags = async (options) => (await trainDmv(sentences, options)).tags;
    expect(await getTags({ maxLength: 2 })).toEqual(["NN", "VB"]);
    expect(await getTags({ punctuation: ["NN"] })).toEqual([",", ".", "DT", "VB"]);
  });

  test("the column is UPOS by default, and any text is a tag", async () => {
    const sentences = [sentenceOf([{ form: "go", upos: "VERB", xpos: "__proto__" }])];
    expect((await trainDmv(sentences)).tags).toEqual(["VERB"]);
    const model = await trainDmv(sentences, { column: "xpos", verbs: ["__proto__"] });
    expect(model.tags).toEqual(["__proto__"]);
    await expect(model.parse([...sentences, TOY_CORPUS[0]])).rejects.toThrow(
      /sentence 2.*xpos column/,
    );
  });

  test.each([
    [[], {}, /None of the 0 training sentences/],
    [[TOY_CORPUS[0]], { maxLength: 2 }, /larger maxLength/],
    [[sentenceOf(["no", "tags"])], {}, /xpos column/],
    [[["a", "list"]], {}, /list of sentences/],
    [TOY_CORPUS, { init: "km" }, /Unknown init "km".*"harmonic"/],
    [TOY_CORPUS, { column: "form" }, /column must be one of "upos", "xpos", got "form"/],
    [TOY_CORPUS, { verbs: "VERB" }, /verbs must be an array, got "VERB"/],
    [TOY_CORPUS, { maxLength: NaN }, /maxLength/],
    [
      Array.from({ length: 2001 }, (_, i) => createTaggedSentence(`T${i}`)),
      {},
      /2001 different tags/,
    ],
  ])("bad input is rejected (%#)", async (sentences, options, message) => {
    await expect(trainDmv(sentences, options)).rejects.toThrow(message);
  });
});

describe("parsing", () => {
  test("the decoders find the most probable and the minimum-risk tree", async () => {
    const model = await initializeDmv(TOY_CORPUS, "random");
    const bestTrees = { mbr: [], viterbi: [] };
    for (const tags of computeCartesianProduct([[0, 1], [1, 2], [0, 3], [2, 3], [1]])) {
      const sentence = createTaggedSentence(tags.map((tag) => model.tags[tag]).join(" "));
      const scoredTrees = enumerateScoredTrees(model.grammar, tags);
      const countSharedHeads = (a, b) => a.filter((head, dep) => head === b[dep]).length;
      const gains = {
        mbr: (tree) =>
          sumNested(scoredTrees.map(({ heads, p }) => p * countSharedHeads(heads, tree))),
        viterbi: (tree) =>
          scoredTrees.find(({ heads }) => countSharedHeads(heads, tree) === tree.length).p,
      };
      for (const [decoder, gain] of Object.entries(gains)) {
        const found = headsOf((await model.parse([sentence], { decoder }))[0]);
        const best = Math.max(...scoredTrees.map(({ heads }) => gain(heads)));
        expect(gain(found) / best).toBeCloseTo(1, 10);
        bestTrees[decoder].push(found);
      }
    }
    expect(bestTrees.mbr).not.toEqual(bestTrees.viterbi);
  });

  test("every sentence gets a projective tree with one root, independent of punctuation", async () => {
    const model = await trainDmv(TOY_CORPUS);
    const tags = fc.constantFrom("DET", "NOUN", "VERB", "PUNCT", "PUNCT", "UNSEEN");
    const property = fc.asyncProperty(fc.array(tags, { minLength: 1 }), async (list) => {
      const sentence = createTaggedSentence(list.join(" "));
      const heads = headsOf((await model.parse([sentence]))[0]);
      checkHeads(heads);
      expect(heads.filter((head) => head === 0)).toHaveLength(1);
      expect(isProjective(heads)).toBe(true);
      expect(sentence).toEqual(createTaggedSentence(list.join(" ")));

      const indices = list.flatMap((tag, i) => (tag === "PUNCT" ? [] : [i + 1]));
      if (indices.length === 0) return;
      const contentHeads = indices.map((word) => indices.indexOf(heads[word]) + 1);
      expect([-1, ...contentHeads]).toEqual(model.trees(sentence).minimumRisk().heads);
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test("very long sentences parse, in order, and one past the limit is named", async () => {
    const model = await trainDmv(TOY_CORPUS);
    const repeatPhrase = (repeatCount) =>
      createTaggedSentence("VERB DET DET UNSEEN ".repeat(repeatCount).trim());
    const parsed = await model.parse([TOY_CORPUS[7], repeatPhrase(60), TOY_CORPUS[0]]);
    expect(parsed.map(({ words }) => words.length)).toEqual([1, 240, 3]);
    checkHeads(headsOf(parsed[1]));
    expect(Math.exp(model.trees(repeatPhrase(60)).logPartition())).toBe(0);
    expect(sumNested([...model.trees(repeatPhrase(60)).marginals().values])).toBeCloseTo(240, 6);
    await expect(model.parse([TOY_CORPUS[0], repeatPhrase(500)])).rejects.toThrow(
      /sentence 2.*limit/,
    );
    await expect(model.parse([repeatPhrase(25_000)])).rejects.toThrow(/100000 words.*limit/);
  });
});

describe("sampling", () => {
  test("short sentences and their trees are sampled in proportion to their probabilities", async () => {
    const pairs = [
      createTaggedSentence("A B"),
      createTaggedSentence("B A A"),
      createTaggedSentence("A"),
      createTaggedSentence("A A B"),
    ];
    const model = await trainDmv(pairs, { init: "random", iterations: 1 });
    const outcomes = [1, 2, 3].flatMap((n) =>
      computeCartesianProduct(Array(n).fill(["A", "B"])).flatMap((tags) => {
        const trees = model.trees(createTaggedSentence(tags.join(" ")));
        return trees.topK(7).map(({ heads, score }) => [`${tags} ${heads}`, Math.exp(score)]);
      }),
    );
    const [sampleCount, random, frequencies] = [40_000, seededRandom(1), new Map()];
    for (let i = 0; i < sampleCount; i++) {
      const sentence = model.sample(random, { maxLength: 3 });
      const key = `${sentence.words.map(({ upos }) => upos)} ${headsOf(sentence)}`;
      frequencies.set(key, (frequencies.get(key) ?? 0) + 1);
    }
    const mass = sumNested(outcomes.map(([, p]) => p));
    expect(sumNested(outcomes.map(([key]) => frequencies.get(key) ?? 0))).toBe(sampleCount);
    for (const [key, p] of outcomes) {
      const expected = (sampleCount * p) / mass;
      expect(Math.abs((frequencies.get(key) ?? 0) - expected)).toBeLessThan(
        4 * Math.sqrt(expected) + 1,
      );
    }
  });

  test("a grammar that never stops is an error, not a hang", async () => {
    const model = await initializeDmv(TOY_CORPUS, (corpus) => {
      const grammar = dmvInitializers.uniform(corpus);
      return { ...grammar, stop: grammar.stop.map((sides) => sides.map(() => [0, 0])) };
    });
    expect(() => model.sample(seededRandom(1), { maxLength: 5 })).toThrow(/exceeded maxLength, 5/);
  });
});

describe("files", () => {
  test.each([trainDmv, trainConcave])("a saved model round-trips", async (trainer) => {
    const model = await trainer(TOY_CORPUS, { iterations: 5, punctuation: ["DET"] });
    await model.save(join(directory, "saved.model"));
    const loaded = await loadModel(join(directory, "saved.model"));
    expect([loaded.grammar, loaded.history]).toEqual([model.grammar, model.history]);
    expect(await loaded.parse(TOY_CORPUS)).toEqual(await model.parse(TOY_CORPUS));
  });

  test("a file of format 1 still opens", async () => {
    const model = await loadModel(join(import.meta.dirname, "format-1.model"));
    const fresh = await trainDmv(TOY_CORPUS, { iterations: 5 });
    expect(getLikelihoods(model)).toEqual(
      getLikelihoods(fresh).map((value) => expect.closeTo(value, 9)),
    );
    expect(await model.parse(TOY_CORPUS)).toEqual(await fresh.parse(TOY_CORPUS));
  });

  test("a checkpoint is not a model", async () => {
    const checkpoint = join(directory, "unfinished");
    await trainDmv(TOY_CORPUS, { iterations: 1, checkpoint });
    await expect(loadModel(checkpoint)).rejects.toThrow(/unfinished holds a dmv checkpoint/);
  });
});

test("a misspelt option is rejected, not ignored", async () => {
  await expect(trainDmv(TOY_CORPUS, { maxlength: 20 })).rejects.toThrow(
    'Did you mean "maxLength"?',
  );
  await expect(trainDmv(TOY_CORPUS, { epochs: 5 })).rejects.toThrow(/iterations.* not "epochs"/);
  await expect(trainDmv(TOY_CORPUS, { iterations: "5" })).rejects.toThrow(/^iterations .* got "5"/);
  await expect(trainDmv(TOY_CORPUS, { eStep: "viterbi" })).rejects.toThrow(
    "eStep must be a function",
  );
  await expect(trainConcave(TOY_CORPUS, { verbs: [1] })).rejects.toThrow(
    "verbs[0] must be a string",
  );
  await expect(trainDmv(TOY_CORPUS, { checkpointSeconds: "1m" })).rejects.toThrow('got "1m"');
  await expect(trainDmv(TOY_CORPUS, "harmonic")).rejects.toThrow(/in an object/);
  await expect(trainConcave(TOY_CORPUS, { modle: "a" })).rejects.toThrow('Did you mean "model"?');
  const model = await initializeDmv(TOY_CORPUS, "uniform");
  await expect(model.parse(TOY_CORPUS, { decode: "viterbi" })).rejects.toThrow(
    'Did you mean "decoder"?',
  );
  expect(() => model.sample(seededRandom(1), { length: 5 })).toThrow('Did you mean "maxLength"?');
  await expect(loadModel(model.toBytes(), { charts: dmvChart })).rejects.toThrow('"chart"?');
});
