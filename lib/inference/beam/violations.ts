import { Beam, extendHypothesis, type Hypothesis, type TransitionRules, type Search } from "./beam";

/**
 * When to update if gold is pruned. "early": at that step, skipping the rest (Collins and Roark
 * 2004). "max-violation": at the step with the largest violation (Huang, Fayong and Guo 2012).
 * "restart": at that step, and then resume from the gold prefix alone (Wiseman and Rush 2016).
 */
export type UpdateStrategy = "early" | "max-violation" | "restart";

/** The union of the beam at one step and the gold prefix, which is `paths[gold]`. */
export interface BeamUpdate<State> {
  readonly paths: readonly Hypothesis<State>[];
  readonly gold: number;
}

/** Runs a globally normalized beam alongside the gold actions, and collects the updates. */
export class GuidedBeam<State> implements Search<State> {
  readonly updates: BeamUpdate<State>[] = [];
  pending: readonly Hypothesis<State>[];
  /** The number of gold actions applied before the gold prefix was first pruned. */
  survivedStepCount: number;
  private beam: Beam<State>;
  private gold: Hypothesis<State>;
  private step = 0;
  private maxViolation = -Infinity;

  constructor(
    private readonly system: TransitionRules<State>,
    start: State,
    private readonly goldActions: readonly number[],
    private readonly width: number,
    private readonly strategy: UpdateStrategy,
  ) {
    this.beam = new Beam(system, start, width, "global");
    [this.gold] = this.pending = this.beam.items;
    this.survivedStepCount = goldActions.length;
  }

  advance(scores: ArrayLike<number>, offset: number): void {
    this.advanceBeamAndGold(scores, offset);
    const { beam, gold, strategy } = this;
    const isGoldPruned = !beam.items.includes(gold);
    const isGoldFinished = this.step >= this.goldActions.length;
    if (isGoldPruned) this.survivedStepCount = Math.min(this.survivedStepCount, this.step - 1);

    if (!isGoldPruned) {
      this.pending = beam.pending;
      if (this.pending.length === 0) this.updates.push(this.createUpdate());
    } else if (strategy === "max-violation") {
      const violation = beam.items[0].score - gold.score;
      if (violation > this.maxViolation) this.updates[0] = this.createUpdate();
      this.maxViolation = Math.max(this.maxViolation, violation);
      this.pending = isGoldFinished ? beam.pending : [...beam.pending, gold];
    } else {
      this.updates.push(this.createUpdate());
      this.pending = [];
      if (strategy === "restart" && !isGoldFinished) {
        this.beam = new Beam(this.system, gold.state, this.width, "global");
        [this.gold] = this.pending = this.beam.items;
      }
    }
  }

  /** With SWAP, derivations differ in length, so either gold or the beam may have finished. */
  private advanceBeamAndGold(scores: ArrayLike<number>, offset: number): void {
    const { system, beam, gold } = this;
    const action = this.goldActions.at(this.step++);
    if (beam.pending.length > 0) beam.advance(scores, offset, gold, action);
    if (action === undefined) return;
    const row = offset + this.pending.indexOf(gold) * system.actions.length;
    this.gold =
      beam.items.find((item) => item.previous === gold && item.action === action) ??
      extendHypothesis(system, gold, action, gold.score + scores[row + action]);
  }

  private createUpdate(): BeamUpdate<State> {
    const { items } = this.beam;
    const paths = items.includes(this.gold) ? items : [...items, this.gold];
    return { paths, gold: paths.indexOf(this.gold) };
  }
}
