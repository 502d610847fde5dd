import { checkOptions, selectChoice } from "../../validation/options";
import { quote } from "../../validation/quote";
import {
  getColumnName,
  CONLL_FORMATS,
  type ConllFormat,
  type Dialect,
  DIALECTS,
  findFieldError,
} from "./conll-dialects";
import { createPlusDialect, findHeaderError, parseHeader } from "./conll-plus";
import { areArraysEqual } from "../arrays";
import { FormatError } from "../errors";
import { findInvalidHead } from "../heads";
import { RowCursor, parseUnsignedInteger } from "./rows";
import type { EmptyNode, Range, Sentence, Word } from "../sentence";

export interface ParseConllOptions {
  /** Default "conllu". The dialect is never guessed. */
  format?: ConllFormat;
  /** The file's name, for errors and for each sentence's `origin`. */
  source?: string;
}

const RANGE_ID = /^[1-9]\d*-[1-9]\d*$/;
const EMPTY_NODE_ID = /^\d+\.\d+$/;

class ConllReader {
  private words: Word[] = [];
  private comments: string[] = [];
  private ranges: Range[] = [];
  private emptyNodes: EmptyNode[] = [];
  private firstLine = 0;
  /** The line of each word, by ID. Reused: entries beyond the current sentence are stale. */
  private readonly wordLines: number[] = [0];
  private rangeLine = 0;
  private emptyNodesSinceWord = 0;
  /** The number of columns in the sentence's rows so far; 0 before the first. */
  private width = 0;
  /** The columns that a CoNLL-U Plus header declared, if they are not the standard ten. */
  private columns?: string[];

  constructor(
    private readonly row: RowCursor,
    private dialect: Dialect,
    private readonly source?: string,
  ) {}

  /** Reads from the current line to the next blank one. */
  readSentence(): Sentence {
    const { row } = this;
    this.words = [];
    this.comments = [];
    this.ranges = [];
    this.emptyNodes = [];
    this.firstLine = row.line;
    this.width = this.emptyNodesSinceWord = 0;
    do this.readLine();
    while (row.advance() && !row.isBlank);
    this.checkSentence();

    const { words, comments, ranges, emptyNodes, source, firstLine } = this;
    const sentence: Sentence = comments.length > 0 ? { words, comments } : { words };
    if (this.columns) sentence.columns = this.columns;
    if (ranges.length > 0) sentence.ranges = ranges;
    if (emptyNodes.length > 0) sentence.emptyNodes = emptyNodes;
    if (source !== undefined) sentence.origin = { source, line: firstLine };
    return sentence;
  }

  private fail(reason: string, line: number = this.row.line): never {
    throw new FormatError(reason, line, this.source);
  }

  private readLine(): void {
    const { row } = this;
    if (row.fields[0][0] === "#" && this.isComment()) return this.readComment();
    this.checkFields();
    const { words } = this;
    const { idColumn } = this.dialect;
    if (idColumn < 0 || parseUnsignedInteger(row.fields[idColumn]) === words.length + 1) {
      words.push(this.readColumns());
      this.wordLines[words.length] = row.line;
      this.emptyNodesSinceWord = 0;
      return;
    }
    const id = row.fields[idColumn];
    if (RANGE_ID.test(id)) this.readRange(id);
    else if (EMPTY_NODE_ID.test(id)) this.readEmptyNode(id);
    else {
      const hint = id === "1" ? " Is a blank line missing between two sentences?" : "";
      this.fail(`expected ID ${words.length + 1}, found ${quote(id)}.${hint}`);
    }
  }

  /** Whether the current line, which starts with `#`, is a comment rather than that word's row. */
  private isComment(): boolean {
    const { row, dialect } = this;
    if (dialect.idColumn === 0) return true;
    if (!dialect.isUniversal) return false;
    return !dialect.isValidWidth(row.width) || (row.width === 1 && row.fields[0].includes(" "));
  }

  private readComment(): void {
    if (this.width > 0) {
      this.fail("a comment between words. Comments go before a sentence, after a blank line.");
    }
    const comment = this.row.getLineText();
    this.comments.push(comment);
    const columns = parseHeader(comment);
    if (!columns) return;
    if (this.dialect.isUniversal) {
      const error = findHeaderError(columns);
      if (error) this.fail(`${error}.`);
      this.dialect = createPlusDialect(columns);
      this.columns = this.dialect === DIALECTS.conllu ? undefined : columns;
      return;
    }
    const knownDialects = [this.dialect, DIALECTS.conllu];
    if (knownDialects.some((known) => areArraysEqual(known.columns, columns))) return;
    this.fail(`global.columns does not match the columns of ${this.dialect.name}.`);
  }

  private checkFields(): void {
    const { row, dialect } = this;
    if (!dialect.isValidWidth(row.width)) this.throwWidthError();
    if (this.width > 0 && row.width !== this.width) {
      this.fail(`${row.width} columns, but the line above has ${this.width}.`);
    }
    this.width = row.width;
    if (!row.isIrregular) return;
    row.trimTrailingSpaces();
    for (let column = 0; column < row.width; column++) {
      const [name, field] = [getColumnName(dialect, column), row.fields[column]];
      const error = findFieldError(name, field);
      if (error) this.fail(`${name} ${quote(field)} in column ${column + 1} ${error}.`);
    }
  }

  private throwWidthError(): never {
    const { name, widths, isValidWidth: allows } = this.dialect;
    const { width } = this.row;
    const text = this.row.getLineText();
    let hint = "";
    if (text.endsWith("\t")) hint = " The line ends with a tab.";
    else if (this.dialect === DIALECTS.conllu && this.width === 0 && width > 1) {
      hint = ' Other columns can be declared in a first line "# global.columns = ID FORM …".';
    }
    if (text.includes(" ") && allows(text.trim().split(/\s+/).length)) {
      hint = " Fields are separated by spaces instead of tabs.";
    }
    const found = `${width} tab-separated column${width === 1 ? "" : "s"}`;
    this.fail(`${found} in ${quote(text)}, but ${name} has ${widths}.${hint}`);
  }

  readHead(column: number): number | null {
    const field = this.row.fields[column];
    const head = parseUnsignedInteger(field);
    if (head >= 0) return head;
    if (field === "_") return null;
    const name = getColumnName(this.dialect, column);
    this.fail(`${name} ${quote(field)} must be a non-negative integer or "_".`);
  }

  private readColumns(): Word {
    const word = this.dialect.read(this.row, this);
    if (this.dialect.isUniversal && parseUnsignedInteger(word.deps) >= 0) {
      this.fail(`DEPS ${quote(word.deps)} is a head without a label.`);
    }
    return word;
  }

  private assertUniversalDialect(id: string): void {
    if (this.dialect.isUniversal) return;
    this.fail(`${this.dialect.name} has no IDs such as ${id}.`);
  }

  private readRange(id: string): void {
    this.assertUniversalDialect(id);
    const dash = id.indexOf("-");
    const first = Number(id.slice(0, dash));
    const last = Number(id.slice(dash + 1));
    const { ranges } = this;
    const previous = ranges.at(-1);
    if (last < first) this.fail(`the range ${id} is reversed.`);
    if (previous && first <= previous.last) {
      this.fail(`the range ${id} overlaps ${previous.first}-${previous.last}.`);
    }
    if (first !== this.words.length + 1) {
      this.fail(`the range ${id} must come just before word ${first}.`);
    }
    ranges.push(Object.assign(this.readColumns(), { first, last }));
    this.rangeLine = this.row.line;
  }

  private readEmptyNode(id: string): void {
    this.assertUniversalDialect(id);
    const after = this.words.length;
    const expected = `${after}.${++this.emptyNodesSinceWord}`;
    if (id !== expected) this.fail(`expected the empty node's ID to be ${expected}, found ${id}.`);
    if (this.ranges.at(-1)?.first === after + 1) {
      this.fail(`the empty node ${id} is between a range and its first word.`);
    }
    this.emptyNodes.push(Object.assign(this.readColumns(), { after }));
  }

  private checkSentence(): void {
    const wordCount = this.words.length;
    if (wordCount === 0)
      this.fail("a sentence with no words. No blank line may follow comments.", this.firstLine);
    const { first, last = 0 } = this.ranges.at(-1) ?? {};
    if (last > wordCount) {
      const reason = `the range ${first}-${last} ends after the last word, ${wordCount}.`;
      this.fail(reason, this.rangeLine);
    }
    this.checkTree();
    if (this.dialect === DIALECTS.conll2009) this.checkPredicates();
  }

  private checkTree(): void {
    const { words } = this;
    const heads = new Array<number | null>(words.length + 1);
    heads[0] = -1;
    for (let i = 0; i < words.length; i++) heads[i + 1] = words[i].head;
    const error = findInvalidHead(heads);
    if (error) this.fail(`${error.reason}.`, this.wordLines[error.word]);
    if (!this.dialect.isUniversal || heads.includes(null)) return;
    const root = heads.indexOf(0);
    const second = heads.indexOf(0, root + 1);
    if (second > 0) {
      const reason = `words ${root} and ${second} are both roots, but CoNLL-U allows one root.`;
      this.fail(reason, this.wordLines[second]);
    }
  }

  private checkPredicates(): void {
    const { width } = this;
    if (width === 12) return;
    const { words } = this;
    const markedCount = words.filter((word) => word.semantics?.[0] === "Y").length;
    const namedCount = words.filter((word) => word.semantics?.[1] !== "_").length;
    if (width !== 14 + markedCount && width !== 14 + namedCount) {
      const reason = `${width} columns, but a sentence with ${namedCount} predicates has ${14 + namedCount}.`;
      this.fail(reason, this.wordLines[1]);
    }
  }
}

function readSentences(text: string, dialect: Dialect, source?: string): Sentence[] {
  const rows = new RowCursor(text);
  const reader = new ConllReader(rows, dialect, source);
  const sentences: Sentence[] = [];
  while (rows.advance()) if (!rows.isBlank) sentences.push(reader.readSentence());
  return sentences;
}

/** Whether `dialect` reads all of `text` without missing its heads or taking its IDs for words. */
function isReadableAs(text: string, dialect: Dialect): boolean {
  try {
    const sentences = readSentences(text, dialect);
    const hasWord = (predicate: (word: Word, index: number) => boolean): boolean =>
      sentences.some(({ words }) => words.some(predicate));
    const hasForms = hasWord(({ form }, index) => form !== String(index + 1));
    return hasForms && (hasWord(({ head }) => head !== null) || !/\t0\s/.test(text));
  } catch (error) {
    if (error instanceof FormatError) return false;
    throw error;
  }
}

/**
 * Reads CoNLL-U, CoNLL-U Plus, or the dialect that `format` names. Invalid input throws a
 * `FormatError`, which suggests another format only if that format reads the whole text.
 */
export function parseConll(text: string, options: ParseConllOptions = {}): Sentence[] {
  checkOptions("parseConll", options, ["format", "source"]);
  const { format = "conllu", source } = options;
  const dialect = selectChoice("format", format, DIALECTS);
  try {
    return readSentences(text, dialect, source);
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
    const otherFormats = CONLL_FORMATS.filter((name) => name !== format);
    const other = otherFormats.find((name) => isReadableAs(text, DIALECTS[name]));
    if (!other) throw error;
    const hint = `If this is ${DIALECTS[other].name}, pass format "${other}".`;
    throw new FormatError(`${error.reason} ${hint}`, error.line, source);
  }
}
