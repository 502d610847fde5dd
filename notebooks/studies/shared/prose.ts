// Markdown with computed numbers, which therefore holds at every scale.
import { markdown, show } from "treelab/notebook";

/** Shows the non-empty `sentences` as one Markdown paragraph. */
export function showText(...sentences: string[]): void {
  show(markdown(sentences.filter(Boolean).join(" ")));
}

/** Rounds to an integer with thousands separators, as in "12,000". */
export const formatCount = (value: number): string => Math.round(value).toLocaleString("en");

/** `toFixed`, with a Unicode minus sign. */
export const formatFixed = (value: number, decimals: number): string =>
  value.toFixed(decimals).replace("-", "−");
