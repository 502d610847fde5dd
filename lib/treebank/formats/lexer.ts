import { lexerKernel } from "./lexer.compiled";
import { type KernelExports, Kernel } from "../../math/kernel";

/** Token codes other than lexeme slots. They must match assembly/lexer.kernel.ts. */
export const enum TokenCode {
  LineEnd = -1,
  /** Ends a row with an empty field, a space or a control character. */
  IrregularLineEnd = -2,
  /** Followed by a slot, and by the start and end offsets of the lexeme that it now holds. */
  NewLexeme = -3,
  Close = -4,
  /** The token is `Open` minus the bracket's column. */
  Open = -5,
}

export interface Row {
  /** Reused between rows: entries from index `width` on are stale. */
  readonly fields: string[];
  width: number;
  /** False if no field is empty or contains a space. */
  isIrregular: boolean;
}

type LexerFunctions = KernelExports<"resetLexer" | "scanBlock">;

/** In UTF-16 code units. A block fits in the CPU cache. */
const BLOCK_LENGTH = 1 << 14;
const MAX_SLOTS = 1 << 14;
// Byte addresses in the kernel's memory. A code unit yields at most three bytes and five tokens.
const TOKENS_ADDRESS = 4 * BLOCK_LENGTH;
const TABLE_ADDRESS = TOKENS_ADDRESS + 20 * (BLOCK_LENGTH + 16);
const MEMORY_BYTES = TABLE_ADDRESS + 64 * MAX_SLOTS;

/** Each of several concatenated files can start with a byte-order mark. */
export const BOM = "\uFEFF";

const encoder = new TextEncoder();
let kernel: Kernel<LexerFunctions> | undefined;

/**
 * Splits text into tab-separated fields, or into brackets and words. Recent lexemes are interned,
 * because a treebank is repetitive and the garbage collector must copy every retained string. All
 * lexers share one WebAssembly memory, so only the most recently created may be used.
 */
export class Lexer {
  private readonly kernel = (kernel ??= new Kernel<LexerFunctions>(lexerKernel));
  private readonly text: string;
  private readonly lexemes: string[];
  private scannedLength = 0;
  private token = 0;
  private tokenEnd = 0;

  constructor(text: string, layout: "rows" | "brackets") {
    if (typeof text !== "string") {
      throw new TypeError("text must be a string. Decode a file's bytes with decodeText.");
    }
    this.text = text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
    const slotCount = Math.min(MAX_SLOTS, 1 + (text.length >> 6));
    this.lexemes = new Array<string>(slotCount + 1).fill("");
    this.kernel.reserve(MEMORY_BYTES);
    this.kernel.run.resetLexer(TABLE_ADDRESS, slotCount, Number(layout === "brackets"));
  }

  /** Whether another line follows. The last line also ends with a `LineEnd` token. */
  hasLine(): boolean {
    return this.token < this.tokenEnd || this.scannedLength < this.text.length;
  }

  readToken(): string | TokenCode {
    while (this.token === this.tokenEnd) this.scanBlock();
    const token = this.kernel.integers[this.token++];
    if (token > 0) return this.lexemes[token];
    return token === TokenCode.NewLexeme ? this.readNewLexeme((this.token += 3)) : token;
  }

  /** Fills `row` with the fields of the next line. */
  readRow(row: Row): void {
    const { lexemes } = this;
    const { integers } = this.kernel;
    const { fields } = row;
    for (let width = 0; ; this.scanBlock()) {
      for (let index = this.token, end = this.tokenEnd; index < end;) {
        const token = integers[index++];
        if (token > 0) fields[width++] = lexemes[token];
        else if (token === TokenCode.NewLexeme) fields[width++] = this.readNewLexeme((index += 3));
        else {
          this.token = index;
          row.width = width;
          row.isIrregular = token === TokenCode.IrregularLineEnd;
          return;
        }
      }
    }
  }

  private readNewLexeme(index: number): string {
    const { integers } = this.kernel;
    const lexeme = this.text.slice(integers[index - 2], integers[index - 1]);
    return (this.lexemes[integers[index - 3]] = lexeme);
  }

  private scanBlock(): void {
    const { run, integers } = this.kernel;
    let block = this.text.slice(this.scannedLength, (this.scannedLength += BLOCK_LENGTH));
    if (this.scannedLength >= this.text.length && !block.endsWith("\n")) block += "\n";
    const bytes = new Uint8Array(integers.buffer, 0, TOKENS_ADDRESS);
    const { written } = encoder.encodeInto(block, bytes);
    this.token = TOKENS_ADDRESS >> 2;
    this.tokenEnd = run.scanBlock(written, TOKENS_ADDRESS) >> 2;
  }
}
