import * as option from "../validation/schema";
import { formatElement, type SvgFragment } from "./svg";
import { FONT_SCHEMA, getCssFamily } from "./text/fonts";
import { FONT_SIZE } from "./theme";

/** Pixels, 96 to the inch, or a length such as "7.7cm". */
type Length = number | `${number}${keyof typeof PIXELS_PER}`;

export const PIXELS_PER = { px: 1, pt: 96 / 72, in: 96, cm: 96 / 2.54, mm: 96 / 25.4 };
/** The largest page that PDF allows. */
const MAX_INCHES = 200;

/** Returns NaN for an invalid `length`. */
function toPixels(length: Length): number {
  const [, amount, unit = "px"] = /^([\d.]+) *(px|pt|in|cm|mm)?$/.exec(String(length)) ?? [];
  return Number(amount) * PIXELS_PER[unit as keyof typeof PIXELS_PER];
}

const LENGTH = option
  .unchecked<Length>()
  .check(
    (length) => toPixels(length) > 0 && toPixels(length) <= MAX_INCHES * PIXELS_PER.in,
    `a number of pixels or a length in pt, in, cm or mm, such as "7.7cm", above 0 and up to ${MAX_INCHES}in`,
  );

export const PAGE_SCHEMA = {
  /** A width and a text size: one column or the full width of an ACL paper, or a 16:9 slide. */
  preset: option.oneOf(["column", "full", "slide"]),
  width: LENGTH,
  height: LENGTH,
  /** The printed size of tick labels and legends, in points. Everything else scales with it. */
  fontSize: option.number((size) => size >= 1 && size <= 200, "a number of points from 1 to 200"),
  ...FONT_SCHEMA,
};

export type PageOptions = option.Options<typeof PAGE_SCHEMA>;

const PRESETS: Record<string, PageOptions> = {
  column: { width: "7.7cm", fontSize: 8 },
  full: { width: "16cm", fontSize: 8 },
  slide: { width: "12in", height: "6in", fontSize: 18 },
};

/** The dimensions that the options fix, in `viewBox` units, and `scale` in pixels per unit. */
export interface PageSize {
  width?: number;
  height?: number;
  scale: number;
}

export function computePageSize(options: PageOptions): PageSize {
  const settings = option.resolveOptions(PAGE_SCHEMA, options);
  const preset = settings.preset ? PRESETS[settings.preset] : {};
  const fontSize = settings.fontSize ?? preset.fontSize ?? FONT_SIZE.label / PIXELS_PER.pt;
  const scale = (fontSize * PIXELS_PER.pt) / FONT_SIZE.label;
  const [width, height] = [settings.width ?? preset.width, settings.height ?? preset.height].map(
    (length) => (length === undefined ? undefined : toPixels(length) / scale),
  );
  return { width, height, scale };
}

export interface Page extends Required<PageSize> {
  svg: string;
  /** Below 1 if the content, including its text, was scaled down to fit. */
  shrinkFactor: number;
}

/** Centres `fragment` on a page of `size`, which is white for legibility in dark themes. */
export function createPage(fragment: SvgFragment, size: PageSize): Page {
  const sides = ["width", "height"] as const;
  const ratios = sides.map((side) => (size[side] ?? Infinity) / fragment[side]);
  const shrinkFactor = Math.min(1, ...ratios);
  const scale = size.scale * shrinkFactor;
  const [width, height] = sides.map((side) =>
    size[side] === undefined ? Math.ceil(fragment[side]) : size[side] / shrinkFactor,
  );
  const left = Math.max(0, Math.floor((width - fragment.width) / 2));
  const top = Math.max(0, Math.floor((height - fragment.height) / 2));
  const root = {
    xmlns: "http://www.w3.org/2000/svg",
    width: width * scale,
    height: height * scale,
    viewBox: [0, 0, width, height].map((length) => Number(length.toFixed(2))).join(" "),
    "font-family": getCssFamily(),
  };
  const transform = `translate(${left} ${top})`;
  let { content } = fragment;
  if (left > 0 || top > 0) content = formatElement("g", { transform }, content);
  const background = formatElement("rect", { width, height, fill: "#fff" });
  const svg = formatElement("svg", root, background + content);
  return { svg, width, height, scale, shrinkFactor };
}
