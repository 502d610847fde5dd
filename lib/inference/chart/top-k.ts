import TinyQueue from "tinyqueue";
import { Ranking } from "../ranking";
import { compareScores, type Derivation } from "../solver";
import { interpreter } from "./interpreter";

/** A derivation with `ranks` before `position`, the next rank at it, and rank 0 after it. */
interface Candidate {
  readonly ranks: readonly number[];
  readonly position: number;
  readonly score: number;
}

/**
 * The k best derivations in a maximized chart, by Lawler's (1972) partitioning. A derivation is the
 * sequence of the ranks of its choices, in backtracking order. The chart holds the exact cost of
 * changing one choice, so each further derivation takes one backtracking pass.
 */
export function findBestDerivations(bestScore: number, k: number): Derivation[] {
  const rankings = new Map<number, Ranking>();
  const results: Derivation[] = [];
  const start = { ranks: [], position: -1, score: bestScore };
  const queue = new TinyQueue<Candidate>([start], compareScores);
  while (results.length < k && queue.length > 0) {
    const candidate = queue.pop()!;
    const ranks: number[] = [];
    const parts = interpreter.backtrack((step) => {
      const position = ranks.length;
      const increment = position === candidate.position ? 1 : 0;
      const rank = position <= candidate.position ? candidate.ranks[position] + increment : 0;
      let terms = rankings.get(step);
      if (!terms) rankings.set(step, (terms = new Ranking(interpreter.getAlternativeScores(step))));
      ranks.push(rank);
      const gap = position >= candidate.position ? terms.getScoreGap(rank) : Infinity;
      if (gap < Infinity) queue.push({ ranks, position, score: candidate.score - gap });
      return terms.at(rank);
    });
    results.push({ parts, score: candidate.score });
  }
  return results;
}
