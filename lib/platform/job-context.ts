// Passes a job's checkpoint store to the trainings that it starts, so that lib/training and
// lib/experiment need not import each other.
import { AsyncLocalStorage } from "node:async_hooks";

/** The checkpoints of one run of a job. */
export interface CheckpointStore {
  read(name: string): Promise<Uint8Array | undefined>;
  write(name: string, bytes: Uint8Array): Promise<void>;
  /** A correction to the run's CPU time: that of restored epochs, minus checkpoint overhead. */
  extraSeconds: number;
}

/** A training's store, and a name that is the same each time its job runs. */
export interface CheckpointSlot {
  store: CheckpointStore;
  name: string;
}

const scopes = new AsyncLocalStorage<CheckpointSlot & { trainingCount: number }>();

/** Trainings that `task` starts are numbered consecutively, with the prefix `scope.name`. */
export function runWithCheckpoints<Value>(scope: CheckpointSlot, task: () => Value): Value {
  return scopes.run({ ...scope, trainingCount: 0 }, task);
}

/** Returns undefined outside a cached job. */
export function allocateCheckpointSlot(): CheckpointSlot | undefined {
  const scope = scopes.getStore();
  return scope && { store: scope.store, name: `${scope.name}/${++scope.trainingCount}` };
}
