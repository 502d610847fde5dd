import { assertInteger } from "../../validation/numbers";
import { checkChoice, checkOptions } from "../../validation/options";
import { logSumExp } from "../../math/log-space";
import { getActions, Beam, type Hypothesis, type Normalization } from "./beam";
import { replay, type TransitionSystem } from "./system";

export interface BeamOptions {
  /** The beam size. Default 8. 1 is greedy search, and `Infinity` is exhaustive. */
  width?: number;
  /** Default "global". */
  normalization?: Normalization;
  /** The names of the gold actions, to mark in the lattice. They do not affect the search. */
  gold?: readonly string[];
}

export interface BeamPath<State> {
  readonly actions: string[];
  readonly state: State;
  /** The sum of raw scores; under local normalization, log p_L. */
  readonly score: number;
  /** The local probability p_L, or p_G normalized over the final beam, which overestimates it. */
  readonly probability: number;
}

/** A hypothesis that was in the beam. Plot it at (step, rank), with an edge from its parent. */
export interface LatticeNode {
  /** Its index in the lattice. */
  readonly id: number;
  /** -1 at the start, where `action` is "". */
  readonly parent: number;
  readonly step: number;
  /** Zero-based, by descending score. */
  readonly rank: number;
  readonly action: string;
  readonly score: number;
  /** Whether it is a prefix of the best path, and of the gold one. */
  readonly best: boolean;
  readonly gold: boolean;
}

export interface BeamResult<State> {
  readonly best: BeamPath<State>;
  /** The final beam, best first. */
  readonly paths: BeamPath<State>[];
  /** log Σ exp score over `paths`: a lower bound on log Z, and exact if nothing was pruned. */
  readonly logPartition: number;
  readonly lattice: LatticeNode[];
}

const MAX_STEPS = 1_000_000;

function buildLattice<State>(
  beams: readonly Hypothesis<State>[][],
  names: readonly string[],
  gold: readonly number[] | undefined,
): LatticeNode[] {
  const best = new Set<Hypothesis<State>>();
  for (let at: Hypothesis<State> | null = beams.at(-1)![0]; at; at = at.previous) best.add(at);
  const nodes = new Map<Hypothesis<State> | null, LatticeNode>();
  beams.forEach((items, step) =>
    items.forEach((item, rank) => {
      if (nodes.has(item)) return;
      const parent = nodes.get(item.previous);
      nodes.set(item, {
        id: nodes.size,
        parent: parent?.id ?? -1,
        step,
        rank,
        action: parent ? names[item.action] : "",
        score: item.score,
        best: best.has(item),
        gold: !!gold && (!parent || (parent.gold && gold[step - 1] === item.action)),
      });
    }),
  );
  return [...nodes.values()];
}

function checkScores(scores: ArrayLike<number>, names: readonly string[], step: number): number[] {
  if (scores?.length !== names.length)
    throw new RangeError(`Step ${step} needs ${names.length} scores, got ${scores?.length}.`);
  return Array.from(scores, (score, action) => {
    if (typeof score === "number" && score < Infinity) return score;
    throw new RangeError(`At step ${step}, the score of ${names[action]} is ${score}.`);
  });
}

/**
 * Beam search over any transition system. `score` returns a state's raw score for each of
 * `system.actions`; those of illegal actions are ignored, and `-Infinity` forbids a legal one.
 *
 * @example
 * beamSearch(arcStandard(), 3, () => [0, 0, 0], { width: Infinity }).paths.length; // 8
 */
export function beamSearch<State, Input>(
  system: TransitionSystem<State, Input>,
  input: Input,
  score: (state: State) => ArrayLike<number>,
  options: BeamOptions = {},
): BeamResult<State> {
  checkOptions("beamSearch", options, ["width", "normalization", "gold"]);
  const { width = 8, normalization = "global", gold } = options;
  assertInteger({ width }, { min: 1, max: Infinity });
  checkChoice("normalization", normalization, ["local", "global"]);
  const goldActions = gold && replay(system, input, gold).actions;

  const beam = new Beam(system, system.start(input), width, normalization);
  const beams = [beam.items];
  while (beam.pending.length > 0) {
    const step = beams.length;
    if (step > MAX_STEPS) throw new RangeError(`No final state within ${MAX_STEPS} steps.`);
    const rows = beam.pending.flatMap(({ state }) =>
      checkScores(score(state), system.actions, step),
    );
    beam.advance(rows, 0);
    beams.push(beam.items);
  }

  const logPartition = logSumExp(beam.items.map((item) => item.score));
  const paths = beam.items.map((item) => ({
    actions: getActions(item).map((action) => system.actions[action]),
    state: item.state,
    score: item.score,
    probability: Math.exp(item.score - (normalization === "global" ? logPartition : 0)),
  }));
  const lattice = buildLattice(beams, system.actions, goldActions);
  return { best: paths[0], paths, logPartition, lattice };
}
