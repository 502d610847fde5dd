import { Distribution, type Scored } from "./distribution";
import type { Derivation, PartValues } from "./solver";
import type { Table } from "./table";

/** A log-weight difference below the precision of a double. */
const NEGLIGIBLE_GAP = 40;

/** Structures that are sets of the first table's parts, where one may be a subset of another. */
export abstract class PartSetDistribution<
  Structure,
  Scores extends Table,
  Evidence,
  Query = Structure,
> extends Distribution<Structure, Scores, Evidence, Query> {
  /**
   * The log-weight of the derivations with exactly these parts. Forbidding all other parts leaves
   * these and their subsets, and a large enough bonus per part makes the subsets negligible.
   */
  protected computePartSetLogWeight(indices: readonly (readonly number[])[]): number {
    const parts = new Set(indices.map((index) => this.tables[0].offsetOf(index)));
    if (parts.size < indices.length)
      throw new Error(
        "A structure repeats a cell of the first table. Put shared scores in another.",
      );
    const withBonus = (bonus: number, keepScores: boolean): PartValues =>
      this.mapScores((table, part) => {
        const score = keepScores ? this.scores[table][part] : 0;
        return table > 0 ? score : parts.has(part) ? score + bonus : -Infinity;
      });
    const { solver } = this;
    if (solver.argmax(withBonus(1, false))?.score !== parts.size) return -Infinity;
    // Search for a near-minimal bonus, because a larger one loses precision.
    for (let bonus = 0; ; bonus = 16 * bonus + 1) {
      const best = solver.argmax(withBonus(bonus, true))!;
      if (this.getPartIndices(best.parts).length < parts.size) continue;
      bonus +=
        Math.max(0, solver.logPartition(withBonus(bonus, true)) - best.score) + NEGLIGIBLE_GAP;
      return solver.logPartition(withBonus(bonus, true)) - bonus * parts.size;
    }
  }
}

/** The indices of the cells of the first table that a derivation uses. */
export interface CellList {
  readonly cells: number[][];
}

/** The distribution over the derivations of a chart whose first table is a `scoreTable`. */
export class Derivations extends PartSetDistribution<CellList, Table, never> {
  /** @internal */
  toStructure({ parts, score }: Derivation): Scored<CellList> {
    return { cells: this.getPartIndices(parts.toSorted((a, b) => a - b)), score };
  }

  protected computeLogWeight({ cells }: CellList): number {
    return this.computePartSetLogWeight(cells);
  }

  protected createEvidenceFilter(): never {
    throw new TypeError("The evidence for this chart must be a predicate on a cell's indices.");
  }
}
