import type { Hypothesis } from "../../inference/beam/beam";
import type { Configuration } from "../../inference/beam/configuration";
import { logSumExp, softmax } from "../../math/log-space";

/**
 * The loss of a beam that includes the gold prefix, `paths[gold]`, and its gradient with respect to
 * each path's score, which is the sum of its unnormalized action scores.
 */
export type BeamLoss = (
  scores: readonly number[],
  gold: number,
  paths: readonly Hypothesis<Configuration>[],
) => { value: number; gradient: ArrayLike<number> };

/** −S(gold) + log Σ exp S(path): Andor et al.'s equation 6. */
export const crfLoss: BeamLoss = (scores, gold) => ({
  value: logSumExp(scores) - scores[gold],
  gradient: softmax(scores).map((p, path) => p - Number(path === gold)),
});

/** max(0, 1 + S(best non-gold path) − S(gold)). */
export const hingeLoss: BeamLoss = (scores, gold) => {
  const augmented = scores.map((score, path) => score + Number(path !== gold));
  const best = augmented.reduce(
    (argmax, score, path) => (score > augmented[argmax] ? path : argmax),
    gold,
  );
  return {
    value: augmented[best] - scores[gold],
    gradient: scores.map((_, path) => Number(path === best) - Number(path === gold)),
  };
};
