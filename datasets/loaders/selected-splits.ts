// Loads a prefix of selected splits, and downloads only the catalog files that contain it.
import { LRUCache } from "lru-cache";
import type { Sentence, Tree } from "../../lib/treebank";
import { assertInteger } from "../../lib/validation/numbers";
import { checkOptions } from "../../lib/validation/options";
import type { CatalogFile, Dataset } from "../catalog/catalog";
import { catalogTreebanks } from "../catalog/treebank-files";
import { fetchFiles } from "../catalog/download";
import {
  BRACKET_READER,
  DEPENDENCY_READER,
  loadWithReader,
  type TreebankReader,
} from "./treebanks";
import { recordCatalog } from "../recording";
import { formatSource, type TreebankSource } from "../custom/source";
import { deepCopy, type Split, SPLITS } from "../splits";

/** The size of an entry is the byte count of its file. */
const parsedFileCache = new LRUCache<CatalogFile, unknown[]>({
  maxSize: 24 * 2 ** 20,
  sizeCalculation: (_, file) => file.bytes,
});

/** With training and test files, `completeSplits` derives no split from another. */
function hasSeparateSplitFiles({ files }: Dataset): boolean {
  return ["train", "test"].every((split) => files.some((file) => file.split === split));
}

async function readSplit<Item>(
  { id, files }: Dataset,
  split: Split,
  maxItems: number,
  { parse }: TreebankReader<Item>,
): Promise<Item[]> {
  const splitFiles = files.filter((file) => file.split === split);
  const batches = maxItems === Infinity ? [splitFiles] : splitFiles.map((file) => [file]);
  let items: Item[] = [];
  for (const batch of batches) {
    if (items.length >= maxItems) break;
    const parsed = new Map(batch.map((file) => [file, parsedFileCache.get(file)]));
    const uncachedFiles = batch.filter((file) => !parsed.get(file));
    for (const [i, bytes] of (await fetchFiles(id, uncachedFiles)).entries()) {
      const file = uncachedFiles[i];
      parsed.set(file, parse({ bytes, source: `${id}/${file.name}` }));
      parsedFileCache.set(file, parsed.get(file));
    }
    items = items.concat(...(parsed.values() as Iterable<Item[]>));
  }
  return deepCopy(items.slice(0, maxItems));
}

async function loadSelectedSplits<Item, Name extends Split>(
  source: TreebankSource,
  limits: Record<Name, number>,
  reader: TreebankReader<Item>,
): Promise<Record<Name, Item[]>> {
  checkOptions("The selection of splits", limits, SPLITS as readonly Split[] as Name[]);
  assertInteger(limits, { min: 0, max: Infinity });
  const known = catalogTreebanks.get(formatSource(source));
  let readItems: (split: Name) => Promise<Item[]> | Item[];
  if (known?.kind === reader.kind && hasSeparateSplitFiles(known.dataset)) {
    recordCatalog(known.dataset.id);
    readItems = (split) => readSplit(known.dataset, split, limits[split], reader);
  } else {
    const treebank = await loadWithReader(source, reader);
    readItems = (split) => treebank[split].slice(0, limits[split]);
  }
  const splits = {} as Record<Name, Item[]>;
  for (const split of Object.keys(limits) as Name[]) splits[split] = await readItems(split);
  return splits;
}

/** Like `loadTreebank`, but returns only the first `limits[split]` sentences of each named split. */
export function loadSplits<Name extends Split>(
  source: TreebankSource,
  limits: Record<Name, number>,
): Promise<Record<Name, Sentence[]>> {
  return loadSelectedSplits(source, limits, DEPENDENCY_READER);
}

/** Like `loadBracketTreebank`, but returns only the first `limits[split]` trees of each named split. */
export function loadBracketSplits<Name extends Split>(
  source: TreebankSource,
  limits: Record<Name, number>,
): Promise<Record<Name, Tree[]>> {
  return loadSelectedSplits(source, limits, BRACKET_READER);
}
