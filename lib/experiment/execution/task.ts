import { computeSha256 } from "../../platform/hash";
import type { BundleInfo } from "../bundle/bundle";
import type { SweepContext } from "../inputs/input";
import { type Row, serializeSettings } from "../job";
import type { Scale } from "../scale";

/** One run of a job, as plain data. Any process that shares the cache can execute it. */
export interface Task {
  job: string;
  settings: object;
  scale: Scale;
  /** The job's bundle, and those of the jobs that it may need, by job name. */
  bundles: Map<string, BundleInfo>;
  context: SweepContext;
  withModel: boolean;
}

/** Sent from a task to its sweep. "saved" means that a checkpoint or result was written. */
export type TaskEvent = { report: Row } | { state: "started" | "waiting" | "working" | "saved" };

/** The cache key of a task's result, which `context` and `withModel` do not affect. */
export function getTaskKey({ bundles, job, settings, scale }: Task): string {
  return computeSha256(
    JSON.stringify([bundles.get(job)!.hash, job, serializeSettings(settings), scale]),
  );
}
