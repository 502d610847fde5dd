// Finds and reads the files that a custom source names.
import { statSync } from "node:fs";
import pick from "lodash/pick";
import { checkOptions } from "../../lib/validation/options";
import { CONLL_FORMATS, type ConllFormat } from "../../lib/treebank/formats/conll-dialects";
import { catalogTreebanks } from "../catalog/treebank-files";
import { type FileSearch, findFiles, getExtension } from "./find-files";
import { computeSha256 } from "../../lib/platform/hash";
import { LABELLED_SCHEMA, parseSource } from "./source";
import type { LabelledColumns, SourceOptions, TreebankSource } from "./source";
import { groupPathsBySplit, type SplitPaths } from "./split-names";
import { type Split, SPLITS } from "../splits";
import type { TreebankFiles } from "../text-file";
import { MAX_FILE_BYTES, readUserFile } from "./read-file";

/** Stored in provenance files. */
export type CustomDataKind = `own ${"dependencies" | "brackets" | "labelled" | "vectors"}`;

interface DataKindSettings extends Omit<FileSearch, "splitsByName"> {
  /** The keys that a source may have besides `path`. */
  options: readonly (keyof SourceOptions)[];
}

const LABELLED_OPTIONS = Object.keys(LABELLED_SCHEMA) as (keyof LabelledColumns)[];
const TREEBANK = {
  noun: "treebank",
  names: [...catalogTreebanks.keys()],
  options: [...SPLITS, "format", "encoding"],
} as const;

const SETTINGS_BY_KIND: Record<CustomDataKind, DataKindSettings> = {
  "own dependencies": {
    ...TREEBANK,
    extensions: /^\.(conll\w*|cupt|corenlp|dp|malt|tab)$/,
    signature: /^(# global\.columns|1(\t[^\t\n]+){6}|\S+\t[^\s\d]+\t0\b)/m,
  },
  "own brackets": {
    ...TREEBANK,
    extensions: /^\.(mrg|ptb|penn|parse|psd|trees?|brackets|fid|nw|mz|bn|bc|wb|df)$/,
    signature: /^ *\([^\s()]*\s*\(/m,
  },
  "own labelled": {
    noun: "labelled set",
    extensions: /^\.([ct]sv|jsonl|ndjson)$/,
    signature: /^\s*([^\n.<>={]*(\t|[,;|](\S| label))|sep=|\{.*(\}\s+\{|label"))/i,
    names: ["sst", "snli", "sample-pairs"],
    options: [...SPLITS, ...LABELLED_OPTIONS],
  },
  "own vectors": {
    noun: "set of vectors",
    extensions: /^\.(txt|vec)$/,
    names: ["glove"],
    options: ["encoding"],
  },
};

const MAX_TREEBANK_BYTES = 2 * MAX_FILE_BYTES;

/** Returns the format that the extension of `path` names. `.dp` and `.tab` are Malt-TAB. */
export function inferFormat(path: string): ConllFormat | undefined {
  const name = getExtension(path).replace(/^\.(dp|tab)$/, ".malt");
  return CONLL_FORMATS.find((format) => name === `.${format}`);
}

async function findSplitPaths(source: SourceOptions, kind: CustomDataKind): Promise<SplitPaths> {
  const { options, ...search } = SETTINGS_BY_KIND[kind];
  checkOptions(`A ${search.noun}`, source, ["path", ...options]);
  const namedSplits = SPLITS.filter((split) => source[split] !== undefined);
  if ((source.path === undefined) === (namedSplits.length === 0)) {
    throw new Error(`A ${search.noun} needs either path, or paths for train, dev and test.`);
  }
  if (source.path !== undefined) {
    const splitsByName = options.includes("train");
    const paths = await findFiles(source.path, { ...search, splitsByName });
    return splitsByName ? groupPathsBySplit(paths) : { train: paths };
  }
  const splitPaths: SplitPaths = {};
  for (const split of namedSplits) {
    splitPaths[split] = await findFiles(source[split]!, { ...search, splitsByName: false });
  }
  return splitPaths;
}

function assertTotalSize(totalBytes: number, path: string): void {
  if (totalBytes <= MAX_TREEBANK_BYTES) return;
  const limit = `${MAX_TREEBANK_BYTES / 1e6} MB`;
  throw new RangeError(`With ${path}, the treebank exceeds its limit of ${limit}.`);
}

/**
 * Reads the files of `source`. Files with identical content are read once within a split, and
 * rejected across splits. The hash covers each file's split, format and content, but not its path.
 */
export async function readCustomFiles(
  source: TreebankSource,
  kind: CustomDataKind,
): Promise<TreebankFiles & { hash: string; columns: LabelledColumns }> {
  const sourceOptions = parseSource(source);
  const { format, encoding } = sourceOptions;
  const splits: TreebankFiles["splits"] = {};
  const hashes = [];
  const splitPaths = await findSplitPaths(sourceOptions, kind);
  // Sizes on disk reject most oversized treebanks before any read. Gzip files are counted again.
  let [diskBytes, contentBytes] = [0, 0];
  for (const path of Object.values(splitPaths).flat())
    assertTotalSize((diskBytes += statSync(path).size), path);
  const filesByHash = new Map<string, { path: string; split: string }>();
  for (const [split, paths] of Object.entries(splitPaths)) {
    for (const path of paths) {
      const bytes = await readUserFile(path);
      assertTotalSize((contentBytes += bytes.length), path);
      const contentHash = computeSha256(bytes);
      const original = filesByHash.get(contentHash);
      if (original?.split === split) continue;
      if (original && bytes.length > 0) {
        const copy = original.path === path ? "" : `, where ${path} has the same content`;
        const splitNames = `${original.split} and ${split}`;
        throw new Error(`${original.path} is in two splits: ${splitNames}${copy}.`);
      }
      filesByHash.set(contentHash, { path, split });
      (splits[split as Split] ??= []).push({ source: path, bytes, encoding });
      hashes.push([split, format ?? getExtension(path), encoding, contentHash]);
    }
  }
  const hash = computeSha256(JSON.stringify(hashes));
  return { splits, format, columns: pick(sourceOptions, LABELLED_OPTIONS), hash };
}
