// Selects the text and label columns of a table, and checks that each row aligns with its header.
import countBy from "lodash/countBy";
import findLastIndex from "lodash/findLastIndex";
import memoize from "lodash/memoize";
import { quote } from "../../lib/validation/quote";
import { FormatError } from "../../lib/treebank";
import type { LabelledColumns } from "./source";
import { splitWords } from "../split-words";
import { parseTable, type Row, type Table } from "./table-file";
import type { TextFile } from "../text-file";

export interface LabelledSentence {
  words: string[];
  /** The other sentence of a pair: for SNLI, the hypothesis. */
  second?: string[];
  label: string;
}

export interface LabelledFile {
  source: string;
  items: LabelledSentence[];
  /** The line of each item. */
  lines: number[];
  /** The lowercase names of the text and label columns. */
  columnNames: string[];
}

interface ColumnIndices {
  text: number;
  second?: number;
  label: number;
}

const DEFAULT_COLUMNS = {
  text: ["text", "sentence", "sentence1", "premise"],
  second: ["sentence2", "hypothesis"],
  label: ["label", "class", "sentiment", "gold_label", "is_duplicate"],
};
/** Where both columns exist, these take precedence over `DEFAULT_COLUMNS`. */
const COLUMN_PAIRS = [
  ["sentence1", "sentence2"],
  ["premise", "hypothesis"],
  ["question", "sentence"],
  ["question1", "question2"],
  ["text1", "text2"],
  ["text_a", "text_b"],
  ["text", "text_pair"],
];
/** Names of columns that are likely to contain one sentence of a pair. */
const SENTENCE_COLUMN =
  /^((text|sentence|question)[ _-]?(\d|[ab]|pair)?|premise|hypothesis|query|context|passage|answer|claim|evidence)$/;

const normalizeName = (name: string): string => name.normalize().trim().toLowerCase();

function findColumns(header: Row, options: LabelledColumns, source: string): ColumnIndices {
  const names = header.fields.map(normalizeName);
  const createError = (reason: string): Error => new FormatError(reason, header.line, source);
  const findColumn = (role: keyof ColumnIndices, defaultName?: string): number => {
    const requested = options[role] ?? defaultName;
    const candidates = requested === undefined ? DEFAULT_COLUMNS[role] : [normalizeName(requested)];
    const name = candidates.find((candidate) => names.includes(candidate));
    if (name === undefined) {
      throw createError(
        `no column is named ${candidates.map(quote).join(" or ")}, among ${header.fields.slice(0, 30).map(quote).join(", ")}. ` +
          `The first row must be the header. Name another column as in "data.csv,${role}=NAME", or another delimiter with delimiter=.`,
      );
    }
    if (names.indexOf(name) === names.lastIndexOf(name)) return names.indexOf(name);
    throw createError(`two columns are named ${quote(name)}.`);
  };

  const usesDefaults = options.text === undefined && options.second === undefined;
  const labelName = normalizeName(options.label ?? "");
  const isAvailable = (name: string): boolean => names.includes(name) && name !== labelName;
  const pair = usesDefaults ? COLUMN_PAIRS.find((both) => both.every(isAvailable)) : undefined;
  const text = findColumn("text", pair?.[0]);
  const secondName =
    options.second ??
    pair?.[1] ??
    DEFAULT_COLUMNS.second.find((name) => isAvailable(name) && name !== names[text]);
  const second = secondName === undefined ? undefined : findColumn("second", secondName);
  const label = findColumn("label");

  if (new Set([text, second, label]).size < 3) {
    throw createError("text, second and label must be different columns.");
  }
  const unusedIndex = names.findIndex(
    (name, index) => SENTENCE_COLUMN.test(name) && index !== text && index !== label,
  );
  if (usesDefaults && second === undefined && unusedIndex >= 0) {
    const [used, unused] = [header.fields[text], header.fields[unusedIndex]];
    throw createError(
      `the column ${quote(unused)} would be ignored. Set text=${used},second=${unused} to read pairs, or text=${used} to ignore it.`,
    );
  }
  return { text, second, label };
}

/** Throws at a repeated header, and at a row whose fields a delimiter in its text has shifted. */
function assertAlignedRows(table: Table, columns: ColumnIndices, source: string): void {
  const { header, rows, delimiter } = table;
  const names = new Set(header.fields.map(normalizeName));
  const namedCount = findLastIndex(header.fields, Boolean) + 1;
  const endsWithRequiredColumn = Object.values(columns).includes(namedCount - 1);
  const isRagged = rows.some(({ fields }) => fields.length !== rows[0].fields.length);
  const getLines = memoize(() => table.text.split("\n"));
  const labelCounts = countBy(rows, ({ fields }) => fields[columns.label]);
  // A delimiter in prose has a space after it, so a label without one is not part of the text.
  const isUnspaced = ({ fields, line }: Row): boolean =>
    !getLines()[line - 1].includes(`${delimiter} ${fields[columns.label]}${delimiter}`);
  const unspacedRows = endsWithRequiredColumn ? [] : rows.filter(isUnspaced);
  const unspacedLabels = new Set(unspacedRows.map(({ fields }) => fields[columns.label]));

  for (const { fields, line } of rows) {
    const label = fields[columns.label];
    const isName = (field = ""): boolean => field !== "" && names.has(normalizeName(field));
    if (isName(label) && isName(fields[columns.text]?.replace(/^"(.*)"$/, "$1"))) {
      throw new FormatError("the header is repeated. Delete this row.", line, source);
    }
    // An empty surplus field is a trailing delimiter, or an empty last column that was shifted.
    const hasTrailingDelimiter = (): boolean =>
      endsWithRequiredColumn ||
      (!isRagged && rows.length > 1 && !getLines()[line - 1].includes(`${delimiter} ${label}`));
    const hasSurplus =
      fields.slice(namedCount).some(Boolean) ||
      (fields.length > header.fields.length && !hasTrailingDelimiter());
    // Where rows omit their last fields, the field count does not reveal a shift.
    const hasShiftedLabel =
      isRagged &&
      (!endsWithRequiredColumn || fields.length < namedCount) &&
      labelCounts[label] === 1 &&
      fields.some((field) => field !== "" && field !== label && Object.hasOwn(labelCounts, field));
    const hasTextAsLabel =
      !unspacedLabels.has(label) &&
      fields.slice(columns.label + 1).some((field) => field && unspacedLabels.has(field));
    if (!hasSurplus && !hasShiftedLabel && !hasTextAsLabel) continue;
    const reason = hasSurplus
      ? `the row has ${fields.length} fields, and the header ${namedCount}`
      : `the label ${quote(label ?? "")} ${hasShiftedLabel ? "occurs only here" : "looks like part of the text"}, and another field of the row contains a label`;
    throw new FormatError(`${reason}. Is a delimiter in the text unquoted?`, line, source);
  }
}

export function readLabelledFile(file: TextFile, options: LabelledColumns): LabelledFile {
  const { source } = file;
  const table = parseTable(file, options);
  const { header, rows } = table;
  const columns = findColumns(header, options, source);
  if (table.delimiter !== undefined) assertAlignedRows(table, columns, source);

  const items = rows.map(({ fields, line }) => {
    const throwMissing = (column: number): never => {
      const type =
        table.delimiter === undefined ? " that is a non-empty string, number or boolean" : "";
      throw new FormatError(`the row has no ${quote(header.fields[column])}${type}.`, line, source);
    };
    const getWords = (column: number): string[] => {
      const words = splitWords(fields[column] ?? "");
      return words.length > 0 ? words : throwMissing(column);
    };
    const label = fields[columns.label]?.normalize() ?? "";
    return {
      words: getWords(columns.text),
      ...(columns.second !== undefined && { second: getWords(columns.second) }),
      label: label === "" && options.missing !== "" ? throwMissing(columns.label) : label,
    };
  });
  const columnNames = Object.values(columns).map((i) => normalizeName(header.fields[i] ?? ""));
  return { source, items, lines: rows.map(({ line }) => line), columnNames };
}
