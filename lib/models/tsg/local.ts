import { logAdd } from "../../math/log-space";
import type { Random } from "../../math/random";
import { expandDerivation } from "./derivation";
import { type Grammar, internFragment, release, retain, getCategory, SITE } from "./grammar";
import { getOpenProbability, sampleOpening, scoreFragment, addCounts } from "./predictive";
import { type Chain, addCustomer, removeCustomer } from "./seating";

/** log p(lower), after adding one use of `upper` that opened `opened` tables. */
function scoreAfter(grammar: Grammar, upper: number, opened: number, lower: number): number {
  addCounts(grammar, upper, 1, opened);
  const result = scoreFragment(grammar, lower);
  addCounts(grammar, upper, -1, -opened);
  return result;
}

/** Samples and seats either `merged`, or `upper` and `lower`. Returns true for the latter. */
function sampleSplit(
  chain: Chain,
  merged: number,
  upper: number,
  lower: number,
  random: Random,
): boolean {
  const { grammar } = chain;
  let opening = getOpenProbability(grammar, upper);
  let logLower: number;
  if (getCategory(grammar, upper) !== getCategory(grammar, lower))
    logLower = scoreFragment(grammar, lower);
  else {
    // Both are in one restaurant, so the probability of `lower` depends on the table of `upper`.
    const logOpening = Math.log(opening) + scoreAfter(grammar, upper, 1, lower);
    logLower = logAdd(logOpening, Math.log1p(-opening) + scoreAfter(grammar, upper, 0, lower));
    opening = Math.exp(logOpening - logLower);
  }
  const odds = Math.exp(scoreFragment(grammar, merged) - scoreFragment(grammar, upper) - logLower);
  const isSplit = random.uniform() * (1 + odds) < 1;
  if (isSplit) addCustomer(chain, upper, Number(random.uniform() < opening), random);
  const last = isSplit ? lower : merged;
  addCustomer(chain, last, sampleOpening(grammar, last, random), random);
  return isSplit;
}

/** The subfragments on the path up from a node, if that node's cut were flipped. */
const flipped: number[] = [];

/** Gibbs sampling of the cut at each node of one tree, in random order. */
export function resampleLocal(chain: Chain, sentence: number, random: Random): void {
  const { grammar, derivations } = chain;
  const { subfragments, cuts, parents } = expandDerivation(grammar, derivations[sentence]);
  for (const node of random.shuffled(subfragments.map((_, index) => index))) {
    if (node === 0) continue;
    const lower = subfragments[node];
    const wasCut = cuts[node];
    let other = wasCut ? lower : SITE;
    let top = node;
    do {
      const isLeft = parents[top] === top - 1;
      top = parents[top];
      const { rule, left, right } = grammar.fragments;
      const e = subfragments[top];
      other = internFragment(grammar, rule[e], isLeft ? other : left[e], isLeft ? right[e] : other);
      flipped[top] = other;
    } while (!cuts[top]);
    retain(grammar, other);

    const current = subfragments[top];
    removeCustomer(chain, current, random);
    if (wasCut) removeCustomer(chain, lower, random);
    cuts[node] = wasCut
      ? sampleSplit(chain, other, current, lower, random)
      : sampleSplit(chain, current, other, lower, random);
    if (cuts[node] === wasCut) {
      release(grammar, other);
      continue;
    }
    for (let i = node; i !== top;) subfragments[(i = parents[i])] = flipped[i];
    if (wasCut) release(grammar, lower);
    else retain(grammar, lower);
    release(grammar, current);
  }
  derivations[sentence] = subfragments.filter((_, node) => cuts[node]);
}
