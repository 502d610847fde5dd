import type { Random } from "../../math/random";
import { sampleGamma, logPochhammer } from "./gamma";
import { ABSENT, type Grammar, getCategory, SITE } from "./grammar";
import { sampleAcceptance } from "./predictive";
import type { Prior } from "./priors";
import type { Chain } from "./seating";

/** Gamma priors on the concentration. The discount and the stop probability have flat ones. */
const CONCENTRATION_PRIORS: Record<Prior, { shape: number; scale: number }> = {
  dirichlet: { shape: 0.001, scale: 1000 },
  "pitman-yor": { shape: 1, scale: 1 },
};
/** Under the vague prior, a category with one table would let α drift down until it underflowed. */
const MIN_CONCENTRATION = 0.01;
const METROPOLIS_STEPS = 5;
const STEP_DEVIATION = Math.sqrt(0.3);

/** The sufficient statistics of P₀, which generates one fragment per table. */
export interface BaseCounts {
  rules: Float64Array;
  /** For each family, the nodes below a root that were left as sites, and that were expanded. */
  sites: Float64Array;
  expanded: Float64Array;
}

export function computeBaseCounts({ rules, fragments }: Grammar, order: Int32Array): BaseCounts {
  const counts = {
    rules: new Float64Array(rules.parent.length),
    sites: new Float64Array(rules.family.length),
    expanded: new Float64Array(rules.family.length),
  };
  const uses = fragments.tables.slice(0, fragments.used);
  function countChild(category: number, child: number, count: number): void {
    if (category === ABSENT) return;
    (child === SITE ? counts.sites : counts.expanded)[rules.family[category]] += count;
    uses[child] += count;
  }
  for (let i = order.length - 1; i >= 0; i--) {
    const e = order[i];
    const rule = fragments.rule[e];
    counts.rules[rule] += uses[e];
    countChild(rules.left[rule], fragments.left[e], uses[e]);
    countChild(rules.right[rule], fragments.right[e], uses[e]);
  }
  return counts;
}

/** The restaurants of a family that have customers, and how many tables they have of each size. */
interface Family {
  /** Any one of its categories, with customers or not. */
  member: number;
  categories: number[];
  sizes: Map<number, number>;
}

function groupFamilies({ grammar, seating }: Chain): Family[] {
  const { family } = grammar.rules;
  const families: Family[] = [];
  family.forEach((f, c) => {
    families[f] ??= { member: c, categories: [], sizes: new Map() };
    if (grammar.count[c] > 0) families[f].categories.push(c);
  });
  seating.forEach((histogram, e) => {
    for (let bin = 0; bin < histogram.length; bin += 2) {
      if (histogram[bin] === 1) continue;
      const { sizes } = families[family[getCategory(grammar, e)]];
      sizes.set(histogram[bin], (sizes.get(histogram[bin]) ?? 0) + histogram[bin + 1]);
    }
  });
  return families;
}

/** The log-probability of opening a family's tables, with the normalizers of all its customers. */
function scoreOpenings(grammar: Grammar, family: Family, a: number, b: number): number {
  const { count, tables } = grammar;
  let total = 0;
  for (const c of family.categories) {
    const opened =
      a === 0 ? tables[c] * Math.log(b) : tables[c] * Math.log(a) + logPochhammer(b / a, tables[c]);
    total += opened - logPochhammer(b, count[c]);
  }
  return total;
}

/** The log-weight of every customer who joined a table. */
function scoreJoinings({ sizes }: Family, a: number): number {
  let total = 0;
  for (const [size, tables] of sizes) total += tables * logPochhammer(1 - a, size - 1);
  return total;
}

/** Random-walk Metropolis with a Gaussian proposal. */
function runMetropolis(start: number, logDensity: (x: number) => number, random: Random): number {
  let [x, score] = [start, logDensity(start)];
  for (let step = 0; step < METROPOLIS_STEPS; step++) {
    const proposed = x + STEP_DEVIATION * random.normal();
    const proposedScore = logDensity(proposed);
    if (sampleAcceptance(proposedScore - score, random)) [x, score] = [proposed, proposedScore];
  }
  return x;
}

const logistic = (x: number): number => 1 / (1 + Math.exp(-x));

/** Resamples each family's hyperparameters, given the tables. P₀ is then stale. */
export function resampleHyperparameters(
  chain: Chain,
  { sites, expanded }: BaseCounts,
  prior: Prior,
  random: Random,
): void {
  const { grammar } = chain;
  const { shape, scale } = CONCENTRATION_PRIORS[prior];
  const samples = groupFamilies(chain).map((family, f) => {
    const { member } = family;
    let [a, b] = [grammar.discount[member], grammar.concentration[member]];
    // The walks are in log b and logit a, so the densities include the Jacobians b and a (1 − a).
    const scoreConcentration = (x: number): number =>
      x < Math.log(MIN_CONCENTRATION)
        ? -Infinity
        : shape * x - Math.exp(x) / scale + scoreOpenings(grammar, family, a, Math.exp(x));
    const logStart = Math.log(Math.max(b, MIN_CONCENTRATION));
    b = Math.exp(runMetropolis(logStart, scoreConcentration, random));
    if (prior === "pitman-yor") {
      const scoreDiscount = (x: number): number => {
        const a = logistic(x);
        const logJacobian = Math.log(a * (1 - a));
        return logJacobian + scoreOpenings(grammar, family, a, b) + scoreJoinings(family, a);
      };
      a = logistic(runMetropolis(Math.log(a / (1 - a)), scoreDiscount, random));
    }
    const stops = sampleGamma(1 + sites[f], random);
    return { a, b, s: stops / (stops + sampleGamma(1 + expanded[f], random)) };
  });
  grammar.rules.family.forEach((f, c) => {
    grammar.discount[c] = samples[f].a;
    grammar.concentration[c] = samples[f].b;
    grammar.stop[c] = samples[f].s;
  });
}

/**
 * The log joint probability of the derivations. Under a Dirichlet process it marginalizes the
 * seating. Under Pitman–Yor it includes the current seating, so the two are not comparable.
 */
export function computeLogJoint(chain: Chain, prior: Prior, order: Int32Array): number {
  const { grammar } = chain;
  const { concentration, discount } = grammar;
  const { count, tables, base, logBase } = grammar.fragments;
  let total = 0;
  if (prior === "pitman-yor") {
    for (const e of order) total += tables[e] * logBase[e];
    for (const family of groupFamilies(chain)) {
      const [a, b] = [discount[family.member], concentration[family.member]];
      total += scoreOpenings(grammar, family, a, b) + scoreJoinings(family, a);
    }
    return total;
  }
  grammar.count.forEach((uses, c) => (total -= logPochhammer(concentration[c], uses)));
  for (const e of order) {
    if (count[e] === 0) continue;
    // The first factor of the rising product is taken in logs, since αP₀ may have underflowed.
    const alpha = concentration[getCategory(grammar, e)];
    total += Math.log(alpha) + logBase[e] + logPochhammer(alpha * base[e] + 1, count[e] - 1);
  }
  return total;
}
