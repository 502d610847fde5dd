import escape from "lodash/escape";
import unescape from "lodash/unescape";

/** SVG markup whose bounding box starts at (0, 0). */
export interface SvgFragment {
  width: number;
  height: number;
  content: string;
}

export type Attributes = Record<string, string | number | undefined>;

/** Escapes text for HTML or XML. Characters that XML cannot represent become U+FFFD. */
export function escapeMarkup(text: string): string {
  return escape(text.replace(/(?![\t\n\r])[\p{Cc}\p{Cs}\ufffe\uffff]/gu, "\ufffd"));
}

export function roundLength(value: number): number {
  return Math.round(value * 100) / 100 + 0;
}

/** Escapes `attributes` and omits undefined ones. `content` is markup, and is not escaped. */
export function formatElement(tag: string, attributes: Attributes, content = ""): string {
  let start = tag;
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined) continue;
    start += ` ${name}="${typeof value === "number" ? roundLength(value) : escape(value)}"`;
  }
  return content ? `<${start}>${content}</${tag}>` : `<${start}/>`;
}

/** The text nodes of an SVG that treelab generated. */
export function extractTexts(svg: string): string[] {
  return (svg.match(/(?<=>)[^<]+/g) ?? []).map(unescape);
}
