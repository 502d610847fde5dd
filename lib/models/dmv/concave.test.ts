import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { loadModel } from "..";
import { loadTreebank } from "../../../datasets";
import { headsOf, isProjective } from "../../treebank";
import { computeAlignmentCounts, trainConcave } from "./concave";
import { tagCorpus } from "./corpus";
import { interpolate, createTaggedSentence, sumNested, TOY_CORPUS } from "./dmv.testing";
import { enumerateTrees } from "../../inference/enumeration.testing";

const corpus = tagCorpus(TOY_CORPUS);
const computeLikelihood = (grammar) => computeAlignmentCounts(grammar, corpus).logLikelihood;

describe.each(["a", "b"])("Model %s", (model) => {
  const trainFromSeed = (seed, iterations) =>
    trainConcave(TOY_CORPUS, { model, init: "random", seed, iterations, smoothing: 0 });

  test("EM never lowers the likelihood, and reaches one value from any initialization", async () => {
    const runs = await Promise.all([1, 2, 3].map((seed) => trainFromSeed(seed, 3000)));
    const curves = runs.map(({ history }) => history.map(({ logLikelihood }) => logLikelihood));
    expect(new Set(curves.map((curve) => curve[0].toFixed(3))).size).toBe(3);
    for (const curve of curves) {
      expect(Math.min(...curve.slice(1).map((value, i) => value - curve[i]))).toBeGreaterThan(
        -1e-12,
      );
      expect(curve.at(-1)).toBeCloseTo(curves[0].at(-1), 5);
    }
  });

  test("the likelihood lies above every chord", async () => {
    for (let seed = 0; seed < 30; seed++) {
      const ends = [
        (await trainFromSeed(seed, 0)).grammar,
        (await trainFromSeed(seed + 100, seed)).grammar,
      ];
      for (const t of [0.1, 0.5, 0.9]) {
        const chord = interpolate(computeLikelihood(ends[0]), computeLikelihood(ends[1]), t);
        expect(computeLikelihood(interpolate(...ends, t))).toBeGreaterThan(chord);
      }
    }
  });

  test("each decoder finds its best projective tree", async () => {
    const trained = await trainFromSeed(4, 2);
    const sentence = createTaggedSentence("DET ADJ NOUN VERB NOUN");
    const posterior = trained.alignment(sentence);
    for (const [decoder, score] of Object.entries({ mbr: (p) => p, viterbi: Math.log })) {
      const scoreTree = (heads) =>
        sumNested(heads.slice(1).map((h, i) => score(posterior.at(h, i + 1))));
      const best = Math.max(
        ...enumerateTrees(5, { roots: "one", projective: true }).map(scoreTree),
      );
      const [parsed] = await trained.parse([sentence], { decoder });
      expect(scoreTree(headsOf(parsed))).toBeCloseTo(best, 10);
    }
  });
});

test("one step of Model A, computed manually", async () => {
  // Each word has two candidate heads, the root and the other word, each of weight ½.
  const model = await trainConcave([createTaggedSentence("A B")], {
    model: "a",
    iterations: 1,
    smoothing: 0,
  });
  expect(model.history[0].logLikelihood).toBeCloseTo(2 * Math.log(1 / 3), 12);
  expect(model.grammar.root).toEqual([0.5, 0.5]);
  expect(model.grammar.child[0][1]).toEqual([0, 1]);
  expect(model.alignment(createTaggedSentence("A B")).at(1, 2)).toBeCloseTo(2 / 3, 12);
});

test("Model B lets only verbs be the root, but parses sentences that have none", async () => {
  const model = await trainConcave(TOY_CORPUS);
  expect(model.tags).toEqual(["ADJ", "DET", "NOUN", "VERB"]);
  expect(model.grammar.root).toEqual([0, 0, 0, 1]);
  expect(Math.min(...model.toDmv().root)).toBeCloseTo(1e-6, 9);
  for (const decoder of ["mbr", "viterbi"]) {
    const parsed = await model.parse(
      [createTaggedSentence("NOUN"), createTaggedSentence("DET NEW NOUN")],
      { decoder },
    );
    expect(parsed.map((sentence) => headsOf(sentence).filter((head) => head === 0).length)).toEqual(
      [1, 1],
    );
    expect(parsed.every((sentence) => isProjective(headsOf(sentence)))).toBe(true);
  }
});

test("verbs are Penn's, UD's or the user's, and their absence is an error", async () => {
  const findRootTags = async (text, options) => {
    const { tags, grammar } = await trainConcave([createTaggedSentence(text, "xpos")], options);
    return tags.filter((_, tag) => grammar.root[tag] > 0);
  };
  expect(await findRootTags("NN MD VB VBZ AUX VERB VERBAL")).toEqual(["AUX", "VB", "VBZ", "VERB"]);
  expect(await findRootTags("n v-fin VB", { verbs: ["v-fin"] })).toEqual(["v-fin"]);
  await expect(findRootTags("n v-fin")).rejects.toThrow(/needs verbs.*option verbs.*"n", "v-fin"/);
});

test("a file of format 1 still opens", async () => {
  const { train, dev } = await loadTreebank("sample");
  const saved = await loadModel(join(import.meta.dirname, "format-1-concave.model"));
  const fresh = await trainConcave(train.slice(0, 150), { iterations: 5 });
  expect(await saved.parse(dev.slice(0, 10))).toEqual(await fresh.parse(dev.slice(0, 10)));
});
