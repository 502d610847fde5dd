// Inference as operations on the tape. It runs in doubles, outside TensorFlow.js, and only its
// results are rounded to float32.
import type { Tensor } from "@tensorflow/tfjs";
import type { Beliefs } from "../../inference/belief/beliefs";
import { type ArcPairs, MAX_FACTOR_SCORE } from "../../inference/belief/pairs";
import type { DependencyTrees } from "../../inference/dependency-trees";
import type { Distribution } from "../../inference/distribution";
import { computeStrides, type Table } from "../../inference/table";
import { tf } from "../backend/tensorflow";

// eslint-disable-next-line @typescript-eslint/no-explicit-any
type AnyDistribution = Distribution<object, Table, any, any>;

/** Visits each cell with its row-major offset and its table offset, which differ for siblings. */
function forEachCell(table: Table, visit: (tensorOffset: number, offset: number) => void): void {
  const strides = computeStrides(table.shape);
  const isRowMajor = strides.every((stride, axis) => stride === table.strides[axis]);
  for (let offset = 0; offset < table.values.length; offset++) {
    const index = isRowMajor ? undefined : table.indexAt(offset);
    visit(index?.reduce((sum, i, axis) => sum + i * strides[axis], 0) ?? offset, offset);
  }
}

function toTensor(table: Table, scale = 1): Tensor {
  const values = new Float32Array(table.values.length);
  forEachCell(
    table,
    (tensorOffset, offset) => (values[tensorOffset] = scale * table.values[offset]),
  );
  return tf.tensor(values, [...table.shape]);
}

function toTable<Scores extends Table>(tensor: Tensor, template: Scores): Scores {
  if (String(tensor.shape) !== String(template.shape)) {
    const [actual, expected] = [tensor, template].map(({ shape }) => shape.join(" × "));
    throw new RangeError(`scores must have shape ${expected}, got ${actual}.`);
  }
  const data = tensor.dataSync();
  const values = new Float64Array(data.length);
  forEachCell(template, (tensorOffset, offset) => (values[offset] = data[tensorOffset]));
  return template.withValues(values);
}

/**
 * `base` with a network's scores added: a tensor for each of its tables, or for the first few.
 * A score of −Infinity in `base` stays −Infinity. The result is an ordinary distribution.
 */
export function rescored<Base extends AnyDistribution>(
  base: Base,
  scores: Tensor | Tensor[],
): Base {
  const tensors = [scores].flat();
  if (tensors.length > base.tables.length) {
    throw new RangeError(`scores has ${tensors.length} tensors for ${base.tables.length} tables.`);
  }
  const sums = base.tables.map((table, i) => {
    if (i >= tensors.length) return table.values;
    const { values } = toTable(tensors[i], table);
    for (let offset = 0; offset < values.length; offset++) {
      if (table.values[offset] === -Infinity) values[offset] = -Infinity;
      else if (values[offset] < Infinity) values[offset] += table.values[offset];
      else {
        const name = table.formatCell(table.indexAt(offset));
        throw new RangeError(`The network's score of ${name} is ${values[offset]}.`);
      }
    }
    return values;
  });
  return base.withScores(sums);
}

/**
 * log Z of `rescored(base, scores)`. Its gradient is the marginals.
 *
 * @example
 * const trees = projectiveTrees(arcScores(n, () => 0), { roots: "one" });
 * const loss = tf.sub(logPartition(trees, arcs), logPartition(trees.given({ heads }), arcs));
 */
export function logPartition(base: AnyDistribution, scores: Tensor | Tensor[]): Tensor {
  const tensors = [scores].flat();
  return tf.customGrad(() => {
    const distribution = rescored(base, tensors);
    function gradFunc(outputGradient: Tensor): Tensor[] {
      const counts = distribution.allMarginals();
      return tensors.map((_, i) => toTensor(counts[i], outputGradient.dataSync()[0]));
    }
    return { value: tf.scalar(distribution.logPartition()), gradFunc };
  })(...tensors);
}

/** The first table's marginals under `rescored(base, scores)`. The gradient is a Hessian product. */
export function marginals(base: AnyDistribution, scores: Tensor | Tensor[]): Tensor {
  const tensors = [scores].flat();
  return tf.customGrad(() => {
    const distribution = rescored(base, tensors);
    function gradFunc(outputGradient: Tensor): Tensor[] {
      const products = distribution.hessianProduct([toTable(outputGradient, base.tables[0])]);
      return tensors.map((_, i) => toTensor(products[i]));
    }
    return { value: toTensor(distribution.marginals()), gradFunc };
  })(...tensors);
}

/**
 * The arc beliefs of any approximate inference, with the gradient of exactly the iterations that it
 * ran. `scores.pairs` is added to the score of each factor of `pairs`.
 *
 * @example
 * unrolledMarginals(trees, pairs, scores, (...model) => meanField(...model, { iterations: 2 }));
 */
export function unrolledMarginals(
  trees: DependencyTrees,
  pairs: ArcPairs,
  scores: { arcs: Tensor; pairs: Tensor },
  infer: (trees: DependencyTrees, pairs: ArcPairs) => Beliefs,
): Tensor {
  if (scores.pairs.size !== pairs.count) {
    throw new RangeError(`There are ${pairs.count} pairs, but ${scores.pairs.size} scores.`);
  }
  return tf.customGrad(() => {
    const networkScores = scores.pairs.dataSync();
    const sums = pairs.values.map((score, factor) => score + networkScores[factor]);
    const invalidIndex = sums.findIndex((score) => !(Math.abs(score) <= MAX_FACTOR_SCORE));
    if (invalidIndex >= 0) {
      const { kind, words } = pairs.pair(invalidIndex);
      throw new RangeError(
        `The score of the ${kind} pair (${words.join(", ")}) is ${sums[invalidIndex]}, ` +
          `outside ±${MAX_FACTOR_SCORE}.`,
      );
    }
    const beliefs = infer(rescored(trees, scores.arcs), pairs.withValues(sums));
    const table = beliefs.marginals();
    function gradFunc(outputGradient: Tensor): Tensor[] {
      const gradient = beliefs.backward(toTable(outputGradient, table));
      const dPairs = tf.tensor(Float32Array.from(gradient.pairs), scores.pairs.shape);
      return [toTensor(table.withValues(gradient.arcs)), dPairs];
    }
    return { value: toTensor(table), gradFunc };
  })(scores.arcs, scores.pairs);
}
