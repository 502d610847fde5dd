// File system helpers that the commands share.
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { readJson } from "../lib/figure/export/provenance";
import { getWorkingDirectory } from "../lib/platform/directories";
import { CommandError } from "./errors";

/** File contents, keyed by relative path. */
export type FileContents = Map<string, string | Buffer>;

export function writeFiles(directory: string, files: FileContents): void {
  for (const [path, contents] of files) {
    fs.mkdirSync(dirname(join(directory, path)), { recursive: true });
    fs.writeFileSync(join(directory, path), contents);
  }
}

/** Reads the array at the top level of a JSON file, or under `key`. A missing file has no items. */
export function readJsonArray<T>(file: string, isItem: (item: T) => boolean, key?: string): T[] {
  if (!fs.existsSync(file)) return [];
  try {
    const content = readJson<Record<string, unknown> | null>(file);
    const items = key === undefined ? content : content?.[key];
    if (Array.isArray(items) && items.every(isItem)) return items;
    throw new Error(`${key ?? "its content"} is not an array in the format that treelab writes`);
  } catch (error) {
    throw new CommandError(`${file} cannot be read: ${(error as Error).message}`);
  }
}

/** Resolves a command-line argument against the working directory. Throws if it names a file. */
export function resolveOutputDirectory(path: string): string {
  const directory = resolve(getWorkingDirectory(), path);
  if (fs.statSync(directory, { throwIfNoEntry: false })?.isFile()) {
    throw new CommandError(`The output path must be a directory, but ${directory} is a file.`);
  }
  return directory;
}

export async function withTemporaryDirectory<T>(use: (path: string) => Promise<T>): Promise<T> {
  const directory = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "treelab-")));
  try {
    return await use(directory);
  } finally {
    fs.rmSync(directory, { recursive: true, force: true });
  }
}
