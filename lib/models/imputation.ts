// Fills a column that a sentence lacks with the most frequent value in training, given each word's
// form and tags. Otherwise every feature of that column would be one that training never saw.
import type { Sentence, Word } from "../treebank/sentence";
import { MIN_KNOWN_FRACTION } from "./column-requirement";
import { getLowerCaseForm } from "./word-properties";

/** In the order of imputation: XPOS is part of the context of the other two. */
export const IMPUTABLE_COLUMNS = ["xpos", "lemma", "feats"] as const;
type ImputableColumn = (typeof IMPUTABLE_COLUMNS)[number];

/** Plain data, stored in the model file. */
export interface ImputationTable {
  readonly column: ImputableColumn;
  /** The most frequent value in each context, unless backoff returns the same value. */
  readonly modes: Map<string, string>;
  /** For XPOS, the training tag set: tags from another set are replaced too. */
  readonly tagSet?: Set<string>;
}

const SUFFIX_LENGTHS = [4, 3, 2, 1];

/** A word's contexts in backoff order: its tags with its form, with each suffix, and alone. */
function getContexts(word: Word, column: ImputableColumn): string[] {
  const form = getLowerCaseForm(word);
  const tags = column === "xpos" ? word.upos : `${word.upos}\t${word.xpos}`;
  const exact = `${tags}\t=${form}`;
  if (column === "lemma") return [exact];
  const suffixes = SUFFIX_LENGTHS.map((length) => `${tags}\t${length}${form.slice(-length)}`);
  return [exact, ...suffixes, tags];
}

function findMode(modes: ImputationTable["modes"], contexts: readonly string[]): string {
  for (const context of contexts) {
    const mode = modes.get(context);
    if (mode !== undefined) return mode;
  }
  return "_";
}

export function createImputationTable(
  sentences: readonly Sentence[],
  column: ImputableColumn,
): ImputationTable {
  const entries = new Map<string, { backoff: string[]; counts: Map<string, number> }>();
  const wordTypes = new Map<string, { word: Word; count: number }>();
  for (const { words } of sentences) {
    for (const word of words) {
      const key = `${word.form}\t${word.upos}\t${word.xpos}\t${word[column]}`;
      const wordType = wordTypes.get(key);
      if (wordType) wordType.count++;
      else wordTypes.set(key, { word, count: 1 });
    }
  }
  for (const { word, count } of wordTypes.values()) {
    getContexts(word, column).forEach((context, level, contexts) => {
      if (!entries.has(context)) {
        entries.set(context, { backoff: contexts.slice(level + 1), counts: new Map() });
      }
      const { counts } = entries.get(context)!;
      // Backoff serves unseen words, which type counts predict better than token counts.
      counts.set(word[column], (counts.get(word[column]) ?? 0) + (level === 0 ? count : 1));
    });
  }
  const modes = new Map<string, string>();
  const generalFirst = [...entries].sort(([, a], [, b]) => a.backoff.length - b.backoff.length);
  for (const [context, { backoff, counts }] of generalFirst) {
    const [mode] = [...counts].reduce((best, entry) => (entry[1] > best[1] ? entry : best));
    if (mode !== findMode(modes, backoff)) modes.set(context, mode);
  }
  if (column !== "xpos") return { column, modes };
  return { column, modes, tagSet: new Set([...wordTypes.values()].map(({ word }) => word.xpos)) };
}

function needsImputation(words: readonly Word[], { column, tagSet }: ImputationTable): boolean {
  if (column === "xpos" && words.every(({ upos }) => upos === "_")) return false;
  if (words.every((word) => word[column] === "_")) return true;
  if (!tagSet) return false;
  return words.filter(({ xpos }) => tagSet.has(xpos)).length < MIN_KNOWN_FRACTION * words.length;
}

/** Copies of the words with the table's column filled in, or `words` itself if they have it. */
export function imputeColumn(words: readonly Word[], table: ImputationTable): readonly Word[] {
  if (!needsImputation(words, table)) return words;
  const { column, modes } = table;
  return words.map((word) => ({ ...word, [column]: findMode(modes, getContexts(word, column)) }));
}
