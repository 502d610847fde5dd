import { expect, test } from "vitest";
import { arcStandard, beamSearch, chains, compression, scoreTable, stateScores, tagging } from "..";
import { logSumExp, seededRandom } from "../../math";
import { computeCartesianProduct, createRange } from "../enumeration.testing";
import { GuidedBeam } from "./violations";

/** A custom system: strings of a and b that end after "bb", or at n letters. */
const strings = {
  actions: ["a", "b"],
  start: (n) => ({ text: "", n }),
  legal: ({ text, n }) => (text.length === n || text.endsWith("bb") ? [] : [0, 1]),
  apply: ({ text, n }, action) => ({ text: text + "ab"[action], n }),
};

function createRandomScorer(seed) {
  const random = seededRandom(seed);
  const cache = new Map();
  return ({ text }) =>
    cache.get(text) ?? cache.set(text, [2 * random.normal(), 2 * random.normal()]).get(text);
}

function enumerate(score, n) {
  const texts = computeCartesianProduct(createRange(n).map(() => ["a", "b"])).map((letters) =>
    letters.join("").replace(/bb.*/, "bb"),
  );
  return [...new Set(texts)]
    .map((text) => ({
      text,
      score: [...text].reduce(
        (sum, letter, i) => sum + score({ text: text.slice(0, i) })["ab".indexOf(letter)],
        0,
      ),
    }))
    .sort((a, b) => b.score - a.score);
}

test.each(createRange(10))(
  "an unbounded beam is enumeration, and width 1 is greedy (seed %i)",
  (seed) => {
    const score = createRandomScorer(seed);
    const all = enumerate(score, 6);
    const global = beamSearch(strings, 6, score, { width: Infinity });
    expect(global.paths.map(({ state }) => state.text)).toEqual(all.map(({ text }) => text));
    expect(global.logPartition).toBeCloseTo(logSumExp(all.map((path) => path.score)), 12);

    const local = beamSearch(strings, 6, score, { width: Infinity, normalization: "local" });
    expect(local.paths.reduce((sum, path) => sum + path.probability, 0)).toBeCloseTo(1, 12);

    let state = strings.start(6);
    while (strings.legal(state).length) {
      state = strings.apply(state, Number(score(state)[1] > score(state)[0]));
    }
    for (const normalization of ["local", "global"]) {
      expect(beamSearch(strings, 6, score, { width: 1, normalization }).best.state).toEqual(state);
    }
  },
);

test("label bias: only a global model assigns high probability to both sentences", () => {
  const system = tagging([..."ABCDE"]);
  const computeProbability = (words, tags, alpha, normalization) => {
    const score = ({ stack, read }) =>
      system.actions.map(
        (tag) =>
          alpha * ["AB", "BC", "AD", "DE"].includes(system.labels[stack.label] + tag) +
          alpha * ["aA", "bB", "cC", "bD", "eE"].includes(words[read] + tag),
      );
    const { paths } = beamSearch(system, 3, score, { width: Infinity, normalization });
    return paths.find(({ actions }) => actions.join("") === tags).probability;
  };
  expect([1, 2, 3, 5].map((alpha) => computeProbability("abc", "ABC", alpha, "global"))).toEqual(
    [0.1866, 0.6526, 0.8857, 0.9862].map((p) => expect.closeTo(p, 4)),
  );
  const both =
    computeProbability("abc", "ABC", 9, "local") + computeProbability("abe", "ADE", 9, "local");
  expect(both).toBeLessThanOrEqual(1);
});

test("the lattice holds each step's beam, with the best and the gold path marked", () => {
  const options = { width: 2, gold: ["DROP", "KEEP", "DROP"] };
  const { lattice } = beamSearch(compression(), 3, ({ read }) => [1 + read, 0], options);
  expect(lattice.map((n) => [n.step, n.rank, n.parent, n.action, n.score, n.best, n.gold])).toEqual(
    [
      [0, 0, -1, "", 0, true, true],
      [1, 0, 0, "KEEP", 1, true, false],
      [1, 1, 0, "DROP", 0, false, true],
      [2, 0, 1, "KEEP", 3, true, false],
      [2, 1, 2, "KEEP", 2, false, true],
      [3, 0, 3, "KEEP", 6, true, false],
      [3, 1, 4, "KEEP", 5, false, false],
    ],
  );
});

test("invalid scores and widths are rejected", () => {
  const createSearch = (scores, options) => () =>
    beamSearch(compression(), 30, () => scores, options);
  expect(createSearch([0, NaN])).toThrow("At step 1, the score of DROP is NaN");
  expect(createSearch([0])).toThrow("needs 2 scores");
  expect(createSearch([-Infinity, -Infinity])).toThrow("No action");
  expect(createSearch([0, 0], { width: 0 })).toThrow("width must be");
  expect(createSearch([0, 0], { width: Infinity })).toThrow("smaller width");
});

function runGuidedBeam(system, n, gold, score, width, update) {
  const beam = new GuidedBeam(system, system.start(n), gold, width, update);
  while (beam.pending.length)
    beam.advance(
      beam.pending.flatMap(({ state }) => score(state)),
      0,
    );
  return beam;
}

test("with first-order scores, the unbounded beam's log Z is the forward algorithm's", () => {
  const random = seededRandom(1);
  const states = stateScores(4, 3, () => random.normal());
  const steps = scoreTable([3, 3], () => random.normal());
  const score = ({ stack, read }) =>
    createRange(3).map((tag) => states.at(read, tag) + (read ? steps.at(stack.label, tag) : 0));
  const gold = [2, 0, 1, 1];
  const { updates } = runGuidedBeam(tagging([..."ABC"]), 4, gold, score, Infinity, "early");
  const scores = updates[0].paths.map((path) => path.score);
  expect(scores[updates[0].gold] - logSumExp(scores)).toBeCloseTo(
    chains(states, steps).logProb(gold),
    10,
  );
});

test.each([
  ["early", [2]],
  ["max-violation", [3]],
  ["restart", [2, 3, 5]],
])("%s updates occur at steps %j", (update, steps) => {
  const [gold, keepScores] = [
    [0, 0, 0, 0, 0],
    [5, 0, -3, 5, 5],
  ];
  // Gold ties at step 2, so it is pruned, scores lower at step 3, and then catches up.
  const score = ({ stack, read }) =>
    read > 2 && stack.label === 1 ? [1, 1] : [keepScores[read], 0];
  const beam = runGuidedBeam(compression(), 5, gold, score, 1, update);
  expect(beam.updates.map(({ paths }) => paths[0].state.read)).toEqual(steps);
  expect(beam.survivedStepCount).toBe(1);
});

test.each(["early", "max-violation", "restart"])(
  "%s handles derivations of unequal length",
  (update) => {
    const system = arcStandard({ swap: true });
    const random = seededRandom(1);
    for (const heads of createRange(40).map((i) => (i % 2 ? [-1, 3, 0, 2, 1] : [-1, 2, 0, 2, 3]))) {
      const gold = system.oracle({ heads }).map((name) => system.actions.indexOf(name));
      const score = () => system.actions.map(() => random.normal());
      const { updates } = runGuidedBeam(system, 4, gold, score, 1 + random.integer(30), update);
      expect(updates.length).toBeGreaterThan(0);
      for (const { paths } of updates) expect(paths.every((p) => isFinite(p.score))).toBe(true);
      if (update !== "restart") continue;
      const last = updates.at(-1);
      expect(system.describe(last.paths[last.gold].state).heads).toEqual(heads);
    }
  },
);
