import type { PictureOptions } from "../figure";
import { getAnchorFraction, getCorners, type Point } from "../geometry";
import { computePageSize } from "../page";
import {
  type Attributes,
  escapeMarkup,
  formatElement,
  roundLength,
  type SvgFragment,
} from "../svg";
import { measureTextWidth, WIDTH_SAFETY_FACTOR, wrapText } from "../text/measure";
import { BLACK, FONT_SIZE, RED, SAMPLE_STAMP, SMALL_TEXT, tintColor } from "../theme";

interface TextStyle {
  size?: number;
  color?: string;
  bold?: boolean;
  anchor?: "start" | "middle" | "end";
  /** Draws a white rectangle behind the text. */
  hasBackground?: boolean;
}

export interface Stroke {
  color?: string;
  width?: number;
  dashed?: boolean;
}

/** A page of fixed width needs only a small margin, because the document adds its own. */
const MARGIN = { screen: 10, page: 3 };
const MIN_WRAP_WIDTH = 300;

/** The maximum width at which a diagram is not scaled down. */
export function getMaxWidth(options: PictureOptions): number {
  return (computePageSize(options).width ?? Infinity) - 2 * MARGIN.page;
}

/** The stroke gets thicker and darker as the magnitude of `weight` goes from 0 to 1. */
export function createWeightedStroke(weight: number, color: string): Stroke {
  const fraction = Math.min(1, Math.abs(weight));
  return { color: tintColor(color, 0.3 + 0.7 * fraction), width: 0.7 + 2.1 * fraction };
}

/** A template tag that rounds the numbers in path data. */
export function formatPath(commands: TemplateStringsArray, ...numbers: number[]): string {
  return String.raw(commands, ...numbers.map(roundLength));
}

/** Collects shapes and, above them, text. `finish` crops the result to their bounding box. */
export class Drawing {
  private readonly shapes: string[] = [];
  private readonly texts: string[] = [];
  private left = Infinity;
  private right = -Infinity;
  private top = Infinity;
  private bottom = -Infinity;

  private extendBounds(points: readonly Point[]): void {
    for (const [x, y] of points) {
      this.left = Math.min(this.left, x);
      this.right = Math.max(this.right, x);
      this.top = Math.min(this.top, y);
      this.bottom = Math.max(this.bottom, y);
    }
  }

  /** `extent` is a set of points whose bounding box contains the shape. */
  private addShape(tag: string, attributes: Attributes, ...extent: Point[]): void {
    this.shapes.push(formatElement(tag, attributes));
    this.extendBounds(extent);
  }

  addRect([x, y]: Point, width: number, height: number, style: Attributes): void {
    this.addShape("rect", { x, y, width, height, ...style }, [x, y], [x + width, y + height]);
  }

  addPath(d: string, { color = BLACK, width = 1.1, dashed }: Stroke, ...extent: Point[]): void {
    const style = { fill: "none", stroke: color, "stroke-width": width };
    const dashes = { "stroke-dasharray": dashed ? "4 2.5" : undefined };
    this.addShape("path", { d, ...style, ...dashes }, ...extent);
  }

  addLine(from: Point, to: Point, stroke: Stroke = {}): void {
    this.addPath(formatPath`M${from[0]} ${from[1]}L${to[0]} ${to[1]}`, stroke, from, to);
  }

  /** Adds an arrowhead at `tip` that points away from `from`. Returns the end of its shaft. */
  addArrowhead(from: Point, tip: Point, { color = BLACK, width = 1.1 }: Stroke): Point {
    const distance = Math.hypot(tip[0] - from[0], tip[1] - from[1]);
    const [dx, dy] = [(tip[0] - from[0]) / distance, (tip[1] - from[1]) / distance];
    const [length, halfWidth] = [5.5 + width, 2.2 + width / 2];
    const [x, y] = [tip[0] - dx * length, tip[1] - dy * length];
    const d = formatPath`M${tip[0]} ${tip[1]}L${x - dy * halfWidth} ${y + dx * halfWidth}L${x + dy * halfWidth} ${y - dx * halfWidth}Z`;
    this.addShape("path", { d, fill: color }, tip);
    return [x + dx, y + dy];
  }

  /** Adds one line of text, centred vertically on `y`. */
  addText(text: string, [x, y]: Point, style: TextStyle = {}): void {
    if (text === "") return;
    const { size = FONT_SIZE.body, color = BLACK, bold, anchor = "middle", hasBackground } = style;
    const width = measureTextWidth(text, size, bold);
    const left = x - width * getAnchorFraction(anchor);
    const [top, height] = [y - 0.6 * size, 1.2 * size];
    const background = { x: left - 1, y: top, width: width + 2, height, fill: "#fff" };
    if (hasBackground) this.texts.push(formatElement("rect", background));
    const attributes = {
      x,
      y: y + 0.35 * size,
      "font-size": size,
      "font-weight": bold ? "bold" : undefined,
      "text-anchor": anchor === "middle" ? undefined : anchor,
      fill: color === BLACK ? undefined : color,
    };
    this.texts.push(formatElement("text", attributes, escapeMarkup(text)));
    this.extendBounds(getCorners(left, top, width, height));
  }

  private wrapLines(text: string, size: number, bold: boolean): string[] {
    const width = Math.max(MIN_WRAP_WIDTH, this.right - this.left) / WIDTH_SAFETY_FACTOR;
    return wrapText(text, size, width, bold);
  }

  /** Adds the `sentences` that are not false, in small text below the current contents. */
  addNote(...sentences: (string | false)[]): void {
    const top = this.bottom + 14;
    this.wrapLines(sentences.filter(Boolean).join(" "), FONT_SIZE.small, false).forEach((line, i) =>
      this.addText(line, [this.left, top + 13 * i], { ...SMALL_TEXT, anchor: "start" }),
    );
  }

  /** Adds the title and the sample stamp, and returns the markup. */
  finish({ options, sample }: { options: PictureOptions; sample: boolean }): SvgFragment {
    if (options.title) {
      const style = { size: FONT_SIZE.title, bold: true, anchor: "start" } as const;
      const lines = this.wrapLines(options.title, style.size, true);
      const top = this.top - 18 * lines.length;
      lines.forEach((line, i) => this.addText(line, [this.left, top + 18 * i], style));
    }
    if (sample) {
      const corner: Point = [this.right, this.bottom + 14];
      this.addText(SAMPLE_STAMP, corner, { ...SMALL_TEXT, color: RED, anchor: "end" });
    }
    const margin = getMaxWidth(options) < Infinity ? MARGIN.page : MARGIN.screen;
    const transform = formatPath`translate(${margin - this.left} ${margin - this.top})`;
    const content = this.shapes.join("") + this.texts.join("");
    return {
      width: this.right - this.left + 2 * margin,
      height: this.bottom - this.top + 2 * margin,
      content: formatElement("g", { transform, fill: BLACK, "text-anchor": "middle" }, content),
    };
  }
}
