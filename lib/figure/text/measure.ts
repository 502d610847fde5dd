import sumBy from "lodash/sumBy";
import { FONT_SIZE } from "../theme";
import { shapeText } from "./shape";

/** The exact advance width in pixels, in the active fonts. */
export function measureAdvance(text: string, size: number, bold = false): number {
  return size * sumBy(shapeText(text, { bold }), (run) => run.width);
}

/** A browser's substitute font may be wider by this factor. */
export const WIDTH_SAFETY_FACTOR = 1.08;

/** The width to reserve for `text`, including `WIDTH_SAFETY_FACTOR`. */
export function measureTextWidth(
  text: string,
  size: number = FONT_SIZE.body,
  bold = false,
): number {
  return measureAdvance(text, size, bold) * WIDTH_SAFETY_FACTOR;
}

export function measureMaxWidth(texts: readonly string[], size: number): number {
  return texts.reduce((maxWidth, text) => Math.max(maxWidth, measureTextWidth(text, size)), 0);
}

/** Before a space, or between two Chinese characters. */
const LINE_BREAK = /(?= )|(?<=\p{sc=Han})(?=\p{sc=Han})/u;

/** Breaks `text` into lines no wider than `width`. A longer word overflows its own line. */
export function wrapText(text: string, size: number, width: number, bold = false): string[] {
  const [first = "", ...segments] = text.replace(/\s/g, " ").split(LINE_BREAK);
  const lines = [first];
  for (const segment of segments) {
    const candidate = lines.at(-1) + segment;
    if (measureAdvance(candidate, size, bold) <= width) lines[lines.length - 1] = candidate;
    else lines.push(segment.trimStart());
  }
  return lines;
}
