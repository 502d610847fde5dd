// The tables of the Chinese restaurant process. Only their sizes matter, so each fragment keeps a
// histogram: a size, the number of tables of that size, the next size, and so on.
import type { Random } from "../../math/random";
import { type Grammar, getCategory } from "./grammar";
import { addCounts } from "./predictive";

/** The state of a Markov chain over the derivations of a corpus. */
export interface Chain {
  grammar: Grammar;
  /** For each fragment, its histogram. */
  seating: number[][];
  /** For each sentence, its fragments in preorder. Each entry holds a reference. */
  derivations: number[][];
}

function addTables(histogram: number[], size: number, tables: number): void {
  if (size === 0) return;
  let bin = 0;
  while (bin < histogram.length && histogram[bin] !== size) bin += 2;
  if (bin === histogram.length) histogram.push(size, tables);
  else if ((histogram[bin + 1] += tables) === 0) {
    const lastTables = histogram.pop()!;
    const lastSize = histogram.pop()!;
    if (bin === histogram.length) return;
    histogram[bin] = lastSize;
    histogram[bin + 1] = lastTables;
  }
}

/** Changes the size of one of a fragment's tables. Size 0 is no table. */
export function resizeTable(chain: Chain, e: number, from: number, to: number): void {
  const { grammar, seating } = chain;
  while (seating.length <= e) seating.push([]);
  addTables(seating[e], from, -1);
  addTables(seating[e], to, 1);
  addCounts(grammar, e, to - from, Math.sign(to) - Math.sign(from));
}

/** The size of a table sampled in proportion to its size minus `discount`. */
function sampleTable(
  { grammar, seating }: Chain,
  e: number,
  discount: number,
  random: Random,
): number {
  const histogram = seating[e];
  if (histogram.length === 2) return histogram[0];
  const { count, tables } = grammar.fragments;
  let remaining = random.uniform() * (count[e] - discount * tables[e]);
  let bin = 0;
  while (bin + 2 < histogram.length) {
    remaining -= (histogram[bin] - discount) * histogram[bin + 1];
    if (remaining < 0) break;
    bin += 2;
  }
  return histogram[bin];
}

/** Adds one use of a fragment: at a new table if `opened` is 1, or else at an existing one. */
export function addCustomer(chain: Chain, e: number, opened: number, random: Random): void {
  const { grammar } = chain;
  const size = opened
    ? 0
    : sampleTable(chain, e, grammar.discount[getCategory(grammar, e)], random);
  resizeTable(chain, e, size, size + 1);
}

/** Removes one use of a fragment, and returns the size that its table had. */
export function removeCustomer(chain: Chain, e: number, random: Random): number {
  const size = sampleTable(chain, e, 0, random);
  resizeTable(chain, e, size, size - 1);
  return size;
}
