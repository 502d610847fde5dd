import { readFile, rm } from "node:fs/promises";
import { deserialize, serialize } from "node:v8";
import { computeSha256 } from "../../platform/hash";
import { writeAtomically } from "../../platform/atomic-file";
import type { CheckpointStore } from "../../platform/job-context";
import { getCachePath, markUsed } from "./directories";
import { ignoreInputs } from "../inputs/scope";
import type { Dependencies } from "./results";

/** Like a result, a checkpoint is valid only while all that its run had read is unchanged. */
interface StoredCheckpoint extends Dependencies {
  bytes: Uint8Array;
}

/** The run to which the checkpoints belong. */
interface CheckpointedRun {
  getDependencies(): Dependencies;
  isValid(dependencies: Dependencies): Promise<boolean>;
  /** A resumed run skips epochs, and so does not repeat their reads. */
  inherit(dependencies: Dependencies): void;
  onSaved(): void;
}

/** The checkpoints of the run whose result will be stored under `key`. */
export function createCheckpointStore(key: string, run: CheckpointedRun): CheckpointStore {
  const directory = getCachePath("checkpoints", key);
  const getPath = (name: string): string => getCachePath("checkpoints", key, computeSha256(name));
  async function readCheckpoint(name: string): Promise<Uint8Array | undefined> {
    markUsed(directory);
    const stored: StoredCheckpoint = deserialize(await readFile(getPath(name)));
    if (!(await run.isValid(stored))) return undefined;
    run.inherit(stored);
    return stored.bytes;
  }
  async function writeCheckpoint(name: string, bytes: Uint8Array): Promise<void> {
    try {
      const stored: StoredCheckpoint = { ...run.getDependencies(), bytes };
      await writeAtomically(getPath(name), serialize(stored));
      run.onSaved();
    } catch (error) {
      // Another process finished the same run, and removed the directory during this write.
      if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    }
  }
  return {
    extraSeconds: 0,
    read: (name) => ignoreInputs(() => readCheckpoint(name).catch(() => undefined)),
    write: (name, bytes) => ignoreInputs(() => writeCheckpoint(name, bytes)),
  };
}

/** Call after the result is stored. Errors are ignored, since pruning removes what remains. */
export async function removeCheckpoints(key: string): Promise<void> {
  await rm(getCachePath("checkpoints", key), { recursive: true, force: true }).catch(() => {});
}
