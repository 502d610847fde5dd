// Assigns files to splits by their names.
import { dirname, relative, sep } from "node:path";
import { type Split, SPLITS } from "../splits";

export type SplitPaths = Partial<Record<Split, string[]>>;

export const SPLITS_HINT = 'Move the file, or list the splits: "train=…,dev=…,test=…".';

const SPLIT_PATTERNS: Record<Split, RegExp> = {
  train: /^(train|training|trn)(set|data)?$/,
  dev: /^(dev|devel|develop|development|val|valid|validate|validation|vld|testa)(set|data)?$/,
  test: /^(test|testing|tst|testb)(set|data)?$/,
};
/** Held-out data that is dev in some corpora and test in others. */
const AMBIGUOUS_SPLIT = /^(eval|evaluation|heldout|holdout|devtest|[de]test)(set|data)?$/;
const PREDICTION_TOKEN = /^(preds?|predict(ed|ions?)?|outputs?)$/;

/** Returns the lowercase runs of letters in `name`, also split at camelCase boundaries. */
function tokenizeName(name: string): string[] {
  const spaced = name.replace(/(?<=\p{Ll})(?=\p{Lu}\p{Ll})/gu, " ");
  return spaced.toLowerCase().match(/[a-z]+/g) ?? [];
}

/** Returns each split that `name` mentions, in order. */
export function findSplitMentions(name: string): Split[] {
  return tokenizeName(name).flatMap((token) =>
    SPLITS.filter((split) => SPLIT_PATTERNS[split].test(token)),
  );
}

/** Returns the words of `name` other than splits and extensions: "x ud" for `x-ud-dev.txt`. */
export function getTemplate(name: string): string {
  const tokens = tokenizeName(name.replace(/\.\w+(\.gz)?$/i, ""));
  return tokens.filter((token) => findSplitMentions(token).length === 0).join(" ");
}

/** Returns `paths` relative to their common directory, so `~/test/a.conllu` is not a test file. */
function removeCommonDirectory(paths: string[]): string[] {
  let directory = dirname(paths[0]);
  while (paths.some((path) => relative(directory, path).startsWith(`..${sep}`))) {
    directory = dirname(directory);
  }
  return paths.map((path) => relative(directory, path));
}

/** Groups `paths` by the split in their names. If no name has one, all are returned as train. */
export function groupPathsBySplit(paths: string[]): SplitPaths {
  if (paths.length === 1) return { train: paths };
  const names = removeCommonDirectory(paths);
  let mentions = names.map(findSplitMentions);
  // A mention that all names share belongs to the corpus name, as in `test_corpus-dev.conllu`.
  while (mentions.every((list) => list.length > 1 && list[0] === mentions[0][0])) {
    mentions = mentions.map((list) => list.slice(1));
  }

  if (mentions.every((list) => list.length === 0)) {
    const isHeldOut = (name: string): boolean =>
      tokenizeName(name).some((token) => AMBIGUOUS_SPLIT.test(token));
    const heldOutIndex = names.findIndex(isHeldOut);
    if (heldOutIndex < 0 || names.every(isHeldOut)) return { train: paths };
    throw new Error(`${paths[heldOutIndex]} could be dev or test. ${SPLITS_HINT}`);
  }
  const groups: SplitPaths = {};
  paths.forEach((path, index) => {
    const [split, otherSplit] = new Set(mentions[index]);
    if (split === undefined || otherSplit !== undefined) {
      const reason = split
        ? `mentions both ${split} and ${otherSplit}`
        : `does not mention train, dev or test, unlike ${paths[mentions.findIndex((list) => list.length)]}`;
      throw new Error(`The name of ${path} ${reason}. ${SPLITS_HINT}`);
    }
    (groups[split] ??= []).push(path);
  });
  return groups;
}

/** Throws if one of `paths`, which a directory or glob matched, looks like a system's output. */
export function assertNoSystemOutput(paths: string[]): void {
  const isPrediction = removeCommonDirectory(paths).map((name) =>
    tokenizeName(name).some((token) => PREDICTION_TOKEN.test(token)),
  );
  const outputIndex = isPrediction.indexOf(true);
  if (outputIndex < 0 || !isPrediction.includes(false)) return;
  const cause = "looks like a system's output, and would be read as gold data";
  throw new Error(`${paths[outputIndex]} ${cause}. ${SPLITS_HINT}`);
}
