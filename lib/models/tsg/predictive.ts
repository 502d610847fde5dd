// p(e | c) = (n_e − a K_e + (b + a K_c) P₀(e)) / (n_c + b), which with a = 0 is the Dirichlet process.
import type { Random } from "../../math/random";
import { type Grammar, getCategory } from "./grammar";

/** n_e − a K_e: the weight of reusing a fragment, which is rooted at c. */
export function getReuseWeight({ fragments, discount }: Grammar, e: number, c: number): number {
  return fragments.count[e] - discount[c] * fragments.tables[e];
}

/** b + a K_c: the weight of sampling from P₀. */
export function getBaseWeight({ concentration, discount, tables }: Grammar, c: number): number {
  return concentration[c] + discount[c] * tables[c];
}

export function getTotalWeight({ count, concentration }: Grammar, c: number): number {
  return count[c] + concentration[c];
}

/** log p(e | c): the posterior predictive, which sums reuse and a new sample from P₀. */
export function scoreFragment(grammar: Grammar, e: number): number {
  const { count, base, logBase } = grammar.fragments;
  const c = getCategory(grammar, e);
  const weight = getBaseWeight(grammar, c);
  const total = getTotalWeight(grammar, c);
  if (count[e] === 0) return Math.log(weight / total) + logBase[e];
  return Math.log((getReuseWeight(grammar, e, c) + weight * base[e]) / total);
}

/** The probability that one more use of a fragment comes from P₀, and so opens a table. */
export function getOpenProbability(grammar: Grammar, e: number): number {
  if (grammar.fragments.count[e] === 0) return 1;
  const c = getCategory(grammar, e);
  const weight = getBaseWeight(grammar, c) * grammar.fragments.base[e];
  return weight / (weight + getReuseWeight(grammar, e, c));
}

/** Samples the number of tables, 0 or 1, that one more use opens. */
export function sampleOpening(grammar: Grammar, e: number, random: Random): number {
  return Number(random.uniform() < getOpenProbability(grammar, e));
}

/** Adds to the uses and tables of a fragment, and of its category. */
export function addCounts(grammar: Grammar, e: number, uses: number, tables: number): void {
  const c = getCategory(grammar, e);
  grammar.fragments.count[e] += uses;
  grammar.fragments.tables[e] += tables;
  grammar.count[c] += uses;
  grammar.tables[c] += tables;
}

/** log Q(d): the probability of a derivation's fragments with the counts frozen. */
export function scoreProposal(grammar: Grammar, derivation: readonly number[]): number {
  let total = 0;
  for (const e of derivation) total += scoreFragment(grammar, e);
  return total;
}

/**
 * log P(d), in which each fragment is conditioned on the preceding ones. The counts are restored
 * afterwards. `opened` receives the number of tables that each use opened.
 */
export function scoreTarget(
  grammar: Grammar,
  derivation: readonly number[],
  random: Random,
  opened: number[],
): number {
  let total = 0;
  for (let k = 0; k < derivation.length; k++) {
    total += scoreFragment(grammar, derivation[k]);
    opened[k] = sampleOpening(grammar, derivation[k], random);
    addCounts(grammar, derivation[k], 1, opened[k]);
  }
  for (let k = 0; k < derivation.length; k++) addCounts(grammar, derivation[k], -1, -opened[k]);
  return total;
}

/** The Metropolis–Hastings test. */
export function sampleAcceptance(logRatio: number, random: Random): boolean {
  return logRatio >= 0 || random.uniform() < Math.exp(logRatio);
}
