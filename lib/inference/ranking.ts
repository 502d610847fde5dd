/** A lazy, stable selection sort of choices by descending score. */
export class Ranking {
  private readonly choices: number[] = [];
  private readonly scores: number[] = [];

  /** `unranked` holds the score of each choice, and is overwritten. */
  constructor(private readonly unranked: number[] | Float64Array) {}

  /** Returns the choice with this zero-based rank. */
  at(rank: number): number {
    const { choices, unranked } = this;
    while (choices.length <= rank) {
      let best = 0;
      for (let i = 1; i < unranked.length; i++) if (unranked[i] > unranked[best]) best = i;
      choices.push(best);
      this.scores.push(unranked[best]);
      unranked[best] = -Infinity;
    }
    return choices[rank];
  }

  /** The score at `rank` minus the next, which is `Infinity` if no other choice is allowed. */
  getScoreGap(rank: number): number {
    this.at(rank + 1);
    return this.scores[rank] - this.scores[rank + 1];
  }
}
