import { AsyncLocalStorage } from "node:async_hooks";
import { getDataset } from "./catalog/catalog";
import { computeSha256 } from "../lib/platform/hash";
import { type CustomDataKind, readCustomFiles } from "./custom/read-source";
import { packagedDatasets } from "./catalog/packaged";
import type { TreebankSource } from "./custom/source";

/** Data that a job read, with the hash of its content. */
export type DataSource = { hash: string } & (
  { kind: "catalog" | "sample"; name: string } | { kind: CustomDataKind; name: TreebankSource }
);

// The source lists of all enclosing recordings. A global, so that job bundles share the worker's.
const globals = globalThis as Record<symbol, AsyncLocalStorage<DataSource[][]>>;
const recordings = (globals[Symbol.for("treelab.recordings")] ??= new AsyncLocalStorage());

export function deduplicateSources(sources: DataSource[]): DataSource[] {
  return [...new Map(sources.map((source) => [JSON.stringify(source), source])).values()];
}

export function recordSource(source: DataSource): void {
  for (const sources of recordings.getStore() ?? []) sources.push(source);
}

/** Calls `run`, and appends to `sources` all data that it loads, even after it has returned. */
export function recordInto<Value>(sources: DataSource[], run: () => Value): Value {
  return recordings.run([...(recordings.getStore() ?? []), sources], run);
}

/** Calls `run`, and returns its value and the data that it loaded, which it appends to `sources`. */
export async function recordingData<Value>(
  run: () => Value | Promise<Value>,
  sources: DataSource[] = [],
): Promise<{ value: Value; sources: DataSource[] }> {
  const value = await recordInto(sources, run);
  return { value, sources: deduplicateSources(sources) };
}

function hashCatalogEntry(id: string): string {
  const { files } =
    Object.values(packagedDatasets).find((other) => other.id === id) ?? getDataset(id);
  return computeSha256(JSON.stringify(files.map((file) => [file.split, file.sha256])));
}

export function recordCatalog(id: string): void {
  recordSource({ kind: "catalog", name: id, hash: hashCatalogEntry(id) });
}

/** Whether `source` still has its recorded hash. */
export async function isUnchanged(source: DataSource): Promise<boolean> {
  return (await fingerprint(source).catch(() => null)) === source.hash;
}

/** Returns the current hash of `source`. Throws if its files no longer exist. */
export async function fingerprint(source: DataSource): Promise<string> {
  if (source.kind === "catalog") return hashCatalogEntry(source.name);
  // The sample's generator is code, which the hash of the job's bundle covers.
  if (source.kind === "sample") return source.hash;
  return (await readCustomFiles(source.name, source.kind)).hash;
}
