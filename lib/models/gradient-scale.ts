// Training skips gradients below an absolute threshold, and AdaGrad's damping is absolute too. Both
// assume a loss of about 1 for each error, so a custom loss on a smaller scale is scaled up.

/** Part of a trainer's state, so that a resumed run uses the same factor. */
export interface GradientScale {
  /** The largest absolute gradient of the custom loss so far. */
  maxGradient?: number;
}

/** A loss whose gradient has reached this magnitude is used as it is. */
const MIN_UNSCALED_GRADIENT = 0.1;

/** The factor by which to multiply the loss's gradient. */
export function getGradientFactor({ maxGradient = 0 }: GradientScale): number {
  return maxGradient > 0 && maxGradient < MIN_UNSCALED_GRADIENT ? 1 / maxGradient : 1;
}

/** Records the magnitude of `gradients` in `scale`, and returns the factor for them. */
export function updateGradientScale(
  scale: GradientScale,
  ...gradients: ArrayLike<number>[]
): number {
  let { maxGradient = 0 } = scale;
  if (maxGradient >= MIN_UNSCALED_GRADIENT) return 1;
  for (const gradient of gradients) {
    for (let i = 0; i < gradient.length; i++) {
      maxGradient = Math.max(maxGradient, Math.abs(gradient[i]));
    }
  }
  scale.maxGradient = maxGradient;
  return getGradientFactor(scale);
}
