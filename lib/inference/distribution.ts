import { MEMORY_LIMIT_BYTES, createMemoryLimitError } from "../math/kernel";
import type { Random } from "../math/random";
import { allocateZeros } from "../math/slab";
import { validateScores, assertCount } from "./scores";
import type { Derivation, PartValues, Solver } from "./solver";
import { hasSameLayout, type Table } from "./table";

/** Approximate memory per structure in `topK`, including its priority-queue entries. */
const BYTES_PER_STRUCTURE = 500;
const BYTES_PER_WORD = 300;

export type Scored<Structure> = Structure & { readonly score: number };

/** Whether evidence allows the part at `offset` of the first table. */
export type OffsetFilter = (offset: number) => boolean;

/** A set of structures. Two distributions are comparable if they share this object. */
export interface Family {
  /** For error messages: "projective tree with one root". */
  readonly structureName: string;
}

/**
 * p(structure) ∝ exp Σ score(part). The parts are in one or more tables, and the first (arcs, spans
 * or states) determines the structure. Queries are computed lazily.
 *
 * If `-Infinity` scores forbid every structure, `logPartition()` is `-Infinity`, `topK` is empty,
 * and the other queries throw.
 */
export abstract class Distribution<
  Structure = object,
  Scores extends Table = Table,
  Evidence = never,
  Query = Structure,
> {
  readonly tables: readonly [Scores, ...Table[]];
  /** The `values` of each table. @internal */
  readonly scores: PartValues;
  private logZ: number | undefined;

  /** @internal */
  constructor(
    /** @internal */ readonly family: Family,
    /** @internal */ readonly solver: Solver,
    tables: readonly [Scores, ...Table[]],
  ) {
    this.tables = tables.some((table) => table.needsValidation)
      ? (tables.map(validateScores) as [Scores, ...Table[]])
      : tables;
    this.scores = this.tables.map((table) => table.values);
  }

  /** @internal */
  abstract toStructure(derivation: Derivation): Scored<Structure>;

  /** The log of the summed weight of the derivations of a structure. */
  protected abstract computeLogWeight(structure: Query): number;

  protected abstract createEvidenceFilter(evidence: Evidence): OffsetFilter;

  logPartition(): number {
    return (this.logZ ??= this.solver.logPartition(this.scores));
  }

  /** The probability of each part of the first table. */
  marginals(): Scores {
    return this.tables[0].withValues(this.computeExpectedCounts(1)[0]);
  }

  /** The expected count of every part, with one table per score table: the gradient of log Z. */
  allMarginals(): [Scores, ...Table[]] {
    return this.toTables(this.computeExpectedCounts());
  }

  argmax(): Scored<Structure> {
    return this.toStructure(this.requireFeasible(this.solver.argmax(this.scores)));
  }

  /** The k best structures, best first, or all of them if there are fewer. */
  topK(k: number): Scored<Structure>[] {
    if (k === 0) return [];
    assertCount("k", k);
    const { n } = this.tables[0];
    const maxCount = MEMORY_LIMIT_BYTES / (BYTES_PER_STRUCTURE + BYTES_PER_WORD * n);
    if (k > maxCount && this.solver.logPartition(this.mapScores(() => 0)) > Math.log(maxCount)) {
      throw createMemoryLimitError(`Listing ${k} structures over ${n} words`);
    }
    return this.solver.topK(this.scores, k).map((derivation) => this.toStructure(derivation));
  }

  sample(random: Random): Scored<Structure> {
    if (!random?.state) throw new TypeError("random must be a generator, such as seededRandom(1).");
    return this.toStructure(this.requireFeasible(this.solver.sample(this.scores, random)));
  }

  /**
   * Returns `-Infinity` for a structure that is forbidden or outside the family. Also accepts its
   * bare heads, spans, states or tree. Omitted labels and `null` heads or states are marginalized.
   */
  logProb(structure: Query): number {
    const logZ = this.logPartition();
    this.requireFeasible(logZ === -Infinity ? undefined : logZ);
    return Math.min(0, this.computeLogWeight(structure) - logZ);
  }

  /** In nats. */
  entropy(): number {
    return this.crossEntropy(this);
  }

  /** −E[log other(structure)], for another distribution over the same structures. */
  crossEntropy(other: Distribution<Structure, Scores, Evidence, never>): number {
    if (!other?.family) throw new TypeError("other must be a distribution.");
    if (other.family !== this.family) {
      const [name, otherName] = [this.family.structureName, other.family.structureName];
      throw new Error(`A ${name} cannot be compared with a ${otherName} of another family.`);
    }
    this.assertLayout(other.tables, "The other distribution");
    const counts = this.computeExpectedCounts();
    let expectedScore = 0;
    let hasExtraForbidden = false;
    for (let table = 0; table < counts.length; table++) {
      const [scores, otherScores] = [this.scores[table], other.scores[table]];
      const expected = counts[table];
      for (let part = 0; part < scores.length; part++) {
        if (otherScores[part] > -Infinity) expectedScore += expected[part] * otherScores[part];
        else if (scores[part] > -Infinity) hasExtraForbidden = true;
      }
    }
    if (hasExtraForbidden) {
      // A structure with such a part makes the result infinite, even if its probability underflows.
      const indicators = this.mapScores((table, part) =>
        Number(other.scores[table][part] === -Infinity),
      );
      if (this.solver.argmax(indicators)!.score > 0) return Infinity;
    }
    return Math.max(0, other.logPartition() - expectedScore);
  }

  /** KL(this ‖ other), which is `Infinity` if `other` forbids a structure that this allows. */
  klDivergence(other: Distribution<Structure, Scores, Evidence, never>): number {
    return Math.max(0, this.crossEntropy(other) - this.entropy());
  }

  /**
   * Conditions on a partial structure, or on a predicate over the indices of the allowed parts.
   * Scores are not renormalized, so log Z changes by log p(evidence).
   */
  given(evidence: Evidence | ((...index: number[]) => boolean)): this {
    const [table] = this.tables;
    const isAllowed =
      typeof evidence === "function"
        ? (offset: number): boolean =>
            (evidence as (...index: number[]) => boolean)(...table.indexAt(offset))
        : this.createEvidenceFilter(evidence);
    const { values } = table;
    const masked = allocateZeros(values.length);
    for (let offset = 0; offset < values.length; offset++) {
      masked[offset] = values[offset] > -Infinity && isAllowed(offset) ? values[offset] : -Infinity;
    }
    return this.withScores([masked, ...this.scores.slice(1)]);
  }

  /** The structure expected to have the most correct parts, with that number as its score. */
  minimumRisk(): Scored<Structure> {
    const [marginals] = this.computeExpectedCounts(1);
    const gains = this.mapScores((table, part) => (table === 0 ? marginals[part] : 0));
    return this.toStructure(this.requireFeasible(this.solver.argmax(gains)));
  }

  /**
   * ∇² log Z · direction: the covariance of each part with Σ direction(part), and the backward pass
   * of `marginals()`. `direction` is one table, or an array like that of `allMarginals()`.
   */
  hessianProduct(direction: Scores): Scores;
  hessianProduct(direction: readonly Table[]): [Scores, ...Table[]];
  hessianProduct(direction: Scores | readonly Table[]): Scores | Table[] {
    const directions = [direction].flat() as Table[];
    this.assertLayout(directions, "The direction");
    const values = this.scores.map((scores, table) => {
      const finite = allocateZeros(scores.length);
      const input = directions[table]?.values;
      for (let part = 0; input && part < scores.length; part++) {
        if (scores[part] === -Infinity) continue;
        if (!Number.isFinite(input[part])) {
          const name = directions[table].formatCell(directions[table].indexAt(part));
          throw new RangeError(`The direction is ${input[part]} at ${name}. It must be finite.`);
        }
        finite[part] = input[part];
      }
      return finite;
    });
    const product = this.toTables(
      this.requireFeasible(this.solver.hessianProduct(this.scores, values)),
    );
    return Array.isArray(direction) ? product : product[0];
  }

  /** The same family with other `scores`, which are not validated. @internal */
  withScores(scores: PartValues): this {
    const copy = Object.create(Object.getPrototypeOf(this)) as this;
    return Object.assign(copy, this, { scores, tables: this.toTables(scores), logZ: undefined });
  }

  /** The indices of the first table's parts among `parts`. */
  protected getPartIndices(parts: readonly number[]): number[][] {
    const [table] = this.tables;
    return parts.filter((part) => part < table.values.length).map((part) => table.indexAt(part));
  }

  /** Returns new scores for the allowed parts. Forbidden parts stay `-Infinity`. @internal */
  mapScores(score: (table: number, part: number) => number): PartValues {
    return this.scores.map((old, table) => {
      const scores = allocateZeros(old.length);
      for (let part = 0; part < old.length; part++) {
        scores[part] = old[part] === -Infinity ? -Infinity : score(table, part);
      }
      return scores;
    });
  }

  protected explainInfeasibility(): string {
    return "the scores forbid every one";
  }

  private computeExpectedCounts(tableCount?: number): PartValues {
    return this.requireFeasible(this.solver.marginals(this.scores, tableCount));
  }

  /** Wraps each array in a table with the layout of the corresponding scores. @internal */
  toTables(values: PartValues): [Scores, ...Table[]] {
    return this.tables.map((table, i) => table.withValues(values[i])) as [Scores, ...Table[]];
  }

  /** Throws unless `tables` have the layouts of the score tables. @internal */
  assertLayout(tables: readonly Table[], name: string): void {
    tables.forEach(({ shape }, i) => {
      if (!shape) throw new TypeError(`${name} must be a table. Wrap an array with withValues.`);
      const scores = this.tables[i];
      if (scores && hasSameLayout(scores, tables[i])) return;
      const expected = scores ? `a ${scores.shape.join(" × ")} table like the scores` : "none";
      throw new RangeError(`${name} has a ${shape.join(" × ")} table, expected ${expected}.`);
    });
  }

  /** Throws if a solver's `result` is `undefined`, meaning that no structure exists. @internal */
  requireFeasible<Result>(result: Result | undefined): Result {
    if (result !== undefined) return result;
    throw new Error(`There is no ${this.family.structureName}: ${this.explainInfeasibility()}.`);
  }
}
