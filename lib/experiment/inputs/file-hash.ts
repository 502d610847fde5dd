import { createHash } from "node:crypto";
import {
  type BigIntStats,
  closeSync,
  constants,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { computeSha256 } from "../../platform/hash";
import { getCachePath, markUsed } from "../cache/directories";

const CHUNK_BYTES = 2 ** 20;
/** A smaller file is hashed about as fast as its stored hash is read. */
const MIN_STORED_HASH_BYTES = 2 ** 18;

const memoizedHashes = new Map<string, { signature: string; hash: string }>();

/** Changes on every write: unlike `mtime`, `ctime` cannot be set by `cp -p` or `touch`. */
export function getSignature({ ino, size, mtimeNs, ctimeNs }: BigIntStats): string {
  return [ino, size, mtimeNs, ctimeNs].join();
}

/** NFS revalidates a file's attributes on open, so `fstat` is current where `stat` may not be. */
function withOpenFile<Value>(
  path: string,
  use: (stats: BigIntStats, descriptor: number) => Value,
): Value {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    return use(fstatSync(descriptor, { bigint: true }), descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Whether the file was written so recently that another write could get the same timestamp. */
function isRecentlyModified({ ctimeMs, ctimeNs }: BigIntStats): boolean {
  const resolutionMilliseconds = ctimeNs % 1_000_000_000n === 0n ? 2000 : 50;
  return Date.now() - Number(ctimeMs) < resolutionMilliseconds;
}

function hashDescriptor(descriptor: number, byteCount: number): string {
  const hash = createHash("sha256");
  const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, byteCount));
  for (let offset = 0, length = 1; offset < byteCount && length > 0; offset += length) {
    length = readSync(descriptor, buffer, 0, Math.min(buffer.length, byteCount - offset), offset);
    hash.update(buffer.subarray(0, length));
  }
  return hash.digest("hex");
}

function readStoredHash(entryPath: string, signature: string): string | undefined {
  try {
    const stored = JSON.parse(readFileSync(entryPath, "utf8"));
    if (stored.signature !== signature) return undefined;
    markUsed(entryPath);
    return stored.hash;
  } catch {
    return undefined;
  }
}

function writeStoredHash(entryPath: string, signature: string, hash: string): void {
  try {
    mkdirSync(dirname(entryPath), { recursive: true });
    writeFileSync(entryPath, JSON.stringify({ signature, hash }));
  } catch {
    // With a read-only or full cache, the next process hashes the file again.
  }
}

/**
 * The SHA-256 of the file at the absolute `path`, or of its first `byteCount` bytes. Each version of
 * a file is hashed once per process, and a large one once per cache.
 */
export function hashFile(path: string, byteCount?: number): string {
  return withOpenFile(path, (stats, descriptor) => {
    if (!stats.isFile()) return "not a regular file";
    if (byteCount !== undefined) return hashDescriptor(descriptor, byteCount);
    const signature = getSignature(stats);
    const memoized = memoizedHashes.get(path);
    if (memoized?.signature === signature) return memoized.hash;
    if (isRecentlyModified(stats)) return hashDescriptor(descriptor, Number(stats.size));

    const entryPath =
      stats.size >= MIN_STORED_HASH_BYTES && getCachePath("hashes", computeSha256(path));
    const storedHash = entryPath && readStoredHash(entryPath, signature);
    const hash = storedHash || hashDescriptor(descriptor, Number(stats.size));
    if (entryPath && !storedHash) writeStoredHash(entryPath, signature, hash);
    memoizedHashes.set(path, { signature, hash });
    return hash;
  });
}

/** A value that changes whenever the file at `path` does, without reading it. */
export function readCurrentSignature(path: string): string {
  return withOpenFile(path, getSignature);
}
