import { expect, test } from "vitest";
import {
  arcScores,
  beliefPropagation,
  binaryTrees,
  chains,
  labelledArcScores,
  meanField,
  pairScores,
  projectiveTrees,
  scoreTable,
  seededRandom,
  siblingScores,
  spanningTrees,
  spanScores,
  stateScores,
} from "../..";
import {
  logPartition,
  marginals,
  normalParameter,
  rescored,
  tensorFlow,
  unrolledMarginals,
} from "..";
import { checkGradients } from "../gradient-check.testing";

const tf = await tensorFlow();
const random = seededRandom(1);
const zero = () => 0;
const pruned = arcScores(4, (head, dep) => (head === 1 && dep === 4 ? -Infinity : 0.1 * head));
const bases = {
  projective: projectiveTrees(pruned, { roots: "one" }),
  siblings: projectiveTrees(pruned, { roots: "many", siblings: siblingScores(4, zero) }),
  spanning: spanningTrees(pruned, { roots: "one" }),
  labelled: spanningTrees(labelledArcScores(3, 2, zero), { roots: "many" }),
  brackets: binaryTrees(spanScores(4, zero)),
  chain: chains(stateScores(4, 3, zero), scoreTable([3, 3], zero)),
};
const projectToScalar = (x) => tf.sum(tf.mul(x, tf.sin(tf.range(0, x.size)).reshape(x.shape)));

test.each(Object.entries(bases))(
  "%s: log Z and marginals have their gradients",
  async (_, base) => {
    const parameters = {
      ...base.tables.map(({ shape }) => normalParameter([...shape], 1, random)),
    };
    await checkGradients(parameters, (weights) => {
      const scores = base.tables.map((_, i) => weights.get(String(i)));
      return tf.add(
        tf.mul(logPartition(base, scores), -0.5),
        projectToScalar(marginals(base, scores)),
      );
    });
  },
);

test("a tensor is indexed like the builder's function, and adds to the base's scores", () => {
  const [arcs, siblings] = [
    [5, 5],
    [5, 5, 5],
  ].map((shape) => tf.tensor(normalParameter(shape, 1, random).values, shape));
  const direct = projectiveTrees(
    arcScores(4, (head, dep) => pruned.at(head, dep) + arcs.bufferSync().get(head, dep)),
    {
      roots: "many",
      siblings: siblingScores(4, (...index) => siblings.bufferSync().get(...index)),
    },
  );
  expect(rescored(bases.siblings, [arcs, siblings]).argmax()).toEqual(direct.argmax());
  expect(logPartition(bases.siblings, [arcs, siblings]).arraySync()).toBeCloseTo(
    direct.logPartition(),
    5,
  );
  expect(marginals(bases.siblings, [arcs, siblings]).arraySync()[2][3]).toBeCloseTo(
    direct.marginals().at(2, 3),
    6,
  );
});

const pairs = pairScores(pruned, { grandparent: zero, sibling: () => 0.2 });

test.each([beliefPropagation, meanField])("the gradient propagates through %o", (method) => {
  const parameters = {
    arcs: normalParameter([5, 5], 1, random),
    pairs: normalParameter([pairs.count], 1, random),
  };
  return checkGradients(parameters, (weights) => {
    const scores = { arcs: weights.get("arcs"), pairs: weights.get("pairs") };
    return projectToScalar(
      unrolledMarginals(bases.projective, pairs, scores, (...model) =>
        method(...model, { iterations: 3 }),
      ),
    );
  });
});

test("scores of the wrong shape, or NaN, are rejected by name", () => {
  expect(() => logPartition(bases.spanning, tf.zeros([4, 4]))).toThrow("shape 5 × 5, got 4 × 4");
  expect(() => marginals(bases.spanning, tf.fill([5, 5], NaN))).toThrow("the arc 0 → 1 is NaN");
  const scores = { arcs: tf.zeros([5, 5]), pairs: tf.fill([pairs.count], 300) };
  expect(() => unrolledMarginals(bases.spanning, pairs, scores, meanField)).toThrow("outside ±200");
});
