// The entry point of a worker process. Importing it installs process-wide handlers.
import { inspect } from "node:util";
import { setFlagsFromString } from "node:v8";
import { Worker } from "node:worker_threads";
import { canReuseProcess } from "../inputs/bundle-trace";
import type { RunResult } from "../cache/results";
import { runTask } from "./run-task";
import type { Task, TaskEvent } from "./task";

export type Outcome = { result: RunResult } | { error: unknown };

/** "stale" asks the pool to replace the worker, and to run the task in the new one. */
export type WorkerEvent = TaskEvent | { state: "stale" };

process.setSourceMapsEnabled(true);
// By default V8 lets the heap grow to four times its live size between collections.
setFlagsFromString("--heap-growing-percent=100");
// Ctrl-C signals the whole process group. Only the parent handles it.
process.on("SIGINT", () => {});

// A busy job blocks the event loop, so a separate thread polls for the parent's exit.
const WATCHDOG_SOURCE = `
  const { workerData: parent } = require("node:worker_threads");
  setInterval(() => {
    try {
      process.kill(parent, 0);
      if (process.ppid === parent) return;
    } catch {}
    process.kill(process.pid, "SIGKILL");
  }, 200);`;
new Worker(WATCHDOG_SOURCE, { eval: true, workerData: Number(process.env.TREELAB_PARENT) }).unref();

function toCloneable(error: unknown): unknown {
  try {
    return structuredClone(error);
  } catch {
    return new Error(inspect(error));
  }
}

/** Returns errors instead of throwing them, because tinypool drops a thrown error's `cause`. */
export function runInWorker(task: Task): Promise<Outcome> {
  if (!canReuseProcess(task.settings, task.context)) {
    return new Promise(() => process.send!({ state: "stale" } satisfies WorkerEvent));
  }
  return runTask(task, (event) => process.send!(event)).then(
    (result) => ({ result }),
    (error) => ({ error: toCloneable(error) }),
  );
}
