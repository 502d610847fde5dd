// Averaging sampled grammars retains many fragments that any single sample lacks.
import {
  createEmptyGrammar,
  type Grammar,
  internFragment,
  sortByHeight,
  refreshBase,
  retain,
} from "./grammar";
import { addCounts } from "./predictive";

const PARAMETERS = ["probability", "concentration", "discount", "stop"] as const;

/** Weights are multiples of this, so that incrementing and decrementing a count is exact. */
const WEIGHT_QUANTUM = 2 ** -20;

/** A grammar of zeros, for `addGrammar` to add to. */
export function createZeroGrammar({ rules, probability }: Grammar): Grammar {
  const zeros = new Float64Array(probability.length);
  return createEmptyGrammar(rules, zeros, { concentration: 0, discount: 0, stop: 0 });
}

/** Adds `sample` to `mean`, with weight 1 / `sampleCount`. */
export function addGrammar(mean: Grammar, sample: Grammar, sampleCount: number): void {
  for (const name of PARAMETERS)
    sample[name].forEach((value, i) => (mean[name][i] += value / sampleCount));
  const weight = Math.round(1 / sampleCount / WEIGHT_QUANTUM) * WEIGHT_QUANTUM;
  const { rule, left, right, count, tables, used } = sample.fragments;
  const copies = new Int32Array(used);
  for (const e of sortByHeight(sample)) {
    copies[e] = internFragment(mean, rule[e], copies[left[e]], copies[right[e]]);
    retain(mean, copies[e]);
    addCounts(mean, copies[e], weight * count[e], weight * tables[e]);
  }
  refreshBase(mean);
}
