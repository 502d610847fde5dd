import { readFile } from "node:fs/promises";
import { cacheDirectory } from "../../platform/directories";
import { RetryPolicy, type TaskRun } from "../execution/executor";
import { readRemoteResult } from "../cache/results";
import { getTaskKey } from "../execution/task";
import { type TaskAddress, getLogPath, readEvents } from "./array-directory";
import type { QueuedTask } from "./commands";

/** A network file system may take a minute to show a new file, and squeue may miss a task. */
const GRACE_MILLISECONDS = 65_000;
const LOG_LINES = 15;
const ADVICE = new Map([
  ["TIMEOUT", "Increase --time. It must allow at least one training epoch."],
  ["OUT_OF_MEMORY", "Increase --mem."],
]);

interface Submission extends TaskAddress {
  eventCount: number;
  /** The task's latest entry in squeue's output. */
  lastListed?: QueuedTask;
  finished?: boolean;
  error?: string;
  missingSince?: number;
}

/** One run of a sweep, across all its submissions. It is done only when its result is stored. */
export class SlurmTask {
  readonly key: string;
  /** Undefined while the task awaits submission. */
  submission?: Submission;
  isDone = false;
  private readonly retries = new RetryPolicy();
  private lastError?: string;

  constructor(readonly run: TaskRun) {
    this.key = getTaskKey(run.task);
  }

  track({ array, index }: TaskAddress, lastListed?: QueuedTask): void {
    this.submission = { array, index, lastListed, eventCount: 0 };
  }

  /** Updates the task from its squeue entry. `queued` is "unknown" if squeue failed. */
  async update(queued: QueuedTask | "absent" | "unknown"): Promise<void> {
    const submission = this.submission!;
    const listed = typeof queued === "string" ? undefined : queued;
    submission.lastListed = listed ?? submission.lastListed;
    if (listed?.isActive) submission.missingSince = undefined;
    if (listed?.state === "PENDING") return;

    await this.readEvents(submission);
    const mayBeActive = listed?.isActive ?? queued === "unknown";
    if (mayBeActive && !submission.finished) return;
    const result = await readRemoteResult(this.key, this.run.task);
    if (result) {
      this.isDone = true;
      this.run.finish(result);
    } else if (!mayBeActive) {
      submission.missingSince ??= performance.now();
      const hasFailed = submission.error !== undefined || (listed && listed.state !== "COMPLETED");
      if (hasFailed || performance.now() - submission.missingSince > GRACE_MILLISECONDS) {
        await this.retryOrFail(submission, listed?.state);
      }
    }
  }

  private async readEvents(submission: Submission): Promise<void> {
    for (const event of (await readEvents(submission)).slice(submission.eventCount)) {
      submission.eventCount++;
      if ("finished" in event) submission.finished = true;
      else if ("error" in event) submission.error = event.error;
      else {
        this.retries.recordEvent(event);
        this.run.notify(event);
      }
    }
  }

  /** An error may be transient, but the same error twice in a row is attributed to the job. */
  private async retryOrFail(submission: Submission, state?: string): Promise<void> {
    const isRepeated = submission.error !== undefined && submission.error === this.lastError;
    this.lastError = submission.error;
    if (this.retries.recordFailure() && !isRepeated) this.submission = undefined;
    else
      this.run.fail(new Error(await describeFailure(submission, state, this.retries.failureCount)));
  }
}

async function describeFailure(
  submission: Submission,
  state: string | undefined,
  attemptCount: number,
): Promise<string> {
  const task = `Slurm task ${submission.lastListed?.id ?? `${submission.index} of ${submission.array}`}`;
  const summary = `${task} ${state ? `ended as ${state}` : "left the queue"} on attempt ${attemptCount}.`;
  const path = getLogPath(submission);
  if (submission.error !== undefined) return `${submission.error}\n${summary} Its log is ${path}`;
  if (submission.finished) {
    return `${summary} It stored a result that is not valid here. Does its node see the same data?`;
  }
  const log = await readFile(path, "utf8").catch(() => undefined);
  if (log === undefined) {
    return state === "CANCELLED"
      ? summary
      : `${summary} It left no log, so its node may not see the cache, ${cacheDirectory()}. ` +
          "Set TREELAB_CACHE to a directory that all nodes share.";
  }
  const advice = ADVICE.get(state ?? "");
  const tail = log.trimEnd().split("\n").slice(-LOG_LINES).join("\n");
  return `${summary}${advice ? ` ${advice}` : ""} Its log, ${path}, ends:\n${tail}`;
}
