import {
  type Configuration,
  describeConfiguration,
  applyShift,
  createConfiguration,
  type StateDescription,
} from "./configuration";
import type { TransitionSystem } from "./system";

/** A system over a stack and a buffer, whose input is the number of words. */
export interface WordSystem<Gold> extends TransitionSystem<Configuration> {
  readonly labels: readonly string[];
  /** The names of the actions that build `gold`. */
  oracle(gold: Gold): string[];
  describe(state: Configuration): StateDescription;
}

const NO_ACTIONS: readonly number[] = [];

/** Shifts one word at each step, and chooses its tag. Each action is named after its tag. */
export function tagging(tags: readonly string[]): WordSystem<readonly string[]> {
  if (tags.length === 0 || new Set(tags).size < tags.length)
    throw new RangeError("tags must have at least one element, and no duplicates.");
  const allActions = [...tags.keys()];
  return {
    actions: tags,
    labels: tags,
    start: createConfiguration,
    legal: (state) => (state.buffer ? allActions : NO_ACTIONS),
    apply: applyShift,
    oracle: (gold) => [...gold],
    describe: (state) => describeConfiguration(state, tags),
  };
}

/** Tagging with KEEP and DROP. The oracle takes, for each word, whether it is kept. */
export function compression(): WordSystem<readonly boolean[]> {
  return {
    ...tagging(["KEEP", "DROP"]),
    oracle: (keep) => keep.map((isKept) => (isKept ? "KEEP" : "DROP")),
  };
}
