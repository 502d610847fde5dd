// Parses the text format of GloVe, word2vec and fastText.
import findLastIndex from "lodash/findLastIndex";
import { quote } from "../../lib/validation/quote";
import { decodeText, FormatError } from "../../lib/treebank";
import { decodeFile, type TextFile } from "../text-file";

/** Row i of `values` belongs to word i. Files list the most frequent words first. */
export interface WordVectors {
  readonly words: readonly string[];
  readonly dimensions: number;
  readonly values: Float32Array;
}

const CHUNK_BYTES = 2 ** 16;
const LINE_FEED = 0x0a;
const NUMBER = /^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|nan|inf(inity)?)$/i;
const HEADER = /^\d+[ \t]+\d+$/;

const isNumber = (field: string): boolean => NUMBER.test(field);

/** Decodes UTF-8 in chunks of whole lines: as one string, a file can need twice its size. */
function* decodeChunks(file: TextFile): Generator<string> {
  const { bytes, source, encoding } = file;
  if (encoding !== undefined) return yield decodeFile(file);
  for (let start = 0; start < bytes.length;) {
    const end = bytes.indexOf(LINE_FEED, start + CHUNK_BYTES) + 1 || bytes.length;
    try {
      // With the preceding line feed, the decoder does not remove a word's U+FEFF as a BOM.
      const text = decodeText(bytes.subarray(Math.max(0, start - 1), end));
      yield text.slice(start > 0 ? 1 : 0).replace(/\r?\n$/, "");
    } catch (error) {
      if (!(error instanceof FormatError)) throw error;
      const lineCount = bytes.subarray(0, start).reduce((n, byte) => n + +(byte === LINE_FEED), 0);
      const line = Math.max(0, lineCount - 1) + error.line;
      throw new FormatError(`${error.reason} Binary vectors cannot be read.`, line, source);
    }
    start = end;
  }
}

function* readLines(file: TextFile): Generator<[text: string, line: number]> {
  let line = 0;
  for (const chunk of decodeChunks(file)) {
    for (const text of chunk.split(/\r\n?|\n/)) {
      line++;
      if (text.trim()) yield [text, line];
    }
  }
}

/** Returns the word and the `dimensions` numbers of a line, or the reason why it is invalid. */
function parseLine(text: string, dimensions: number): [string, Float32Array] | string {
  const fields = text.match(/[^ \t]+/g)!;
  const whitespaceWord =
    fields.length === dimensions ? /^([ \t]+)[ \t]/.exec(text)?.[1] : undefined;
  if (whitespaceWord) fields.unshift(whitespaceWord);
  // A few of GloVe's words contain spaces, so the numbers are counted from the end.
  const numbers = fields.splice(Math.max(1, fields.length - dimensions));
  const row = new Float32Array(numbers.length);
  for (let i = 0; i < row.length; i++) {
    row[i] = Number(numbers[i]);
    // Number() converts Unicode whitespace to 0.
    if (!Number.isFinite(row[i]) || (row[i] === 0 && !numbers[i].trim())) {
      return `${quote(numbers[i])} is not a number.`;
    }
  }
  const word = fields.join(" ");
  // A number after the first field is a surplus dimension, unless a tab marks the word's end.
  const surplusCount = text.startsWith(`${word}\t`) ? 0 : fields.slice(1).filter(isNumber).length;
  const numberCount = row.length + surplusCount;
  if (numberCount === dimensions) return [word, row];
  return `expected a word and ${dimensions} numbers, between spaces, but found ${numberCount}.`;
}

/** Returns the number of dimensions on the first line of a file without a header: at least 1. */
function countDimensions(text: string): number {
  const fields = text.match(/[^ \t]+/g)!;
  const numberCount = fields.length - 1 - findLastIndex(fields, (field) => !isNumber(field));
  if (numberCount === fields.length && /^ [ \t]/.test(text)) return numberCount;
  const wordFieldCount = /^([^\t]+)\t/.exec(text)?.[1].trim().split(/ +/).length ?? 1;
  return Math.max(1, Math.min(numberCount, fields.length - wordFieldCount));
}

export function parseVectors(file: TextFile): WordVectors {
  const rows = new Map<string, Float32Array>();
  let first: { text: string; line: number } | undefined;
  let dimensions = 0;
  for (const [text, line] of readLines(file)) {
    if (!first) {
      first = { text: text.trim(), line };
      const isHeader = HEADER.test(first.text);
      dimensions = isHeader ? Number(first.text.split(/[ \t]+/)[1]) : countDimensions(text);
      if (dimensions === 0)
        throw new FormatError("the header has 0 dimensions.", line, file.source);
      if (isHeader) continue;
    }
    const parsed = parseLine(text, dimensions);
    if (typeof parsed !== "string") {
      // The copy keeps a substring from retaining its whole chunk.
      if (!rows.has(parsed[0])) rows.set(Buffer.from(parsed[0]).toString(), parsed[1]);
    } else if (rows.size === 1 && /^\d+([ \t]+\d+){2,}$/.test(first.text)) {
      const reason = `expected a header of two integers, the word count and the dimensions, but found ${quote(first.text)}. As a vector, it does not match line ${line}: ${parsed}`;
      throw new FormatError(reason, first.line, file.source);
    } else {
      const isCountError = parsed.startsWith("expected") && line > first.line;
      const hint = isCountError ? ` Line ${first.line} sets the dimensions.` : "";
      throw new FormatError(parsed + hint, line, file.source);
    }
  }
  if (rows.size === 0) throw new Error(`${file.source} contains no word vectors.`);
  const values = new Float32Array(rows.size * dimensions);
  [...rows.values()].forEach((row, i) => values.set(row, i * dimensions));
  return { words: [...rows.keys()], dimensions, values };
}
