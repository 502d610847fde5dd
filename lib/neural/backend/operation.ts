import type { GradSaveFunc, Tensor } from "@tensorflow/tfjs";
import { tf } from "./tensorflow";

/** Records `forward` on the tape as one operation, and saves `inputs` for its backward pass. */
export function recordOperation<Value extends Tensor>(
  inputs: readonly Tensor[],
  forward: () => { value: Value; backward(outputGradient: Tensor, inputs: Tensor[]): Tensor[] },
): Value {
  return tf.customGrad((...args) => {
    (args[inputs.length] as GradSaveFunc)([...inputs]);
    const { value, backward } = forward();
    return { value, gradFunc: backward };
  })(...inputs);
}
