import { quote } from "../../validation/quote";

/** Throws if the gold tree is of a different sentence. */
export function requireSameWords(owner: string, words: string[], gold: string[]): void {
  if (words.length !== gold.length) {
    throw new RangeError(`${owner}: ${gold.length} gold words for ${words.length} words.`);
  }
  const index = words.findIndex((word, i) => word !== gold[i]);
  if (index >= 0) {
    throw new RangeError(
      `${owner}: word ${index + 1} is ${quote(words[index])}, but ${quote(gold[index])} in the gold tree.`,
    );
  }
}
