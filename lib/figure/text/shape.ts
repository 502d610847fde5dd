import type { Bidi } from "bidi-js";
import type { Font, GlyphRun } from "fontkit" with { "resolution-mode": "import" };
import memoize from "lodash/memoize";
import sortBy from "lodash/sortBy";
import { LRUCache } from "lru-cache";
import { requireLazily } from "../../platform/lazy-require";
import { type FontStyle, getActiveFonts, getViewerFont, iterateFonts } from "./fonts";

/** A run of text in one font and one direction. */
export interface Run {
  /** The input for which `font.layout` returns the glyphs in visual order. */
  text: string;
  /** Undefined, like `layout`, if no font has these characters. */
  font?: Font;
  layout?: GlyphRun;
  /** In ems. A missing glyph is 1 em wide. */
  width: number;
  /** Whether any SVG viewer can render it: it is left-to-right, in the font that the SVG names. */
  isPortable: boolean;
}

/** A character with its combining marks. An odd embedding `level` is right-to-left. */
interface Cluster {
  text: string;
  index: number;
  level: number;
  font?: Font;
}

const loadBidi = memoize((): Bidi => requireLazily("bidi-js")());
const CLUSTER = /.[\p{M}\u200c\u200d]*/gsu;
/** Invisible characters, except ZWNJ and ZWJ, which select the form of an Arabic letter. */
const IGNORABLE = /(?![\u200c\u200d])\p{Default_Ignorable_Code_Point}/gu;
const runCache = new LRUCache<string, Run[]>({ max: 10_000 });

function selectFont(cluster: string, style: FontStyle): Font | undefined {
  const codePoints = [...cluster.replace(/[\u200c\u200d]/g, "")].map((char) =>
    char.codePointAt(0)!,
  );
  for (const font of iterateFonts(codePoints[0], style)) {
    if (codePoints.every((point) => font.hasGlyphForCodePoint(point))) return font;
  }
  return undefined;
}

/** Returns the opposite bracket of a pair, and any other text unchanged. */
export function mirrorBracket(text: string): string {
  return (text.length === 1 && loadBidi().getMirroredCharacter(text)) || text;
}

function shapeRun(clusters: Cluster[], style: FontStyle): Run {
  const { font, level } = clusters[0];
  const direction = level % 2 === 1 ? "rtl" : "ltr";
  const texts = clusters.map(({ text }) => (direction === "rtl" ? mirrorBracket(text) : text));
  if (!font) return { text: texts.join(""), width: texts.length, isPortable: true };
  // fontkit infers the direction from the script, which is wrong for Arabic digits and punctuation.
  let layout = font.layout(texts.join(""));
  if (layout.direction !== direction) layout = font.layout(texts.reverse().join(""));
  const isPortable = level === 0 && font === getViewerFont(style);
  const width = layout.advanceWidth / font.unitsPerEm;
  return { text: texts.join(""), font, layout, width, isPortable };
}

function shapeLine(line: string, style: FontStyle): Run[] {
  const embedding = loadBidi().getEmbeddingLevels(line);
  const groups: Cluster[][] = [];
  for (const { 0: source, index } of line.matchAll(CLUSTER)) {
    const text = source.replace(IGNORABLE, "");
    if (!text) continue;
    const cluster = { text, index, level: embedding.levels[index], font: selectFont(text, style) };
    const last = groups.at(-1);
    if (last?.[0].level === cluster.level && last[0].font === cluster.font) last.push(cluster);
    else groups.push([cluster]);
  }
  const order = loadBidi().getReorderedIndices(line, embedding);
  const positions = new Map(order.map((index, position) => [index, position]));
  return sortBy(groups, ([first]) => positions.get(first.index)).map((group) =>
    shapeRun(group, style),
  );
}

/** Splits one line into runs in visual order, by the Unicode bidirectional algorithm (UAX 9). */
export function shapeText(text: string, { bold = false, italic = false }: FontStyle = {}): Run[] {
  const key = JSON.stringify([text, bold, italic, getActiveFonts()]);
  const runs =
    runCache.get(key) ?? shapeLine(text.normalize().replace(/[\t-\r]/g, " "), { bold, italic });
  runCache.set(key, runs);
  return runs;
}

/** Whether more of the words are in a right-to-left script than in a left-to-right one. */
export function isMostlyRightToLeft(words: readonly string[]): boolean {
  const letters = words.flatMap((word) => /\p{L}/u.exec(word)?.[0] ?? []);
  const rtlLetters = letters.filter((letter) =>
    /^(R|AL)$/.test(loadBidi().getBidiCharTypeName(letter)),
  );
  return 2 * rtlLetters.length > letters.length;
}
