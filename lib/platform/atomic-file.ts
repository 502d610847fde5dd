import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import type StubbornFs from "stubborn-fs";

/** On Windows a virus scanner or a second writer makes `rename` fail while it has the file open. */
const RENAME_RETRY_OPTIONS = { timeout: 5000 };

/** Loaded on the first rename, to keep the import of `treelab/study` fast. */
function loadRetryingFs(): typeof StubbornFs.retry {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- renames can be synchronous
  return require("stubborn-fs").default.retry;
}

/** A failed write. The message is one line that names the file. */
export class FileWriteError extends Error {}

const FULL_DISK_REASON =
  "the disk or your quota is full. " +
  "What was saved before is intact, so free some space and run the same command again.";

/** Wraps any error from a write to `path`, and keeps its `code`. */
export function createWriteError(cause: unknown, path: string): FileWriteError {
  const { code, errno, message, syscall } = cause as NodeJS.ErrnoException;
  // Node has no name for EDQUOT, which is 122 on Linux.
  const isDiskFull = code === "ENOSPC" || code === "EDQUOT" || errno === -122;
  // Node's message ends with the system call and its paths, which may be temporary ones.
  const reason = isDiskFull ? FULL_DISK_REASON : message.split(`, ${syscall}`)[0];
  return Object.assign(new FileWriteError(`Cannot write ${path}: ${reason}`, { cause }), { code });
}

/** `renameSync`, retried on EPERM, EBUSY and EACCES until `RENAME_RETRY_OPTIONS.timeout`. */
export function renameWithRetrySync(source: string, destination: string): void {
  loadRetryingFs().renameSync(RENAME_RETRY_OPTIONS)(source, destination);
}

/**
 * Replaces a file atomically, and creates its directory if necessary.
 *
 * The package write-file-atomic is unsuitable: it ignores a short write, so on a full disk it
 * replaces a good file with a truncated one, and its temporary names can collide between hosts.
 */
export async function writeAtomically(path: string, content: string | Uint8Array): Promise<void> {
  const temporaryPath = `${path}.${crypto.randomUUID().slice(-12)}.part`;
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(temporaryPath, content, { flush: true });
    await loadRetryingFs().rename(RENAME_RETRY_OPTIONS)(temporaryPath, path);
  } catch (error) {
    await rm(temporaryPath, { force: true }).catch(() => {});
    throw createWriteError(error, path);
  }
}
