import { expect, test } from "vitest";
import { decodeText } from "..";

const TEXT = "1\tseñor\r\n2\t上\n3\t𝔸\n";
const encodeUtf16 = (text) => Buffer.from(text, "utf16le");

test.each([
  ["utf-16", encodeUtf16(`\uFEFF${TEXT}`)],
  ["UTF-16", encodeUtf16(`\uFEFF${TEXT}`).swap16()],
  ["utf-16le", encodeUtf16(TEXT)],
  ["utf-16be", encodeUtf16(TEXT).swap16()],
])("%s is decoded when named, and otherwise the error names the option", (encoding, bytes) => {
  expect(decodeText(bytes, "a", encoding)).toBe(TEXT);
  expect(() => decodeText(bytes, "a")).toThrow(/^a:1: .*encoding option/);
  expect(() => decodeText(bytes, "a", "latin1")).toThrow(/^a:1: .*encoding option/);
});

test.each(["latin1", "windows-1252"])("%s includes Windows punctuation", (encoding) => {
  expect(decodeText(Uint8Array.of(0x93, 0xf1, 0x80, 0x94), "a", encoding)).toBe("“ñ€”");
});

test.each(["\n", "\r\n", "\r"])("an error cites its line, with line ending %j", (ending) => {
  const latin1 = Buffer.from(["a", "", "ñ", "b"].join(ending), "latin1");
  expect(() => decodeText(latin1, "a")).toThrow(/^a:3: invalid UTF-8.*encoding option/);
  // The encoding of 上, U+4E0A, contains the byte of a line feed.
  const utf16 = encodeUtf16(["上", "", "\ud800", "b"].join(ending));
  expect(() => decodeText(utf16, "a", "utf-16le")).toThrow("a:3: invalid utf-16le");
  expect(() => decodeText(utf16.swap16(), "a", "utf-16be")).toThrow("a:3: invalid utf-16be");
});

test("an unknown encoding is rejected with valid examples", () => {
  expect(() => decodeText(Uint8Array.of(), "a", "ansi")).toThrow(/encoding "ansi".*"latin1"/);
});

test("invalid UTF-8 is rejected by line, unless its encoding is named", () => {
  const bytes = Buffer.from("a\n\nse\xf1or\n", "latin1");
  expect(() => decodeText(bytes, "a.conll")).toThrow("a.conll:3: invalid UTF-8");
  expect(decodeText(bytes, "a.conll", "latin1")).toBe("a\n\nseñor\n");
  expect(decodeText(Buffer.from("\uFEFFseñor"))).toBe("señor");
});
