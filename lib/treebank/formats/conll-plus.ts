// CoNLL-U Plus: CoNLL-U whose columns are declared by a `# global.columns` comment.
import { quote } from "../../validation/quote";
import { areArraysEqual } from "../arrays";
import { type Dialect, DIALECTS } from "./conll-dialects";
import { type Sentence, createWord } from "../sentence";

const HEADER = /^#\s*global\.columns\s*=/;

const STANDARD_COLUMNS = DIALECTS.conllu.columns;

type StandardField = "form" | "lemma" | "upos" | "xpos" | "feats" | "deprel" | "deps" | "misc";

/** Returns the standard spelling of a standard column, such as `UPOS` for `upostag`, or else `name`. */
function normalizeColumnName(name: string): string {
  const standardName = name.toUpperCase().replace(/^([UX]POS)TAG$/, "$1");
  return STANDARD_COLUMNS.includes(standardName) ? standardName : name;
}

/** Returns the columns that `comment` declares, or undefined if it is not a header. */
export function parseHeader(comment: string): string[] | undefined {
  if (!HEADER.test(comment)) return undefined;
  return (comment.replace(HEADER, "").match(/\S+/g) ?? []).map(normalizeColumnName);
}

/** Returns the reason why `columns` is not a usable header, if there is one. */
export function findHeaderError(columns: readonly string[]): string | undefined {
  if (!columns.includes("FORM")) return "global.columns has no FORM column";
  const seen = new Set<string>();
  const invalid = columns.find((name) => !/^\S+$/.test(name) || seen.size === seen.add(name).size);
  if (invalid === undefined) return undefined;
  return `global.columns needs distinct names without whitespace, but has ${quote(invalid)}`;
}

/** Returns the dialect that reads and writes `columns`. */
export function createPlusDialect(columns: string[]): Dialect {
  if (areArraysEqual(columns, STANDARD_COLUMNS)) return DIALECTS.conllu;
  const headColumn = columns.indexOf("HEAD");
  const fieldNames = columns.map((name) =>
    STANDARD_COLUMNS.includes(name)
      ? (name.toLowerCase() as StandardField | "id" | "head")
      : undefined,
  );
  const extraColumns = [...columns.keys()].filter((column) => !fieldNames[column]);
  return {
    name: "global.columns",
    columns,
    idColumn: columns.indexOf("ID"),
    isUniversal: true,
    widths: String(columns.length),
    isValidWidth: (width) => width === columns.length,
    read({ fields }, reader) {
      const head = headColumn < 0 ? null : reader.readHead(headColumn);
      const word = createWord({ form: "_", head });
      fieldNames.forEach((name, column) => {
        if (name && name !== "id" && name !== "head") word[name] = fields[column];
      });
      if (extraColumns.length > 0) {
        word.extra = Object.fromEntries(extraColumns.map((i) => [columns[i], fields[i]]));
      }
      return word;
    },
    write: (word) =>
      fieldNames.flatMap((name, column) => {
        if (name === "id") return [];
        if (name) return word[name];
        const { extra = {} } = word;
        return Object.hasOwn(extra, columns[column]) ? extra[columns[column]] : "_";
      }),
  };
}

/**
 * Returns the columns with which to write `sentences` as one file: those that they were read with,
 * then any other that has a value, such as a parser's HEAD.
 */
function collectColumns(sentences: readonly Sentence[]): string[] {
  const headers = new Set(sentences.map(({ columns = STANDARD_COLUMNS }) => columns));
  const names = new Set([...headers].flat());
  const undeclared = STANDARD_COLUMNS.filter((name) => name !== "ID" && !names.has(name));
  for (const name of undeclared) {
    const field = name.toLowerCase() as StandardField | "head";
    if (sentences.some(({ words }) => words.some((word) => (word[field] ?? "_") !== "_")))
      names.add(name);
  }
  for (const { words, ranges, emptyNodes } of sentences) {
    if (ranges?.length || emptyNodes?.length) names.add("ID");
    for (const { extra } of words)
      if (extra) for (const name of Object.keys(extra)) names.add(name);
  }
  return [...names];
}

/** Returns the CoNLL-U dialect for `sentences`, and their comments with any header that it needs. */
export function createPlusLayout(sentences: readonly Sentence[]): [Dialect, comments: string[][]] {
  const columns = collectColumns(sentences);
  const reason = findHeaderError(columns);
  if (reason) throw new Error(`Cannot write CoNLL-U Plus: ${reason}.`);
  const isCurrentHeader = (comment: string): boolean =>
    areArraysEqual(parseHeader(comment) ?? [], columns);
  const hasHeader = sentences[0]?.comments?.some(isCurrentHeader);
  const comments = sentences.map(({ comments = [] }) =>
    comments.filter((comment) => !HEADER.test(comment) || (hasHeader && isCurrentHeader(comment))),
  );
  if (!hasHeader && !areArraysEqual(columns, STANDARD_COLUMNS)) {
    comments[0].unshift(`# global.columns = ${columns.join(" ")}`);
  }
  return [createPlusDialect(columns), comments];
}
