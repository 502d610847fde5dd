// `npm run cache`: lists or prunes the cache.
import maxBy from "lodash/maxBy";
import sumBy from "lodash/sumBy";
import { listCacheEntries, pruneCache, listActiveLeases } from "../lib/experiment/cache/prune";
import type { CacheEntry, PruneOptions } from "../lib/experiment/cache/prune";
import { cacheDirectory } from "../lib/platform/directories";
import { formatSuggestion } from "../lib/validation/options";
import { CommandError } from "./errors";

/** Row titles for entries that belong to no job, by cache subdirectory. */
const DIRECTORY_TITLES = {
  results: "unreadable results",
  models: "unreferenced models",
  checkpoints: "checkpoints of unfinished runs",
  bundles: "bundled code",
  hashes: "hashes of large input files",
  slurm: "Slurm arrays and their logs",
  running: "leases of running jobs",
};
const HEADER_ROW = ["Job (scale)", "Count", "Size", "Last used"];

function formatTotalSize(entries: CacheEntry[]): string {
  const bytes = sumBy(entries, "bytes");
  const power = Math.min(3, Math.floor(Math.log10(bytes || 1) / 3));
  return `${(bytes / 1000 ** power).toFixed(power && 1)} ${["B", "kB", "MB", "GB"][power]}`;
}

/** Local time as "YYYY-MM-DD HH:MM", which is the Swedish locale's format. */
const formatTime = (time: number): string => new Date(time).toLocaleString("sv").slice(0, 16);

/** Prints a row per job and scale, whose size includes its models, then a row per other kind. */
function printTable(entries: CacheEntry[]): void {
  if (entries.length === 0) return;
  const groups = new Map<string, CacheEntry[]>();
  const titleByModelHash = new Map<unknown, string>();
  for (const entry of entries) {
    const { directory, name, result } = entry;
    const jobTitle = directory === "models" ? titleByModelHash.get(name) : undefined;
    const title = result?.job
      ? `${result.job} (${result.scale})`
      : (jobTitle ?? `[${DIRECTORY_TITLES[directory]}]`);
    if (result) titleByModelHash.set(result.modelHash, title);
    if (!groups.has(title)) groups.set(title, []);
    groups.get(title)!.push(entry);
  }
  const rows = [...groups]
    .sort(([a], [b]) => +a.startsWith("[") - +b.startsWith("[") || a.localeCompare(b))
    .map(([title, group]) => [
      title,
      String(group.filter(({ directory }) => directory === group[0].directory).length),
      formatTotalSize(group),
      formatTime(maxBy(group, "lastUsedAt")!.lastUsedAt),
    ]);
  const width = Math.max(...[HEADER_ROW, ...rows].map(([title]) => title.length));
  for (const [title, count, size, time] of [HEADER_ROW, ...rows]) {
    console.log(`${title.padEnd(width)}  ${count.padStart(6)}  ${size.padStart(9)}  ${time}`);
  }
}

async function readAllEntries(): Promise<CacheEntry[]> {
  const entries: CacheEntry[] = [];
  for await (const entry of listCacheEntries()) entries.push(entry);
  return entries;
}

export async function runListCommand(): Promise<void> {
  const entries = await readAllEntries();
  console.log(`${cacheDirectory()} contains ${formatTotalSize(entries)} from sweeps.`);
  printTable(entries);
  for (const { isSweep, label, host, pid, since } of await listActiveLeases()) {
    const task = `${isSweep ? "a sweep" : "a run"} of ${label}`;
    if (label) console.log(`Running since ${formatTime(since)}: ${task} (${host}, process ${pid})`);
  }
}

export async function runPruneCommand(options: PruneOptions & { all?: true }): Promise<void> {
  const { job, dryRun } = options;
  if (job !== undefined) {
    const jobs = [...new Set((await readAllEntries()).flatMap(({ result }) => result?.job ?? []))];
    if (!jobs.includes(job)) {
      throw new CommandError(`The cache has no result of "${job}".${formatSuggestion(job, jobs)}`);
    }
  }
  const days = options.all ? 0 : options.days;
  const { removed, keptCount } = await pruneCache({ days, job, dryRun });
  printTable(removed);
  const age = days > 0 ? `, unused for ${days} days` : "";
  console.log(`${dryRun ? "Would remove" : "Removed"} ${formatTotalSize(removed)}${age}.`);
  if (keptCount > 0)
    console.log(`Kept ${keptCount} more entries, which running sweeps may be using.`);
}
