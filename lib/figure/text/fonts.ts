import type { Font } from "fontkit" with { "resolution-mode": "import" };
import memoize from "lodash/memoize";
import { existsSync } from "../../platform/builtins";
import { requireLazily } from "../../platform/lazy-require";
import { formatSuggestion } from "../../validation/options";
import * as option from "../../validation/schema";

export const FONT_SCHEMA = {
  /** "sans" (the default), the Times-like "serif", or the path of a font file. */
  font: option.unchecked<"sans" | "serif" | (string & {})>(),
  /** Font files for the characters that `font` lacks, tried before the bundled fonts. */
  fallbackFonts: option.array(option.string()),
};

type FontOptions = option.Options<typeof FONT_SCHEMA>;

export interface FontStyle {
  bold?: boolean;
  italic?: boolean;
}

interface Family {
  /** The SVG's `font-family`: the measured font, then fallbacks of similar width. */
  css: string;
  /** Regular, bold, italic and bold italic. */
  files: string[];
}

const SANS: Family = {
  css: "'DejaVu Sans Condensed', Arial, Helvetica, sans-serif",
  files: ["", "-Bold", "-Oblique", "-BoldOblique"].map(
    (style) => `dejavu-fonts-ttf/ttf/DejaVuSansCondensed${style}.ttf`,
  ),
};
const SERIF: Family = {
  css: "Tinos, 'Times New Roman', 'Liberation Serif', Times, 'Nimbus Roman', serif",
  files: ["400Regular", "700Bold", "400Regular_Italic", "700Bold_Italic"].map(
    (style) => `@expo-google-fonts/tinos/${style}/Tinos_${style}.ttf`,
  ),
};
const FAMILIES = new Map(Object.entries({ sans: SANS, serif: SERIF }));
const CHINESE_PACKAGE = "@fontsource-variable/noto-sans-sc";

let activeFonts: FontOptions = {};

/** Runs `callback`, which must be synchronous, with a figure's fonts active. */
export function withFonts<T>({ font, fallbackFonts }: FontOptions, callback: () => T): T {
  const previous = activeFonts;
  activeFonts = { font, fallbackFonts };
  try {
    return callback();
  } finally {
    activeFonts = previous;
  }
}

export function getActiveFonts(): FontOptions {
  return activeFonts;
}

const openFont = memoize((path: string): Font => {
  try {
    const opened = requireLazily("fontkit").openSync(path);
    const font: Font = opened.fonts?.[0] ?? opened; // A .ttc file contains several fonts.
    font.layout("a");
    return font;
  } catch (cause) {
    throw new Error(`Cannot read ${path} as a font: ${(cause as Error).message}`, { cause });
  }
});

export function checkFonts({ font = "sans", fallbackFonts = [] }: FontOptions): void {
  if (!FAMILIES.has(font) && !existsSync(font)) {
    const hint = formatSuggestion(String(font), [...FAMILIES.keys()]);
    throw new Error(`font must be "sans", "serif" or an existing font file, got "${font}".${hint}`);
  }
  for (const path of FAMILIES.has(font) ? fallbackFonts : [font, ...fallbackFonts]) openFont(path);
}

const openBundledFont = memoize((file: string): Font => openFont(requireLazily.resolve(file)));

function openFamilyFont(family: Family, { bold, italic }: FontStyle): Font {
  return openBundledFont(family.files[(bold ? 1 : 0) + (italic ? 2 : 0)]);
}

export function getCssFamily(): string {
  return (FAMILIES.get(activeFonts.font ?? "sans") ?? SANS).css;
}

/** The font that `getCssFamily` names, or undefined if `font` is a custom file. */
export function getViewerFont(style: FontStyle): Font | undefined {
  const family = FAMILIES.get(activeFonts.font ?? "sans");
  return family && openFamilyFont(family, style);
}

/** The Chinese font is split into about 100 files, each with ranges such as "U+4e00-4e03". */
const listChineseSubsets = memoize(() =>
  Object.entries<string>(requireLazily(`${CHINESE_PACKAGE}/unicode.json`)).map(([name, list]) => ({
    file: `${CHINESE_PACKAGE}/files/noto-sans-sc-${name.replace(/[[\]]/g, "")}-wght-normal.woff2`,
    ranges: list.split(",").map((range) => range.match(/[\da-f]+/gi)!.map((n) => parseInt(n, 16))),
  })),
);

const [openRegularSubset, openBoldSubset] = Object.entries({ Regular: 400, Bold: 700 }).map(
  ([weight, wght]) =>
    memoize((file: string): Font => {
      // All weights of a file share a PostScript name, which pdfkit uses as its cache key.
      const font = openBundledFont(file).getVariation({ wght });
      return Object.defineProperty(font, "postscriptName", { value: `NotoSansSC-${weight}` });
    }),
);

/** Yields the candidate fonts for `codePoint` in order of preference, opening each lazily. */
export function* iterateFonts(codePoint: number, style: FontStyle): Generator<Font> {
  yield getViewerFont(style) ?? openFont(activeFonts.font!);
  for (const path of activeFonts.fallbackFonts ?? []) yield openFont(path);
  for (const family of FAMILIES.values()) {
    yield openFamilyFont(family, style);
    yield openFamilyFont(family, { bold: style.bold }); // The italic fonts lack Arabic.
  }
  for (const { file, ranges } of listChineseSubsets()) {
    if (ranges.some(([low, high = low]) => low <= codePoint && codePoint <= high)) {
      yield (style.bold ? openBoldSubset : openRegularSubset)(file);
    }
  }
}
