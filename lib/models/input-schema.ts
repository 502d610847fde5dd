// Records which columns a supervised model was trained on, and adapts its input to them.
import type { Sentence, Word } from "../treebank/sentence";
import { replaceArc } from "../treebank/tree-annotations";
import {
  checkRequirement,
  type ColumnRequirement,
  createRequirements,
  isUniversalTagSet,
  lacksColumns,
} from "./column-requirement";
import {
  createImputationTable,
  IMPUTABLE_COLUMNS,
  type ImputationTable,
  imputeColumn,
} from "./imputation";

const INPUT_COLUMNS = ["lemma", "upos", "xpos", "feats", "deprel"] as const;
type InputColumn = (typeof INPUT_COLUMNS)[number];

/** Plain data, stored in the model file. */
export interface InputSchema {
  readonly requirements: readonly ColumnRequirement[];
  /** The columns that the features read but training lacked. They are blanked in any input. */
  readonly ignoredColumns: readonly InputColumn[];
  readonly imputationTables: readonly ImputationTable[];
}

/** The number of training sentences on which the features run, to find the columns they read. */
export const PROBE_SENTENCE_COUNT = 20;
/** A column is optional if at least this fraction of the training sentences lacks it. */
const MIN_LACKING_FRACTION = 0.1;

/** Whether any word has a value in `column`. */
export function hasColumn(sentences: readonly Sentence[], column: InputColumn): boolean {
  return sentences.some(({ words }) => words.some((word) => word[column] !== "_"));
}

/** Copies of the words without heads, labels, DEPS or other annotation of their tree. */
export function removeTree(words: readonly Word[]): Word[] {
  return words.map((word) => replaceArc(word, null, "_"));
}

/** Runs a model's features on `words`, which replace those of training sentence `index`. */
export type FeatureProbe = (words: readonly Word[], index: number) => void;

/** Custom feature functions declare no columns, so a proxy records which ones they access. */
function findReadColumns(
  samples: readonly (readonly Word[])[],
  probe: FeatureProbe,
): InputColumn[] {
  const accessed = new Set<string | symbol>();
  const trackAccess = (word: Word): Word =>
    new Proxy(word, { get: (_, key) => (accessed.add(key), Reflect.get(word, key)) });
  samples.forEach((words, index) => probe(words.map(trackAccess), index));
  return INPUT_COLUMNS.filter((column) => accessed.has(column));
}

/** `getInput` returns the words as the features see them, such as without their tree. */
export function createInputSchema(
  sentences: readonly Sentence[],
  getInput: (words: readonly Word[]) => readonly Word[],
  probe: FeatureProbe,
): InputSchema {
  const samples = sentences.slice(0, PROBE_SENTENCE_COUNT).map(({ words }) => getInput(words));
  const readColumns = findReadColumns(samples, probe);
  const isPresent = (column: InputColumn): boolean => hasColumn(sentences, column);
  // A column that `getInput` removes is the model's output, and is no requirement.
  const [visible] = getInput([{ ...samples[0][0], ...fillColumns(INPUT_COLUMNS, "?") }]);
  const inputColumns = readColumns.filter((column) => visible[column] !== "_");
  const isUsed = (column: InputColumn): boolean =>
    inputColumns.includes(column) && isPresent(column);

  function requireColumns(columns: ColumnRequirement["columns"]): ColumnRequirement[] {
    const lackingCount = sentences.filter((sentence) => lacksColumns(sentence, columns)).length;
    if (lackingCount >= MIN_LACKING_FRACTION * sentences.length) return [];
    const values = new Set<string>();
    for (const { words } of sentences) {
      for (const word of words) for (const column of columns) values.add(word[column]);
    }
    return createRequirements(columns, values);
  }

  const [usesUpos, usesXpos] = [isUsed("upos"), isUsed("xpos")];
  // XPOS can be imputed from UPOS, so either satisfies a model that reads only XPOS.
  const xposSources = isPresent("upos") ? (["xpos", "upos"] as const) : (["xpos"] as const);
  const tagRequirements = [
    ...(usesUpos ? requireColumns(["upos"]) : []),
    ...(usesUpos || usesXpos ? requireColumns(xposSources) : []),
  ].slice(0, 1);
  const imputedColumns = IMPUTABLE_COLUMNS.filter(
    (column) => isUsed(column) && (column !== "xpos" || isPresent("upos")),
  );
  return {
    requirements: [...tagRequirements, ...(isUsed("deprel") ? requireColumns(["deprel"]) : [])],
    ignoredColumns: inputColumns.filter((column) => !isPresent(column)),
    imputationTables: imputedColumns.map((column) => createImputationTable(sentences, column)),
  };
}

/**
 * The schema of a model file that stores none, from the training values that the file does store:
 * those of the `coarse` and `tag` word properties, and of DEPREL.
 */
export function inferInputSchema(
  values: Partial<Record<"coarse" | "tag" | "deprel", readonly string[]>>,
): InputSchema {
  const { coarse = [], tag = [], deprel = [] } = values;
  const tagRequirements = [
    ...(isUniversalTagSet(coarse) ? createRequirements(["upos"], coarse) : []),
    ...(tag.length > 0 || coarse.some((value) => value.length > 2)
      ? createRequirements(["xpos", "upos"], [...tag, ...coarse])
      : []),
  ].slice(0, 1);
  return {
    requirements: [...tagRequirements, ...createRequirements(["deprel"], deprel)],
    ignoredColumns: [],
    imputationTables: [],
  };
}

/** Throws unless the sentences have the required columns, citing the first as "`kind` 3". */
export function checkInputColumns(
  sentences: readonly Sentence[],
  kind: string,
  { requirements }: InputSchema,
): void {
  for (const requirement of requirements) checkRequirement(sentences, kind, requirement);
}

function fillColumns(columns: readonly InputColumn[], value: string): Partial<Word> {
  return Object.fromEntries(columns.map((column) => [column, value]));
}

export function blankIgnoredColumns(
  words: readonly Word[],
  { ignoredColumns }: InputSchema,
): readonly Word[] {
  const present = ignoredColumns.filter((column) => words.some((word) => word[column] !== "_"));
  if (present.length === 0) return words;
  const blanks = fillColumns(present, "_");
  return words.map((word) => ({ ...word, ...blanks }));
}

/** The words with the columns that training had, and no others. */
export function adaptColumns(words: readonly Word[], schema: InputSchema): readonly Word[] {
  return schema.imputationTables.reduce(imputeColumn, blankIgnoredColumns(words, schema));
}
