import { expect, test } from "vitest";
import { arcStandard, beamSearch, replay } from "..";
import { enumerateTrees, createRange } from "../enumeration.testing";

const enumerateDerivations = (system, n) =>
  beamSearch(system, n, () => system.actions.map(() => 0), { width: Infinity }).paths;
const collectTrees = (system, paths) =>
  new Set(paths.map(({ state }) => String(system.describe(state).heads)));

test.each(["one", "many"])("the oracle rebuilds every tree with %s root", (roots) => {
  const system = arcStandard({ labels: ["a", "b"], swap: true, roots });
  for (const n of createRange(5, 1)) {
    const projective = new Set(enumerateTrees(n, { roots, projective: true }).map(String));
    for (const heads of enumerateTrees(n, { roots, projective: false })) {
      const labels = heads.map((_, word) => (word ? "ab"[word % 2] : "_"));
      const actions = system.oracle({ heads, labels });
      const end = replay(system, n, actions).states.at(-1);
      expect(system.describe(end)).toEqual({ stack: [0], buffer: [], heads, labels });
      const swapCount = actions.filter((action) => action === "SWAP").length;
      expect([swapCount === 0, actions.length]).toEqual([
        projective.has(String(heads)),
        2 * (n + swapCount),
      ]);
    }
  }
});

test("derivations number 1, 2, 8, 40, 224, and build exactly the projective trees", () => {
  const system = arcStandard();
  const derivations = createRange(5, 1).map((n) => enumerateDerivations(system, n));
  expect(derivations.map((paths) => paths.length)).toEqual([1, 2, 8, 40, 224]);
  derivations.forEach((paths, i) => {
    const trees = enumerateTrees(i + 1, { roots: "one", projective: true });
    expect(collectTrees(system, paths)).toEqual(new Set(trees.map(String)));
  });
});

test.each(["one", "many"])(
  "with SWAP, derivations build exactly the trees with %s root",
  (roots) => {
    const system = arcStandard({ swap: true, roots });
    const trees = enumerateTrees(4, { roots, projective: false });
    expect(collectTrees(system, enumerateDerivations(system, 4))).toEqual(
      new Set(trees.map(String)),
    );
  },
);

test("a scorer that always prefers the root's label still yields one root", () => {
  const system = arcStandard({ labels: ["dep"], rootLabels: ["root"] });
  const scores = system.actions.map((name) => (name === "RIGHT(root)" ? 9 : 0));
  for (const n of [1, 3, 5000]) {
    for (const { state } of beamSearch(system, n, () => scores, { width: 4 }).paths) {
      const { heads, labels } = system.describe(state);
      expect(labels.filter((_, word) => heads[word] === 0)).toEqual(["root"]);
      expect(labels.filter((label) => label === "dep")).toHaveLength(n - 1);
    }
  }
});

test("the oracle explains why a tree cannot be derived", () => {
  const { oracle } = arcStandard();
  expect(() => oracle({ heads: [-1, 3, 0, 2] })).toThrow("Arcs cross among words 1, 2, 3");
  expect(() => oracle({ heads: [-1, 0, 0] })).toThrow("several roots");
  expect(() => oracle({ heads: [-1, 0, 3, 2] })).toThrow("word 2 does not lead to the root");
  expect(() => replay(arcStandard(), 2, ["SHIFT", "LEFT"])).toThrow('2, "LEFT", is not legal');
  expect(() => arcStandard({ swaps: true })).toThrow('Did you mean "swap"');
});
