import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { createWriteError, renameWithRetrySync } from "../../platform/atomic-file";

/** The new contents of each path, or null to delete it. */
export type FileChanges = Map<string, string | Buffer | null>;

/**
 * Applies every change, or none if one fails. All contents are written to temporary files beside
 * their destinations before the first rename, so a full disk leaves the existing files intact.
 * It is synchronous so that no signal handler runs between two renames.
 */
export function replaceFiles(changes: FileChanges): void {
  const suffix = randomBytes(6).toString("hex");
  const getTemporaryPath = (path: string): string => `${path}.${suffix}.part`;
  const getBackupPath = (path: string): string => `${path}.${suffix}.backup`;
  const rollbackSteps: (() => void)[] = [];
  const moveFile = (source: string, destination: string): void => {
    renameWithRetrySync(source, destination);
    rollbackSteps.unshift(() => renameWithRetrySync(destination, source));
  };
  const forEachChange = (apply: (path: string, contents: string | Buffer | null) => void): void => {
    for (const [path, contents] of changes) {
      try {
        apply(path, contents);
      } catch (cause) {
        for (const rollBack of rollbackSteps) rollBack();
        throw createWriteError(cause, path);
      }
    }
  };

  forEachChange((path, contents) => {
    if (contents === null) return;
    mkdirSync(dirname(path), { recursive: true });
    rollbackSteps.unshift(() => rmSync(getTemporaryPath(path), { force: true }));
    writeFileSync(getTemporaryPath(path), contents, { flush: true });
  });
  // Backups precede all moves: on a case-insensitive file system two paths can name one file.
  forEachChange((path) => existsSync(path) && moveFile(path, getBackupPath(path)));
  forEachChange((path, contents) => contents !== null && moveFile(getTemporaryPath(path), path));
  for (const path of changes.keys()) rmSync(getBackupPath(path), { force: true });
}
