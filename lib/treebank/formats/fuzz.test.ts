import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  FormatError,
  decodeText,
  formatBrackets,
  formatConll,
  parseBrackets,
  parseConll,
} from "..";
import { CONLLU, DIALECT_SAMPLES, PROPERTY_OPTIONS } from "../fixtures.testing";

const BRACKETS =
  "( (S (NP-1 (NN constructor)) (VP (VB é) (-NONE- *T*-1))))\n(())\n(X (__proto__ 𝔸))\n";

const PLUS = "# global.columns = ID FORM HEAD X:Y\n1\ta\t0\t*\n2\tb\t1\tc\n\n1\td\t0\te\n\n";

const createConllCase = (format, text) => ({
  name: format,
  text,
  read: (input) => parseConll(input, { format }),
  write: (sentences) => formatConll(sentences, { format }),
});
const READERS = [
  ...Object.entries({ conllu: CONLLU, ...DIALECT_SAMPLES }).map(([format, text]) =>
    createConllCase(format, text),
  ),
  { ...createConllCase("conllu", PLUS), name: "CoNLL-U Plus" },
  { name: "brackets", text: BRACKETS, read: parseBrackets, write: formatBrackets },
  {
    name: "brackets, one per line",
    text: BRACKETS,
    read: (text) => parseBrackets(text, { onePerLine: true }),
    write: formatBrackets,
  },
];

describe.each(READERS)("$name", ({ text, read, write }) => {
  function expectErrorOrRoundTrip(bytes) {
    let items;
    try {
      items = read(decodeText(bytes));
    } catch (error) {
      expect(error).toBeInstanceOf(FormatError);
      const lines = Buffer.from(bytes)
        .toString("latin1")
        .split(/\r\n?|\n/).length;
      expect(error.line).toBeGreaterThanOrEqual(1);
      expect(error.line).toBeLessThanOrEqual(lines);
      return;
    }
    const written = write(items);
    expect(write(read(written))).toBe(written);
  }

  test("edited text is rejected by line, or round-trips", () => {
    const insertion = fc.constantFrom(
      "",
      ..."\t\n\r ()#-._|019é\0\u00a0\uFEFF",
      "\n\n",
      "1e9",
      "99",
    );
    const edits = fc.array(fc.tuple(fc.nat(text.length), fc.nat(3), insertion), { maxLength: 3 });
    const edited = edits.map((list) =>
      list.reduce(
        (old, [start, length, inserted]) =>
          old.slice(0, start) + inserted + old.slice(start + length),
        text,
      ),
    );
    fc.assert(
      fc.property(edited, (input) => expectErrorOrRoundTrip(Buffer.from(input))),
      { ...PROPERTY_OPTIONS, numRuns: 1500 },
    );
  });

  test("corrupt or truncated bytes are rejected by line, or round-trip", () => {
    const bytes = Buffer.from(text);
    const corruptBytes = fc
      .tuple(fc.nat(bytes.length - 1), fc.nat(255))
      .map(([offset, byte]) => bytes.map((old, i) => (i === offset ? byte : old)));
    fc.assert(fc.property(corruptBytes, expectErrorOrRoundTrip), PROPERTY_OPTIONS);
    for (const end of bytes.keys()) expectErrorOrRoundTrip(bytes.subarray(0, end));
  });

  test("a BOM, any line ending and no last newline read as the clean file does", () => {
    for (const start of ["", "\uFEFF"]) {
      for (const ending of ["\n", "\r\n", "\r"]) {
        for (const body of [text, text.trimEnd()]) {
          const saved = Buffer.from(start + body.replaceAll("\n", ending));
          expect(read(decodeText(saved))).toEqual(read(text));
        }
      }
    }
  });

  test("bytes are rejected in place of text", () => {
    expect(() => read(Buffer.from(text))).toThrow(/decodeText/);
  });
});
