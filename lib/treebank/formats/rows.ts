import { BOM, Lexer, type Row } from "./lexer";

/** A cursor over the lines of tab-separated text. */
export class RowCursor implements Row {
  /** The current line's number, from 1. */
  line = 0;
  readonly fields: string[] = [""];
  width = 0;
  /** Whether the line has nothing but whitespace. */
  isBlank = true;
  isIrregular = false;
  private readonly lexer: Lexer;

  constructor(text: string) {
    this.lexer = new Lexer(text, "rows");
  }

  /** Moves to the next line, if there is one. */
  advance(): boolean {
    if (!this.lexer.hasLine()) return false;
    this.lexer.readRow(this);
    this.line++;
    if (this.isBlank && this.fields[0].startsWith(BOM)) {
      this.fields[0] = this.fields[0].slice(1);
      this.isIrregular = true;
    }
    this.isBlank = this.isIrregular && !this.getLineText().trim();
    return true;
  }

  getLineText(): string {
    return this.width === 1 ? this.fields[0] : this.fields.slice(0, this.width).join("\t");
  }

  /** Removes trailing spaces from the line: they are invisible in an editor. */
  trimTrailingSpaces(): void {
    const last = this.fields[this.width - 1];
    let end = last.length;
    while (last[end - 1] === " ") end--;
    this.fields[this.width - 1] = last.slice(0, end);
  }
}

/** Returns the value of a decimal integer without sign or leading zero, or else -1. */
export function parseUnsignedInteger(field: string): number {
  let value = 0;
  for (let i = 0; i < field.length; i++) {
    const digit = field.charCodeAt(i) - 0x30;
    if (digit < 0 || digit > 9 || (i > 0 && value === 0)) return -1;
    value = 10 * value + digit;
  }
  return field === "" ? -1 : value;
}
