import type { Random } from "../../math/random";

/** log Γ(x) for x > 0, by Stirling's series after shifting x to at least 10. */
export function logGamma(x: number): number {
  let product = 1;
  for (; x < 10; x++) product *= x;
  const z = 1 / (x * x);
  const series = (1 / 12 - z * (1 / 360 - z * (1 / 1260 - z * (1 / 1680 - z / 1188)))) / x;
  return (x - 0.5) * Math.log(x) - x + Math.log(Math.sqrt(2 * Math.PI) / product) + series;
}

/** The log rising factorial: log x (x + 1) … (x + n − 1). */
export function logPochhammer(x: number, n: number): number {
  return n === 0 ? 0 : logGamma(x + n) - logGamma(x);
}

/** A sample from Gamma(shape ≥ 1, 1), by Marsaglia and Tsang's (2000) rejection method. */
export function sampleGamma(shape: number, random: Random): number {
  const d = shape - 1 / 3;
  for (;;) {
    const x = random.normal();
    const v = (1 + x / Math.sqrt(9 * d)) ** 3;
    if (v > 0 && -random.exponential() < (x * x) / 2 + d * (1 - v + Math.log(v))) return d * v;
  }
}
