// Finds files that repeat another file's sentences: copies, subsets and system output.
import { basename } from "node:path";
import memoize from "lodash/memoize";
import sumBy from "lodash/sumBy";
import { getExampleKey } from "../example-key";

export type ParsedFile<Item> = { source: string; items: Item[] };
type IndexedFile = ParsedFile<unknown> & { split: string; keys: Set<string>; wordCount: number };

/** A split with more files has one for each document, and documents can share boilerplate. */
const MAX_NON_DOCUMENT_FILES = 50;

const countWords = (keys: string[]): number => sumBy(keys, (key) => key.split(" ").length);
const getStem = ({ source }: IndexedFile): string => basename(source).split(".")[0];
const serializeItem = (item: unknown): string =>
  JSON.stringify(item, (key, value) => (/^(origin|comments)$/.test(key) ? undefined : value));

/** Whether `sharedKeys` cover more than `fraction` of the smaller file, and not by coincidence. */
function isOverlap([file, other]: IndexedFile[], sharedKeys: string[], fraction: number): boolean {
  const sharedWordCount = countWords(sharedKeys);
  const coverage = sharedWordCount / Math.min(file.wordCount, other.wordCount);
  if (sharedKeys.length >= (sharedWordCount < 20 ? 8 : 2)) return coverage > fraction;
  // Unrelated files can share one sentence, or a few short ones such as "Thanks".
  const isCopy = coverage === 1 && file.items.length === other.items.length;
  return isCopy && (file.items.length > 1 || getStem(file) === getStem(other));
}

/**
 * Returns a function that concatenates a split's files, without the examples that a file repeats
 * from a larger one that it overlaps. It throws if the two differ in split or annotation.
 */
export function createFileMerger<Item>(): (split: string, files: ParsedFile<Item>[]) => Item[] {
  const firstFilesByKey = new Map<string, IndexedFile>();

  return (split, parsedFiles) => {
    const getSerialized = memoize((file: IndexedFile) => new Set(file.items.map(serializeItem)));
    const fraction = parsedFiles.length > MAX_NON_DOCUMENT_FILES ? 0.9 : 0.5;
    const files = parsedFiles.map(({ source, items }) => {
      // A failed parse, `(())`, has the empty key.
      const keys = new Set(items.map(getExampleKey).filter(Boolean));
      return { source, items, split, keys, wordCount: countWords([...keys]) };
    });
    const repeatedItems = new Set<Item>();
    for (const file of [...files].sort((first, other) => other.wordCount - first.wordCount)) {
      const sharedKeysByFile = new Map<IndexedFile, string[]>();
      for (const key of file.keys) {
        const other = firstFilesByKey.get(key);
        // A split whose parse threw is parsed again on its next use.
        if (!other || other.source === file.source) firstFilesByKey.set(key, file);
        else if (!sharedKeysByFile.get(other)?.push(key)) sharedKeysByFile.set(other, [key]);
      }
      for (const [other, sharedKeys] of sharedKeysByFile) {
        if (!isOverlap([file, other], sharedKeys, fraction)) continue;
        const sharedItems = file.items.filter((item) => other.keys.has(getExampleKey(item)));
        const isRepeated = (item: Item): boolean => getSerialized(other).has(serializeItem(item));
        const cause = `${other.source} and ${file.source} contain the same sentences`;
        if (other.split !== split) {
          throw new Error(`${cause}, and are in two splits: ${other.split} and ${split}.`);
        }
        if (!sharedItems.every(isRepeated)) {
          throw new Error(`${cause}, with different annotation. Move one, or list the files.`);
        }
        for (const item of sharedItems) repeatedItems.add(item);
      }
    }
    return files.flatMap(({ items }) => items.filter((item) => !repeatedItems.has(item)));
  };
}
