import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const PROVENANCE_FILE = "provenance.json";

/** The fields of provenance.json that publishing reads back. */
interface PublishedProvenance {
  scale?: unknown;
  /** The names of the files derived from results.json. Version 0.1.0 did not record them. */
  derivedFiles?: unknown;
}

/** Parses a UTF-8 JSON file, with or without a byte order mark. */
export function readJson<T>(path: string): T {
  return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path)));
}

/** Reads provenance.json in `directory`. Returns an empty object if there is no such file. */
export function readProvenance(directory: string): PublishedProvenance {
  const path = join(directory, PROVENANCE_FILE);
  if (!existsSync(path)) return {};
  try {
    return { ...readJson<PublishedProvenance>(path) };
  } catch (cause) {
    throw new Error(`${path}: ${(cause as Error).message}`, { cause });
  }
}
