/**
 * Builds an output one action at a time. An action is an index into `actions`. States must be
 * immutable, because the hypotheses of a beam share them, and every derivation must terminate.
 */
export interface TransitionSystem<State, Input = number> {
  readonly actions: readonly string[];
  start(input: Input): State;
  /** A state with no legal action is final. */
  legal(state: State): readonly number[];
  apply(state: State, action: number): State;
}

/** A sequence of actions, with the state before each one and the final state. */
export interface Derivation<State> {
  readonly states: State[];
  readonly actions: number[];
}

/** Applies the named actions from the start state. Throws on an unknown or illegal action. */
export function replay<State, Input>(
  system: TransitionSystem<State, Input>,
  input: Input,
  names: readonly string[],
): Derivation<State> {
  const states = [system.start(input)];
  const actions = names.map((name, step) => {
    const action = system.legal(states[step]).find((legal) => system.actions[legal] === name);
    if (action === undefined) {
      const reason = system.actions.includes(name) ? "is not legal there" : "does not exist";
      throw new RangeError(`Action ${step + 1}, ${JSON.stringify(name)}, ${reason}.`);
    }
    states.push(system.apply(states[step], action));
    return action;
  });
  return { states, actions };
}
