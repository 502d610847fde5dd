import { utimesSync } from "node:fs";
import { join } from "node:path";
import { cacheDirectory } from "../../platform/directories";

export const CACHE_DIRECTORIES = [
  "results",
  "models",
  "checkpoints",
  "bundles",
  "hashes",
  "slurm",
  "running",
] as const;

export type CacheDirectory = (typeof CACHE_DIRECTORIES)[number];

export function getCachePath(directory: CacheDirectory, ...names: string[]): string {
  return join(cacheDirectory(), directory, ...names);
}

/** Updates the entry's modification time, which pruning reads as the time of last use. */
export function markUsed(path: string): void {
  const now = new Date();
  try {
    utimesSync(path, now, now);
  } catch {
    // The entry is missing, or the cache is read-only.
  }
}
