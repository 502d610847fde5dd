import type { Configuration } from "../../inference/beam/configuration";
import { countTokens } from "../../training/vocabulary";
import type { Word } from "../../treebank/sentence";
import type { TemplateGroup } from "./templates";

/** The values of one property and their training counts, most frequent first. */
export interface ValueCounts {
  readonly values: readonly (string | number)[];
  readonly counts: readonly number[];
}

export interface OracleSentence {
  readonly words: readonly Word[];
  /** The states of the oracle's derivation. */
  getStates(): readonly Configuration[];
}

function* generateValues(
  { name, wordProperty, stateProperty }: TemplateGroup,
  sentences: readonly OracleSentence[],
): Generator<string | number> {
  for (const { words, getStates } of sentences) {
    const values = stateProperty
      ? getStates().map((state) => stateProperty(state, words))
      : wordProperty && words.map(wordProperty);
    for (const value of values ?? []) {
      if (typeof value !== "string" && typeof value !== "number") {
        throw new TypeError(`Property "${name}" must return a string or a number, got ${value}.`);
      }
      yield value;
    }
  }
}

/** The `maxSize` most frequent values of each group. `label` has none: it uses the system's ids. */
export function countValues(
  groups: readonly TemplateGroup[],
  sentences: readonly OracleSentence[],
  maxSize: number,
): ValueCounts[] {
  return groups.map((group) => {
    const entries = countTokens(generateValues(group, sentences)).slice(0, maxSize);
    return { values: entries.map(([value]) => value), counts: entries.map(([, count]) => count) };
  });
}
