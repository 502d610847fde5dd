import type { RunResult } from "../cache/results";
import type { Task, TaskEvent } from "./task";

/** One run that a sweep is waiting for. */
export interface Run {
  settings: object;
  notify(event: TaskEvent): void;
  finish(result: RunResult): void;
  /** Aborts the sweep's signal, and so all its runs. */
  fail(cause: unknown): void;
}

export interface SweepControl {
  signal: AbortSignal;
  /** Sets the status text beside the progress bar. */
  setStatus(status: string): void;
}

export interface TaskRun extends Run {
  task: Task;
}

/** Executes tasks in other processes, until all have finished or the signal aborts. */
export type Executor = (runs: TaskRun[], sweep: SweepControl & { lease: string }) => Promise<void>;

const MAX_STALLED_ATTEMPTS = 3;
const MAX_ATTEMPTS = 50;

/**
 * Decides whether to retry a task whose process died. An attempt counts as stalled unless it saved
 * a checkpoint, as a long training does under a time limit, or was waiting for another task.
 */
export class RetryPolicy {
  failureCount = 0;
  private stalledCount = 0;
  private hasSaved = false;
  private isWaiting = false;

  recordEvent(event: TaskEvent): void {
    if (!("state" in event)) return;
    this.hasSaved ||= event.state === "saved";
    this.isWaiting = event.state === "waiting";
  }

  /** Counts a failed attempt, and returns whether the task may be retried. */
  recordFailure(): boolean {
    if (this.hasSaved) this.stalledCount = 0;
    else if (!this.isWaiting) this.stalledCount++;
    this.hasSaved = this.isWaiting = false;
    return ++this.failureCount < MAX_ATTEMPTS && this.stalledCount < MAX_STALLED_ATTEMPTS;
  }
}
