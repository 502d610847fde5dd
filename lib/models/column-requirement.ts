// Checks that sentences have the annotation that a model was trained on.
import { quote } from "../validation/quote";
import { formatCitation } from "../treebank/errors";
import type { Sentence, Word } from "../treebank/sentence";

/** An annotation that a model cannot predict without. Plain data, stored in the model file. */
export interface ColumnRequirement {
  /** A value in any one of these columns satisfies the requirement. */
  readonly columns: readonly ("upos" | "xpos" | "deprel")[];
  /** The values that those columns had in training. */
  readonly values: readonly string[];
}

/** The part-of-speech tags of Universal Dependencies, versions 1 and 2. */
const UNIVERSAL_TAGS: ReadonlySet<string> = new Set(
  "ADJ ADP ADV AUX CCONJ CONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split(" "),
);

/** A sentence lacks a column if a smaller fraction of its words has a value there. */
const MIN_ANNOTATED_FRACTION = 0.2;
/** Values come from another tag set if a smaller fraction of them occurred in training. */
export const MIN_KNOWN_FRACTION = 0.25;
/** Unseen tags are common in a larger tag set, so more of them are needed to reject the input. */
const MAX_SMALL_TAG_SET_SIZE = 100;
const MIN_UNKNOWN_VALUES = { small: 2, large: 8 };

export function isUniversalTagSet(values: readonly string[]): boolean {
  return values.every((value) => value === "_" || UNIVERSAL_TAGS.has(value));
}

/** A requirement for `values`, or none if they show that training had no such annotation. */
export function createRequirements(
  columns: ColumnRequirement["columns"],
  values: Iterable<string>,
): ColumnRequirement[] {
  const distinct = [...new Set(values)].filter((value) => value !== "_");
  return distinct.length > 0 ? [{ columns, values: distinct }] : [];
}

export function lacksColumns({ words }: Sentence, columns: ColumnRequirement["columns"]): boolean {
  let annotatedCount = 0;
  for (const word of words) if (columns.some((column) => word[column] !== "_")) annotatedCount++;
  return annotatedCount < MIN_ANNOTATED_FRACTION * words.length;
}

function formatColumnNames(columns: ColumnRequirement["columns"]): string {
  return columns.map((column) => column.toUpperCase()).join(" or ");
}

function describeRemedy(columns: ColumnRequirement["columns"]): string {
  return columns.includes("deprel")
    ? "Parse the sentences first, with a parser trained on the same labels"
    : "Tag the sentences first, with tagger.tag(sentences) from trainTagger on the same treebank";
}

/** Throws for the first sentence that lacks all of `columns`, citing it as "`kind` 3". */
export function checkColumnsPresent(
  sentences: readonly Sentence[],
  kind: string,
  columns: ColumnRequirement["columns"],
): void {
  const isLacking = sentences.map((sentence) => lacksColumns(sentence, columns));
  // Among annotated sentences, a one-word sentence without a value is one missing value.
  const minLength = isLacking.includes(false) ? 2 : 1;
  const index = sentences.findIndex(({ words }, i) => isLacking[i] && words.length >= minLength);
  if (index < 0) return;
  const { words } = sentences[index];
  const isEmpty = words.every((word) => columns.every((column) => word[column] === "_"));
  throw new RangeError(
    `In ${formatCitation(kind, index, sentences[index])}, ${formatColumnNames(columns)} is missing: ` +
      `the model reads the ${columns.join(" or ")} column, and the sentence has ` +
      `${isEmpty ? "none" : "almost none"}. ${describeRemedy(columns)}, ` +
      "or train a model on the columns that the input has.",
  );
}

const knownValueSets = new WeakMap<ColumnRequirement, ReadonlySet<string>>();

function getKnownValues(requirement: ColumnRequirement): ReadonlySet<string> {
  if (!knownValueSets.has(requirement)) {
    const { values } = requirement;
    knownValueSets.set(requirement, isUniversalTagSet(values) ? UNIVERSAL_TAGS : new Set(values));
  }
  return knownValueSets.get(requirement)!;
}

/**
 * Throws if the sentences lack the required columns, or fill them from another tag set. The
 * universal tags are a closed set, so each sentence is tested against them. Any other tag set is
 * tested on the whole input, since one short sentence may have only rare tags. `selectWords`
 * returns the words that the model reads.
 */
export function checkRequirement(
  sentences: readonly Sentence[],
  kind: string,
  requirement: ColumnRequirement,
  selectWords: (sentence: Sentence) => readonly Word[] = ({ words }) => words,
): void {
  const { columns, values } = requirement;
  checkColumnsPresent(sentences, kind, columns);
  const known = getKnownValues(requirement);
  const minUnknownCount =
    MIN_UNKNOWN_VALUES[known.size > MAX_SMALL_TAG_SET_SIZE ? "large" : "small"];

  function checkRange(start: number, end: number): void {
    const unknown = new Set<string>();
    let [knownCount, unknownCount, firstIndex] = [0, 0, end];
    for (let index = start; index < end; index++) {
      for (const word of selectWords(sentences[index])) {
        if (columns.some((column) => known.has(word[column]))) knownCount++;
        else {
          const filledColumn = columns.find((column) => word[column] !== "_");
          if (!filledColumn) continue;
          unknown.add(word[filledColumn]);
          unknownCount++;
          firstIndex = Math.min(firstIndex, index);
        }
      }
    }
    const isForeign =
      unknown.size >= minUnknownCount &&
      knownCount < MIN_KNOWN_FRACTION * (knownCount + unknownCount);
    if (!isForeign) return;
    const formatExamples = (list: readonly string[]): string =>
      list.slice(0, 5).map(quote).join(", ");
    throw new RangeError(
      `In ${formatCitation(kind, firstIndex, sentences[firstIndex])}, ${formatColumnNames(columns)} ` +
        `is from another tag set: the input has ${formatExamples([...unknown])}, but in training ` +
        `the ${columns.join(" or ")} column had values such as ${formatExamples(values)}. ` +
        `${describeRemedy(columns)}, or train a model on the input's tag set.`,
    );
  }

  if (known === UNIVERSAL_TAGS) sentences.forEach((_, index) => checkRange(index, index + 1));
  else checkRange(0, sentences.length);
}
