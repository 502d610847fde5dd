// Parses CSV, TSV and JSON Lines into a header and rows.
import { CsvError, parse } from "csv-parse/sync";
import isEqual from "lodash/isEqual";
import maxBy from "lodash/maxBy";
import { quote } from "../../lib/validation/quote";
import { FormatError } from "../../lib/treebank";
import { getExtension } from "./find-files";
import type { LabelledColumns } from "./source";
import { decodeFile, type TextFile } from "../text-file";

export interface Row {
  /** In JSON Lines, a key that is absent, null, an array or an object has no field. */
  fields: string[];
  /** The row's first line in the file. */
  line: number;
}

export interface Table {
  header: Row;
  rows: Row[];
  /** Undefined for JSON Lines. */
  delimiter?: string;
  /** The decoded file, with LF line endings. */
  text: string;
}

/** Excel's declaration of the delimiter, on the first line. */
const SEPARATOR_LINE = /^("?)sep=(.)\1\2* *$/i;
/** A quoted field that contains an escaped quotation mark. */
const ESCAPED_FIELD = /^"[^"]*(?:""[^"]*)+"$/;

const countLineFeeds = (field: string): number =>
  field.includes("\n") ? field.split("\n").length - 1 : 0;

/** "relaxed" accepts a quotation mark inside an unquoted field, as in `5" screen`. */
function parseRows(text: string, delimiter: string, quotes: "strict" | "relaxed" | "none"): Row[] {
  const rows: Row[] = [];
  let line = 1;
  const records = parse(text, {
    delimiter,
    quote: quotes !== "none",
    relax_quotes: quotes === "relaxed",
    record_delimiter: "\n",
    // With `trim`, text after a closing quotation mark is an error even under `relax_quotes`.
    trim: true,
    relax_column_count: true,
  });
  for (const record of records) {
    const fields = record.map((field) => field.trim());
    if (fields.some(Boolean)) rows.push({ fields, line });
    line += record.reduce((count, field) => count + countLineFeeds(field), 1);
  }
  return rows;
}

/**
 * Whether a TSV file that parses as quoted is quoted. Corpora such as GLUE do not quote, so a
 * quotation mark that opens one sentence can pair with one that closes a sentence further down.
 */
function isQuotedTsv(text: string, rows: Row[], source: string): boolean {
  if (/(?:^|\t)"[^"]*""/m.test(text)) return true;
  const lines = text.split("\n");
  const width = rows[0].fields.length;
  const spanningRows = rows.filter(({ fields }) => fields.some((field) => /[\t\n]/.test(field)));
  if (spanningRows.length === 0) {
    // A writer quotes either every text field, or the fields that contain a delimiter.
    const isQuoted = ({ line }: Row): boolean => /(?:^|\t)"/.test(lines[line - 1]);
    return (
      getExtension(source) === ".csv" ||
      /(?:^|\t)"[^"]*[,;]/m.test(text) ||
      (rows.length > 2 && rows.slice(1).every(isQuoted))
    );
  }
  const spannedCells = spanningRows.flatMap(({ fields, line }) =>
    lines.slice(line - 1, line + countLineFeeds(fields.join())).map((raw) => raw.split("\t")),
  );
  if (spannedCells.some((cells) => cells.length !== width)) return true;
  // Only bare quotation marks give every row the header's field count.
  const shortRows = rows.filter(({ fields }) => fields.length < width);
  if (isEqual(shortRows, spanningRows)) return false;
  // Each spanned line is also a complete row. It is one if a value, such as its label, recurs.
  const columnValues = rows[0].fields.map((_, i) => new Set(rows.map(({ fields }) => fields[i])));
  const hasKnownValue = (cells: string[]): boolean =>
    cells.some((cell, i) => cell !== "" && columnValues[i].has(cell));
  if (spannedCells.every(hasKnownValue)) return false;
  throw new FormatError(
    "a quotation mark either opens a field of several lines, or is part of the text. " +
      "Set quoting=csv for the first, or quoting=none for the second.",
    spanningRows[0].line,
    source,
  );
}

function parseTsvRows(text: string, source: string): Row[] {
  if (/(?:^|\t)"/m.test(text)) {
    try {
      const rows = parseRows(text, "\t", "strict");
      if (isQuotedTsv(text, rows, source)) return rows;
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
    }
  }
  const unescapeField = (field: string): string =>
    ESCAPED_FIELD.test(field) ? field.slice(1, -1).replaceAll('""', '"') : field;
  const rows = parseRows(text, "\t", "none");
  return rows.map(({ fields, line }) => ({ fields: fields.map(unescapeField), line }));
}

function parseDelimited(fileText: string, source: string, options: LabelledColumns): Table {
  const [firstLine] = fileText.split("\n", 1);
  const declaredDelimiter = SEPARATOR_LINE.exec(firstLine)?.[2];
  const text = declaredDelimiter ? fileText.slice(firstLine.length) : fileText;
  // Sentences are full of punctuation, so the delimiter is inferred from the header alone.
  const headerLine = /^.*\S.*/m.exec(text)?.[0] ?? "";
  const unquotedHeader = headerLine.replace(/"[^"]*"/g, "");
  const delimiter =
    options.delimiter ??
    declaredDelimiter ??
    (getExtension(source) === ".tsv" && text.includes("\t")
      ? "\t"
      : maxBy([",", ";", "\t"], (mark) => unquotedHeader.split(mark).length)!);
  const infersQuoting = !options.quoting && delimiter === "\t" && !/(?:^|\t)"/.test(headerLine);
  try {
    const [header, ...rows] = infersQuoting
      ? parseTsvRows(text, source)
      : parseRows(text, delimiter, options.quoting === "none" ? "none" : "relaxed");
    return { header, rows, delimiter, text };
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const hint = `Set quoting=none if quotation marks are text, or delimiter= if ${quote(delimiter)} does not separate the fields.`;
    // For an unclosed field, the parser reports the last line of the file.
    const line =
      error.code === "CSV_QUOTE_NOT_CLOSED"
        ? countLineFeeds(Buffer.from(text).toString("utf8", 0, Number(error.bytes))) + 1
        : Number(error.lines);
    const message = error.message.replace(/ at line \d+/, "");
    throw new FormatError(`${message}. ${hint}`, line, source);
  }
}

function parseJsonLines(text: string, source: string): Table {
  const columnsByKey = new Map<string, number>();
  const rows: Row[] = [];
  text.split("\n").forEach((json, index) => {
    if (!json.trim()) return;
    const line = index + 1;
    const expectation = "expected one JSON object on each line";
    let object: unknown;
    try {
      object = JSON.parse(json.trim());
    } catch (error) {
      throw new FormatError(`${expectation}. ${(error as Error).message}.`, line, source);
    }
    if (typeof object !== "object" || object === null || Array.isArray(object)) {
      throw new FormatError(`${expectation}, but found ${quote(json)}.`, line, source);
    }
    const fields: string[] = [];
    for (const [key, value] of Object.entries(object)) {
      if (!columnsByKey.has(key)) columnsByKey.set(key, columnsByKey.size);
      if (typeof value !== "object") fields[columnsByKey.get(key)!] = String(value).trim();
    }
    rows.push({ fields, line });
  });
  return { header: { fields: [...columnsByKey.keys()], line: rows[0]?.line }, rows, text };
}

/** Parses `file`, skipping empty rows and trimming each field. */
export function parseTable(file: TextFile, options: LabelledColumns): Table {
  const { source } = file;
  const text = decodeFile({ ...file, encoding: options.encoding }).replace(/\r\n?/g, "\n");
  const isJson = /^\.(jsonl?|ndjson)$/.test(getExtension(source)) || /^\s*\{\s*"/.test(text);
  const table = isJson ? parseJsonLines(text, source) : parseDelimited(text, source, options);
  if (table.rows.length === 0) throw new Error(`${source} contains no rows of data.`);
  return table;
}
