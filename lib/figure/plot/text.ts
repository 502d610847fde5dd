import { escapeMarkup } from "../svg";
import { wrapText } from "../text/measure";

/** Escapes what Plotly interprets: tags, entities, `$…$` (TeX) and `%{…}` (templates). */
export function escapePlotly(text: string): string {
  return escapeMarkup(text)
    .replaceAll("&quot;", '"')
    .replaceAll("$", "&#36;")
    .replaceAll("%{", "&#37;{");
}

export function joinPlotlyLines(lines: readonly string[]): string {
  return lines.map(escapePlotly).join("<br>");
}

export function wrapTexts(texts: readonly string[], size: number, width: number): string[][] {
  return texts.map((text) => wrapText(text, size, width));
}

export function getLineHeight(size: number): number {
  return 1.3 * size;
}

/** The height of the tallest of `texts`, each an array of lines. Empty text has no height. */
export function measureHeight(texts: readonly string[][], size: number): number {
  const lineCounts = texts.map((lines) => (lines.join("") ? lines.length : 0));
  return getLineHeight(size) * Math.max(0, ...lineCounts);
}
