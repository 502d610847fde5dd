// Wrappers of squeue, sbatch and scancel. None uses a shell or the accounting database. An array is
// identified by its unique name, which is known even if sbatch's response is lost.
import { execFile, spawnSync } from "node:child_process";
import { promisify } from "node:util";

export interface QueuedTask {
  array: string;
  index: number;
  /** Such as 1234_5. */
  id: string;
  state: string;
  reason: string;
  /** Whether it is pending or running. squeue also lists an ended task for a few minutes. */
  isActive: boolean;
}

const TERMINAL_STATE =
  /^(BOOT_FAIL|CANCELLED|COMPLETED|DEADLINE|FAILED|NODE_FAIL|OUT_OF_MEMORY|PREEMPTED|TIMEOUT)$/;
const TIMEOUT_MILLISECONDS = 180_000;
const MAX_CANCEL_ATTEMPTS = 3;

/** Removes the variables that would make a command filter tasks, prompt or block. */
function getSpawnOptions(): { env: NodeJS.ProcessEnv; encoding: "utf8"; timeout: number } {
  const variables = Object.entries(process.env).filter(
    ([name]) => !/^(SQUEUE_|SCANCEL_|SBATCH_WAIT$)/.test(name),
  );
  return { env: Object.fromEntries(variables), encoding: "utf8", timeout: TIMEOUT_MILLISECONDS };
}

const getUserFlag = (): string => `--user=${process.getuid?.()}`;

export class SlurmMissingError extends Error {
  constructor(command: string) {
    super(`Slurm's ${command} is not on the PATH. Run this on a cluster's login node.`);
  }
}

/** Lists the array tasks of the current user, or of all users. */
export async function readQueue(
  scope: "user" | "all",
  signal?: AbortSignal,
): Promise<QueuedTask[]> {
  const args = ["--noheader", "--all", "--array", "--states=all", "--format=%j|%K|%i|%T|%r"];
  if (scope === "user") args.push(getUserFlag());
  const options = { ...getSpawnOptions(), maxBuffer: Infinity, signal };
  const { stdout } = await promisify(execFile)("squeue", args, options).catch((cause) => {
    if (cause.code === "ENOENT") throw new SlurmMissingError("squeue");
    throw new Error(`squeue failed: ${cause.stderr?.trim() || cause.message}`, { cause });
  });
  return stdout.split("\n").flatMap((line) => {
    const [array, index, id, state, reason] = line.split("|");
    // Other jobs have no index, and neither have tasks that were cancelled before they started.
    if (!/^\d+$/.test(index)) return [];
    return {
      array,
      index: Number(index),
      id,
      state,
      reason,
      isActive: !TERMINAL_STATE.test(state),
    };
  });
}

/**
 * Returns sbatch's error message, if any. It is synchronous, so that no signal handler can run
 * before the caller has recorded the submission.
 */
export function submitArray(args: string[]): string | undefined {
  const { status, signal, stderr, error } = spawnSync("sbatch", args, getSpawnOptions());
  const code = (error as NodeJS.ErrnoException | undefined)?.code;
  if (code === "ENOENT") throw new SlurmMissingError("sbatch");
  if (status === 0) return undefined;
  return signal ? "sbatch was interrupted or timed out" : stderr?.trim() || `${error ?? status}`;
}

/** `targets` are task ids or `--name=…`. It is synchronous, since the process may be exiting. */
export function cancelTasks(targets: string[]): void {
  for (let i = 0; i < MAX_CANCEL_ATTEMPTS; i++) {
    if (
      spawnSync("scancel", ["--quiet", getUserFlag(), ...targets], getSpawnOptions()).status === 0
    )
      return;
  }
  console.error(`scancel failed. To stop the sweep's tasks, run: scancel ${targets.join(" ")}`);
}
