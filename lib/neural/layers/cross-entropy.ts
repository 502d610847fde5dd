import type { Tensor, Tensor1D } from "@tensorflow/tfjs";
import { assertInteger } from "../../validation/numbers";
import { tf } from "../backend/tensorflow";

/** −log softmax(logits)[target] for each row of `logits`. A target of −1 has a loss of 0. */
export function computeRowLosses(logits: Tensor, targets: ArrayLike<number>): Tensor1D {
  const [rowCount, classCount = 0] = logits.shape;
  if (logits.rank !== 2 || rowCount !== targets.length) {
    throw new RangeError(
      `logits must have shape [${targets.length}, classes], got [${logits.shape.join(", ")}].`,
    );
  }
  const negatedOneHot = new Float32Array(logits.size);
  for (let row = 0; row < rowCount; row++) {
    assertInteger({ target: targets[row] }, { min: -1, max: classCount - 1 });
    if (targets[row] >= 0) negatedOneHot[row * classCount + targets[row]] = -1;
  }
  return tf.sum(tf.mul(tf.logSoftmax(logits), tf.tensor(negatedOneHot, logits.shape)), 1);
}

/** The cross-entropy of the `targets`, one class id for each row of `logits`, summed over rows. */
export function softmaxCrossEntropy(logits: Tensor, targets: ArrayLike<number>): Tensor {
  return tf.sum(computeRowLosses(logits, targets));
}
