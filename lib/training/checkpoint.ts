// Where the training loop stores its state: in the user's file, or in a job's checkpoint store.
import type { CheckpointSlot } from "../platform/job-context";
import { createSha256, existsSync, writeAtomically } from "../platform/runtime";
import { decodeModel, encodeModel, readModelFile } from "./model-file";
import { serializeData } from "./plain-data";

export interface Checkpoint<Run> {
  read(): Promise<Run | undefined>;
  write(run: Run): Promise<void>;
}

/** What a checkpoint must match to be resumed. */
export interface TrainingIdentity {
  kind: string;
  epochs: number;
  seed: number;
  inputs(): unknown;
}

/** `inputs` is a hash. */
type CheckpointData<Run> = { inputs: string; run: Run };

/** Serializes the outer three levels item by item: a large treebank would not fit in one string. */
function hashInputs(inputs: unknown[]): string {
  const hash = createSha256();
  function addValue(value: unknown, depth: number): void {
    const isList = Array.isArray(value) && typeof value[0] !== "number";
    const isRecord = !!value && Object.getPrototypeOf(value) === Object.prototype;
    if (depth === 3 || !(isList || isRecord)) return void hash.update(serializeData(value));
    hash.update(serializeData(isList ? value.length : Object.keys(value)));
    for (const item of Object.values(value)) addValue(item, depth + 1);
  }
  addValue(inputs, 0);
  return hash.digest("hex");
}

/** A different training never overwrites the file, and one with more epochs resumes from it. */
export function createFileCheckpoint<Run extends { history: unknown[] }>(
  path: string,
  training: TrainingIdentity,
): Checkpoint<Run> {
  const kind = `${training.kind} checkpoint`;
  const inputs = hashInputs([training.seed, training.inputs()]);
  function reject(reason: string): never {
    throw new Error(`Cannot resume from ${path}: ${reason}. Delete it, or name another file.`);
  }
  return {
    async read() {
      if (!existsSync(path)) return undefined;
      const file = await readModelFile(path);
      if (file.kind !== kind) reject(`it is not a ${kind}`);
      const { inputs: savedInputs, run } = file.data as CheckpointData<Run>;
      if (savedInputs !== inputs)
        reject("it was made with other data, settings or seed, or another treelab version");
      const epoch = run.history.length;
      if (epoch > training.epochs) reject(`it is at epoch ${epoch}, past ${training.epochs}`);
      return run;
    },
    write: (run) => writeAtomically(path, encodeModel({ kind, data: { inputs, run } })),
  };
}

/** A checkpoint that is damaged, or from a different training, is ignored. */
export function createJobCheckpoint<Run>(
  { store, name }: CheckpointSlot,
  training: TrainingIdentity,
): Checkpoint<Run> {
  const kind = `${training.kind} checkpoint`;
  let hash: string | undefined;
  // Lazy, because a short training never writes a checkpoint.
  const getHash = (): string =>
    (hash ??= hashInputs([training.kind, training.epochs, training.seed, training.inputs()]));
  return {
    async read() {
      const bytes = await store.read(name);
      if (!bytes) return undefined;
      let saved: CheckpointData<Run>;
      try {
        saved = decodeModel(bytes).data as CheckpointData<Run>;
      } catch {
        return undefined;
      }
      return saved.inputs === getHash() ? saved.run : undefined;
    },
    write: (run) => store.write(name, encodeModel({ kind, data: { inputs: getHash(), run } })),
  };
}
