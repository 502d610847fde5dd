import { createReadStream } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import pLimit from "p-limit";
import { writeAtomically } from "../../lib/platform/atomic-file";
import { runWithLease } from "../../lib/platform/file-lease";
import type { CatalogFile } from "./catalog";
import { computeSha256 } from "../../lib/platform/hash";
import { downloadBytes, type DownloadOptions, readBytes, ServerBusyError } from "./http";
import { cacheDirectory, resolveMirror } from "../../lib/platform/directories";

/** A catalog file could not be fetched, or its SHA-256 did not match. */
export class DataUnavailableError extends Error {
  override name = "DataUnavailableError";
}

export interface FetchOptions extends DownloadOptions {
  /** Defaults to TREELAB_MIRROR. An empty string selects `file.url`. */
  mirror?: string;
}

const MAX_PARALLEL_DOWNLOADS = 6;

/** Returns the path of a file relative to a mirror's root. */
export function getMirrorPath(id: string, file: CatalogFile): string {
  return `${id}/${file.name}${isGzippedInMirror(file) ? ".gz" : ""}`;
}

export const isGzippedInMirror = ({ name }: CatalogFile): boolean => !name.endsWith(".zip");

export function verifyContent(file: CatalogFile, content: Buffer): Buffer {
  const hash = computeSha256(content);
  if (hash === file.sha256) return content;
  throw new Error(`the SHA-256 of ${file.name} is ${hash}, expected ${file.sha256}`);
}

function locateFile(id: string, file: CatalogFile, mirror?: string): [string, isRemote: boolean] {
  if (!mirror) return [file.url, true];
  const { root, remote } = resolveMirror(mirror);
  const path = getMirrorPath(id, file);
  return [remote ? `${root}/${path}` : join(root, path), remote];
}

export function getCachePath(id: string, fileName: string): string {
  return join(cacheDirectory(), "data", id, fileName);
}

/** Returns undefined if the cached copy is missing or corrupt. */
export async function readCachedFile(id: string, file: CatalogFile): Promise<Buffer | undefined> {
  const content = await readFile(getCachePath(id, file.name)).catch(() => undefined);
  return content && computeSha256(content) === file.sha256 ? content : undefined;
}

/**
 * Returns the verified content of a catalog file. One process downloads it into the cache while
 * any others wait. A mirror directory is read directly.
 */
export async function fetchFile(
  id: string,
  file: CatalogFile,
  { mirror = process.env.TREELAB_MIRROR, ...options }: FetchOptions = {},
): Promise<Buffer> {
  const [location, isRemote] = locateFile(id, file, mirror);
  const maxBytes = 2 * file.bytes + 1024; // Gzip can enlarge a tiny file.
  const readSource = async (): Promise<Buffer> => {
    try {
      const raw = isRemote
        ? await downloadBytes(location, maxBytes, options)
        : await readBytes(createReadStream(location), maxBytes);
      const isGzipped = mirror && isGzippedInMirror(file);
      return verifyContent(file, isGzipped ? gunzipSync(raw, { maxOutputLength: maxBytes }) : raw);
    } catch (cause) {
      // The AggregateError of a host with several addresses has a code and no message.
      const { code, message } = cause as NodeJS.ErrnoException;
      const reason = code === "ENOENT" ? "there is no such file" : message || code;
      const hint = mirror ? " TREELAB_MIRROR is set, so no other source was tried." : "";
      const description = `Cannot get ${id} from ${location}: ${reason}.${hint}`;
      throw new DataUnavailableError(description, { cause });
    }
  };
  if (!isRemote) return readSource();

  const path = getCachePath(id, file.name);
  const downloadToCache = async (): Promise<Buffer> => {
    const cached = await readCachedFile(id, file);
    if (cached) return cached;
    const content = await readSource();
    await writeAtomically(path, content);
    return content;
  };
  return (await readCachedFile(id, file)) ?? runWithLease(`${path}.lease`, id, downloadToCache);
}

export async function fetchFiles(id: string, files: CatalogFile[]): Promise<Buffer[]> {
  const queue = pLimit(MAX_PARALLEL_DOWNLOADS);
  return queue.map(files, (file) => fetchFile(id, file)).finally(queue.clearQueue);
}

/**
 * Returns whether `probe` succeeds, and prints the cause if it does not. A server that is reachable
 * but still busy or stalled after all retries is not offline, so that error is rethrown.
 */
export async function runAvailabilityProbe(
  probe: (options: FetchOptions) => Promise<unknown>,
): Promise<boolean> {
  try {
    await probe({ retryUnreachable: false });
    return true;
  } catch (error) {
    if (!(error instanceof DataUnavailableError)) throw error;
    if (error.cause instanceof ServerBusyError) throw error;
    console.warn(error.message);
    return false;
  }
}
