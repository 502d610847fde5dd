import { rm } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import countBy from "lodash/countBy";
import { bundleSlurmTask } from "../bundle/bundle";
import { getCachePath, markUsed } from "../cache/directories";
import type { Executor, SweepControl } from "../execution/executor";
import { getLeaseHolder } from "../cache/leases";
import { getTaskKey } from "../execution/task";
import type { JobArray, TaskAddress } from "./array-directory";
import { createSbatchArguments, readArray, writeArray } from "./array-directory";
import type { QueuedTask } from "./commands";
import { cancelTasks, readQueue, SlurmMissingError, submitArray } from "./commands";
import type { SlurmOptions } from "./options";
import { SlurmTask } from "./task";

/** To limit load on the controller, the polling interval grows with the sweep's elapsed time. */
const POLL_BACKOFF = 0.1;
const MIN_POLL_MILLISECONDS = 500;
const MAX_POLL_MILLISECONDS = 30_000;
const MAX_INITIAL_POLLS = 5;

/** sbatch's error for an array that exceeds MaxArraySize. */
const TOO_LARGE = /Invalid job array specification/;
// The accounting limits are QOSGrpSubmitJobsLimit, QOSMaxSubmitJobPerUserLimit,
// AssocGrpSubmitJobsLimit, AssocMaxSubmitJobLimit and MaxSubmitJobsPerAccount. The cluster's
// MaxJobCount is reported by name, or as EAGAIN by older releases.
const QUEUE_FULL = /(Grp|Max)SubmitJob|MaxJobCount|job queue full|temporarily un(available|able)/;
/** After these errors, it is unknown whether the array was accepted. */
const NO_RESPONSE = /timed out|Unable to contact|Zero Bytes/;

const formatAddress = ({ array, index }: TaskAddress): string => `${array}/${index}`;

/** Submits a sweep's tasks as job arrays, and tracks them until each has a stored result. */
class SlurmSweep {
  private readonly startedAt = performance.now();
  private readonly submittedArrays = new Set<string>();
  private readonly otherArrays = new Map<string, JobArray | undefined>();
  private arraySize = Infinity;

  constructor(
    private pending: SlurmTask[],
    private readonly options: SlurmOptions,
    private readonly sweep: SweepControl & { lease: string },
  ) {}

  async run(): Promise<void> {
    const program = await (await bundleSlurmTask()).save();
    this.adoptTasks(await this.readInitialQueue());
    while (this.pending.length > 0) {
      await this.submit(program);
      await this.waitForPoll();
      await this.poll();
    }
  }

  /** Cancels the pending tasks, except those that another running sweep submitted. */
  cancel = (): void => {
    const submissions = this.pending.flatMap((task) => (!task.isDone && task.submission) || []);
    for (const array of new Set(submissions.map(({ array }) => array))) {
      const other = this.otherArrays.get(array);
      if (this.submittedArrays.delete(array)) cancelTasks([`--name=${array}`]);
      else if (other && !getLeaseHolder(other.owner)) {
        this.otherArrays.delete(array);
        const adopted = submissions.filter((task) => task.array === array);
        cancelTasks(adopted.map(({ lastListed }) => lastListed!.id));
      }
    }
  };

  private waitForPoll(): Promise<void> {
    const delay = MIN_POLL_MILLISECONDS + POLL_BACKOFF * (performance.now() - this.startedAt);
    return sleep(Math.min(delay, MAX_POLL_MILLISECONDS), undefined, { signal: this.sweep.signal });
  }

  private async readInitialQueue(): Promise<QueuedTask[]> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await readQueue("user", this.sweep.signal);
      } catch (error) {
        if (error instanceof SlurmMissingError || attempt === MAX_INITIAL_POLLS) throw error;
        await this.waitForPoll();
      }
    }
  }

  /** Tracks the tasks that are already queued, as after a lost login session. */
  private adoptTasks(queue: QueuedTask[]): void {
    const byKey = new Map<string, QueuedTask>();
    for (const queued of queue.filter(({ isActive }) => isActive)) {
      const { array, index } = queued;
      if (!this.otherArrays.has(array)) this.otherArrays.set(array, readArray(array));
      const task = this.otherArrays.get(array)?.tasks[index];
      if (task) byKey.set(getTaskKey(task), queued);
    }
    for (const task of this.pending) {
      const queued = byKey.get(task.key);
      if (queued) task.track(queued, queued);
    }
  }

  private async submit(program: string): Promise<void> {
    for (;;) {
      const unsubmitted = this.pending.filter((task) => !task.submission);
      const hasQueued = unsubmitted.length < this.pending.length;
      // Slurm throttles each array separately, so a throttled sweep submits one at a time.
      if (unsubmitted.length === 0 || (hasQueued && this.options.throttle)) return;

      const tasks = unsubmitted.slice(0, this.arraySize);
      const payloads = tasks.map(({ run }) => run.task);
      const array = await writeArray(payloads, this.sweep.lease);
      // Pruning keeps what was used since a queued array was written, even if this sweep dies.
      const bundles = [...payloads[0].bundles.values()].map(({ path }) => path);
      [program, ...bundles].forEach(markUsed);
      this.sweep.signal.throwIfAborted();
      const args = createSbatchArguments(array, tasks.length, program, this.options);
      const errorMessage = submitArray(args);
      if (!errorMessage || NO_RESPONSE.test(errorMessage)) {
        // If Slurm did not receive the array, polling finds its tasks missing and resubmits them.
        this.submittedArrays.add(array);
        tasks.forEach((task, index) => task.track({ array, index }));
        continue;
      }
      await rm(getCachePath("slurm", array), { recursive: true, force: true });
      const isFull = QUEUE_FULL.test(errorMessage);
      if (isFull && hasQueued) return;
      if (tasks.length === 1 || !(isFull || TOO_LARGE.test(errorMessage))) {
        throw new Error(`Slurm rejected the job array.\n${errorMessage}`);
      }
      this.arraySize = Math.ceil(tasks.length / 2);
    }
  }

  /** While squeue fails, results are still collected, and no task is resubmitted. */
  private async poll(): Promise<void> {
    const { signal, setStatus } = this.sweep;
    const response = await readQueue("user", signal).catch((error: Error) => error);
    const queue =
      Array.isArray(response) && new Map(response.map((task) => [formatAddress(task), task]));
    for (const task of this.pending) {
      signal.throwIfAborted();
      if (!task.submission) continue;
      await task.update(
        queue ? (queue.get(formatAddress(task.submission)) ?? "absent") : "unknown",
      );
    }
    signal.throwIfAborted();
    this.pending = this.pending.filter((task) => !task.isDone);
    setStatus(Array.isArray(response) ? this.formatStatus() : response.message.split("\n")[0]);
  }

  /** Such as "Slurm: 2 running, 5 pending on Priority". */
  private formatStatus(): string {
    const counts = countBy(this.pending, ({ submission }) => {
      const { state = "unlisted", reason = "None" } = submission?.lastListed ?? {};
      const suffix = state === "PENDING" && reason !== "None" ? ` on ${reason}` : "";
      return submission ? state.toLowerCase() + suffix : "to submit";
    });
    const groups = Object.entries(counts).map(([status, count]) => `${count} ${status}`);
    return groups.length > 0 ? `Slurm: ${groups.join(", ")}` : "";
  }
}

/** SIGINT, SIGTERM or a failure cancels the tasks. After SIGHUP or SIGKILL they keep running. */
export function createSlurmExecutor(options: SlurmOptions): Executor {
  return async (runs, control) => {
    const controller = new AbortController();
    const signal = AbortSignal.any([control.signal, controller.signal]);
    const tasks = runs.map((run) => new SlurmTask(run));
    const sweep = new SlurmSweep(tasks, options, { ...control, signal });
    function onSignal(name: NodeJS.Signals): void {
      controller.abort();
      process.off(name, onSignal);
      // With no other listener, the signal would have ended the process.
      if (process.listenerCount(name) === 0) process.kill(process.pid, name);
    }
    signal.addEventListener("abort", sweep.cancel);
    process.on("SIGINT", onSignal).on("SIGTERM", onSignal);
    try {
      await sweep.run();
    } finally {
      process.off("SIGINT", onSignal).off("SIGTERM", onSignal);
      signal.removeEventListener("abort", sweep.cancel);
      sweep.cancel();
    }
  };
}
