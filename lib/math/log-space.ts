/** log(eᵃ + eᵇ) */
export function logAdd(a: number, b: number): number {
  const max = Math.max(a, b);
  return max === -Infinity ? max : max + Math.log1p(Math.exp(-Math.abs(a - b)));
}

/** log Σ exp(values[i]), which is `-Infinity` for no values. */
export function logSumExp(values: ArrayLike<number>): number {
  let max = -Infinity;
  for (let i = 0; i < values.length; i++) max = Math.max(max, values[i]);
  if (!Number.isFinite(max)) return max;
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += Math.exp(values[i] - max);
  return max + Math.log(sum);
}

export function softmax(scores: ArrayLike<number>): number[] {
  const logTotal = logSumExp(scores);
  return Array.from(scores, (score) => Math.exp(score - logTotal));
}
