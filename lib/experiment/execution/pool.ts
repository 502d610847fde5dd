import { availableParallelism, totalmem } from "node:os";
import pLimit, { type LimitFunction } from "p-limit";
import type { Tinypool } from "tinypool";
import { assertValid } from "../../validation/numbers";
import { type Bundle, bundleWorker } from "../bundle/bundle";
import { RetryPolicy, type Executor, type TaskRun } from "./executor";
import { getLeaseHolder } from "../cache/leases";
import type { RunResult } from "../cache/results";
import { getTaskKey } from "./task";
import type { Outcome, WorkerEvent } from "./worker";

/** Each worker has a separate copy of its treebanks and models, so the default count is capped. */
const MAX_DEFAULT_WORKERS = 8;
const BYTES_PER_WORKER = 1e9;
const IDLE_MILLISECONDS = 120_000;
const TOTAL_WORKER_BYTES = 4e9;
/** A worker's approximate memory outside its heap: Node, compiled code and file buffers. */
const NON_HEAP_BYTES = 2.5e8;

/** Treebanks accumulate in a worker, so one whose heap exceeds this is replaced between runs. */
function getHeapLimit(workers: number): number {
  return TOTAL_WORKER_BYTES / Math.min(workers, MAX_DEFAULT_WORKERS) - NON_HEAP_BYTES;
}

async function createPool(workers: number): Promise<Tinypool> {
  const { Tinypool } = await import("tinypool");
  const pool = new Tinypool({
    runtime: "child_process",
    serialization: "advanced",
    name: "runInWorker",
    minThreads: 0,
    maxThreads: workers,
    idleTimeout: IDLE_MILLISECONDS,
    maxMemoryLimitBeforeRecycle: getHeapLimit(workers),
    execArgv: [],
    env: { ...process.env, TREELAB_PARENT: String(process.pid) },
  });
  // An idle worker that dies is replaced when next needed. A busy one fails its task.
  return pool.on("error", () => {});
}

/** Retries the task in a new worker if its worker dies, but not if the job throws. */
async function runInPool(
  pool: Tinypool,
  filename: string,
  { task, notify }: TaskRun,
  signal: AbortSignal,
): Promise<RunResult> {
  const retries = new RetryPolicy();
  for (;;) {
    let outcome: Outcome | undefined;
    // Aborting a task terminates its worker.
    const attempt = new AbortController();
    const abortAttempt = (): void => attempt.abort();
    signal.addEventListener("abort", abortAttempt);
    const postMessage = (event: WorkerEvent): void => {
      if (outcome || signal.aborted) return;
      if ("state" in event && event.state === "stale") return abortAttempt();
      retries.recordEvent(event);
      notify(event);
    };
    try {
      const options = { filename, channel: { postMessage }, signal: attempt.signal };
      outcome = (await pool.run(task, options)) as Outcome;
    } catch (cause) {
      signal.throwIfAborted();
      if (attempt.signal.aborted || retries.recordFailure()) continue;
      throw new Error(
        `The worker exited unexpectedly, ${retries.failureCount} times. ` +
          "If nothing was printed above, it may have run out of memory. Try fewer workers.",
        { cause },
      );
    } finally {
      signal.removeEventListener("abort", abortAttempt);
    }
    if ("error" in outcome) throw outcome.error;
    return outcome.result;
  }
}

/** A container may report all of its host's cores, but be limited to a fraction of its memory. */
function getDefaultWorkerCount(): number {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  const memoryLimit = Math.max(1, Math.floor(memory / BYTES_PER_WORKER));
  return Math.min(availableParallelism(), memoryLimit, MAX_DEFAULT_WORKERS);
}

export function resolveWorkerCount(requested?: number): number {
  const value = requested ?? (process.env.TREELAB_WORKERS || undefined);
  const workers = Number(value ?? getDefaultWorkerCount());
  assertValid(Number.isInteger(workers) && workers > 0, "workers", value, "an integer from 1");
  return workers;
}

interface SharedWorkerPool {
  pool: Promise<Tinypool>;
  schedule: LimitFunction;
  sweepCount: number;
}

const sharedPools = new Map<string, SharedWorkerPool>();

/** Sweeps share a pool if they have the same worker count, working directory and environment. */
function getWorkerPool(workers: number): SharedWorkerPool {
  const key = JSON.stringify([workers, process.cwd(), process.env]);
  if (!sharedPools.has(key)) {
    // Destroy idle pools, to free their memory for the new one.
    for (const [otherKey, { pool, sweepCount }] of sharedPools) {
      if (sweepCount > 0) continue;
      sharedPools.delete(otherKey);
      pool.then((idle) => idle.destroy()).catch(() => {});
    }
    sharedPools.set(key, { pool: createPool(workers), schedule: pLimit(workers), sweepCount: 0 });
  }
  return sharedPools.get(key)!;
}

let workerBundle: Bundle | undefined;

export function createLocalExecutor(workers: number): Executor {
  return async (runs, { signal }) => {
    workerBundle ??= await bundleWorker();
    const filename = await workerBundle.save();
    const shared = getWorkerPool(workers);
    async function executeRun(run: TaskRun): Promise<void> {
      const pool = await shared.pool;
      if (!signal.aborted) await runInPool(pool, filename, run, signal).then(run.finish, run.fail);
    }
    shared.sweepCount++;
    await Promise.all(
      runs.map(async (run) => {
        // A run that another sweep has leased is requeued, so that the two sweeps divide the work.
        const key = getTaskKey(run.task);
        const holder = await shared.schedule(async () => getLeaseHolder(key) ?? executeRun(run));
        if (holder) await shared.schedule(() => executeRun(run));
      }),
    ).finally(() => shared.sweepCount--);
  };
}
