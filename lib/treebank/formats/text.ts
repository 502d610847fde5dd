import { quote } from "../../validation/quote";
import { FormatError } from "../errors";

const LINE_FEED = 0x0a;
const CARRIAGE_RETURN = 0x0d;
/** UTF-16 has a zero byte in every ASCII character, so a short prefix contains several. */
const NUL_CHECK_LENGTH = 64;
const ENCODING_HINT =
  'Set the encoding option to the encoding of the file, such as "latin1" or "utf-16", or save the file as UTF-8.';

type Decoder = InstanceType<typeof TextDecoder>;

function createDecoder(bytes: Uint8Array, encoding: string): Decoder {
  // In UTF-16 the BOM specifies the byte order, but TextDecoder always assumes little-endian.
  const isBigEndian = bytes[0] === 0xfe && bytes[1] === 0xff && /^utf-16$/i.test(encoding);
  try {
    return new TextDecoder(isBigEndian ? "utf-16be" : encoding, { fatal: true });
  } catch (cause) {
    throw new RangeError(
      `Unknown encoding ${quote(String(encoding))}. Use a WHATWG label, such as "utf-8", "latin1", "utf-16" or "gb18030".`,
      { cause },
    );
  }
}

/** Returns the number of the first line that does not decode, which TextDecoder does not report. */
function findInvalidLine(bytes: Uint8Array, decoder: Decoder): number {
  const terminatorLength = decoder.encoding === "utf-16le" ? 2 : 1;
  let line = 1;
  try {
    for (let start = 0, end = 0, previous = ""; start < bytes.length; start = end) {
      while (end < bytes.length && bytes[end] !== LINE_FEED && bytes[end] !== CARRIAGE_RETURN)
        end++;
      end += terminatorLength;
      const chunk = decoder.decode(bytes.subarray(start, end), { stream: true });
      const completesCrlf = chunk === "\n" && previous.endsWith("\r");
      if (/[\r\n]$/.test(chunk) && !completesCrlf) line++;
      previous = chunk;
    }
  } catch {
    // `line` is the line that failed. Without an error, the last character is truncated.
  }
  return line;
}

/** Decodes `bytes` and drops a BOM. Invalid bytes throw a `FormatError`; they are never replaced. */
export function decodeText(bytes: Uint8Array, source?: string, encoding: string = "UTF-8"): string {
  const decoder = createDecoder(bytes, encoding);
  let text: string;
  try {
    // Outside streaming mode, some Node versions decode windows-1252's 0x80–0x9F as control codes.
    text = decoder.decode(bytes, { stream: decoder.encoding === "windows-1252" });
  } catch (error) {
    if ((error as Error).name !== "TypeError") throw error;
    const line = findInvalidLine(bytes, createDecoder(bytes, encoding));
    throw new FormatError(`invalid ${encoding}. ${ENCODING_HINT}`, line, source);
  }
  if (text.slice(0, NUL_CHECK_LENGTH).split("\0").length > 2) {
    throw new FormatError(`NUL characters: not ${encoding} text. ${ENCODING_HINT}`, 1, source);
  }
  return text;
}
