import { posix } from "node:path";
import { formatSuggestion } from "../../lib/validation/options";
import entries from "./catalog.json";

export interface CatalogFile {
  /** The file's path in a mirror, below the dataset's directory and without `.gz`. */
  name: string;
  split: string;
  url: string;
  sha256: string;
  bytes: number;
}

export interface Dataset {
  id: string;
  task: string;
  language: string;
  licence: string;
  citation: string;
  about?: string;
  files: CatalogFile[];
}

interface Entry extends Omit<Dataset, "files"> {
  /** `owner/repository/commit` on GitHub. */
  origin: string;
  originOfSplit?: Record<string, string>;
  directoryPerSplit?: boolean;
  /** Split → path in the repository → "SHA-256 size". */
  files: Record<string, Record<string, string>>;
}

/** Parses "SHA-256 size". */
export function parseChecksum(checksum: string): Pick<CatalogFile, "sha256" | "bytes"> {
  const [sha256, bytes] = checksum.split(" ");
  return { sha256, bytes: Number(bytes) };
}

function parseEntry(entry: Entry): Dataset {
  const { origin, originOfSplit, directoryPerSplit, files, ...metadata } = entry;
  const catalogFiles = Object.entries(files).flatMap(([split, checksums]) =>
    Object.entries(checksums).map(([path, checksum]): CatalogFile => {
      const name = posix.join(directoryPerSplit ? split : "", posix.basename(path));
      const url = `https://raw.githubusercontent.com/${originOfSplit?.[split] ?? origin}/${path}`;
      return { name, split, url, ...parseChecksum(checksum) };
    }),
  );
  return { ...metadata, files: catalogFiles };
}

/** Every public dataset that treelab can fetch. */
export const catalog: readonly Dataset[] = (entries as unknown as Entry[]).map(parseEntry);

export function getDataset(id: string): Dataset {
  const dataset = catalog.find((candidate) => candidate.id === id);
  if (dataset) return dataset;
  const ids = catalog.map((candidate) => candidate.id);
  throw new Error(`The catalog has no dataset "${id}".${formatSuggestion(id, ids)}`);
}
