import type { Roots } from "../../inference/dependency-trees";
import type { Sentence } from "../../treebank/sentence";
import * as option from "../../validation/schema";
import { inferRoots, isNearlyProjective } from "../sentences";

/** The model's factors, inference and pruning. The model file stores them. */
export const STRUCTURE_SCHEMA = {
  /** The kinds of second-order factor. Default both; `[]` is a first-order parser. */
  factors: option
    .array(option.oneOf(["grandparent", "sibling"] as const))
    .default(["grandparent", "sibling"]),
  /** Default "bp". "exact" needs projective trees and no sibling factors. */
  inference: option.oneOf(["bp", "mean-field", "exact"]).default("bp"),
  /** K, the number of inference iterations. Default 3. */
  iterations: option.integer({ min: 1 }).default(3),
  /** Whether arcs may not cross. Default: true if projectivizing lifts under 1% of the arcs. */
  projective: option.boolean(),
  /** Default "one", unless over 1% of the training trees have several roots. */
  roots: option.oneOf<Roots>(["one", "many"]),
  /** The maximum number of candidate heads that pruning keeps for a word. Default 10. */
  maxHeads: option.integer({ min: 1 }).default(10),
  /** Pruning drops a head with less than this fraction of the best head's marginal. Default 0.002. */
  pruningThreshold: option
    .number((value) => value >= 0 && value <= 1, "from 0 to 1")
    .default(0.002),
};

export type Structure = Required<option.Options<typeof STRUCTURE_SCHEMA>>;

/** Infers the defaults that depend on the training `sentences`. */
export function resolveStructure(
  sentences: readonly Sentence[],
  settings: option.Settings<typeof STRUCTURE_SCHEMA>,
): Structure {
  const isExact = settings.inference === "exact";
  const { projective = isExact || isNearlyProjective(sentences), roots = inferRoots(sentences) } =
    settings;
  if (isExact && (!projective || settings.factors.includes("sibling"))) {
    throw new RangeError('Exact inference needs projective: true and factors: ["grandparent"].');
  }
  return { ...option.pickSettings(STRUCTURE_SCHEMA, settings), projective, roots };
}
