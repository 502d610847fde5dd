import max from "lodash/max";
import min from "lodash/min";

export const MAX_DECIMALS = 20;

/** Formats with a fixed number of decimals, a Unicode minus sign and no negative zero. */
export function formatNumber(value: number, decimals: number): string {
  return value
    .toFixed(decimals)
    .replace(/^-(?=[0.]+$)/, "")
    .replace("-", "−")
    .replace("Infinity", "∞");
}

/** 0 for integers; otherwise at least 1, and enough for three digits of the largest value. */
export function chooseDecimals(values: readonly number[]): number {
  const finite = values.filter(Number.isFinite);
  if (finite.every(Number.isInteger)) return 0;
  const largest = max(finite.map(Math.abs))!;
  return Math.min(MAX_DECIMALS, Math.max(1, 2 - Math.floor(Math.log10(largest))));
}

/** The minimum and maximum of `values`, or zeros if there are none. */
export function getExtent(values: readonly number[]): [min: number, max: number] {
  return [min(values) ?? 0, max(values) ?? 0];
}

/** Eight significant digits suffice at any zoom, and halve the size of a plot's JSON. */
export function trimPrecision(value: number): number {
  return Number.isInteger(value) ? value : Number(value.toPrecision(8));
}
