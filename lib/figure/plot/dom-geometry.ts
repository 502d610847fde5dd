// Plotly positions labels with the DOM's measurement methods, which linkedom does not implement.
import map from "lodash/map";
import { requireLazily } from "../../platform/lazy-require";
import {
  applyTransform,
  getAnchorFraction,
  getCorners,
  type Point,
  transformToRoot,
} from "../geometry";
import { getExtent } from "../numbers";
import { measureAdvance } from "../text/measure";

const ASCENT = 0.93;
const DESCENT = 0.24;

function readNumber(node: Element, attribute: string): number {
  return parseFloat(node.getAttribute(attribute) ?? "") || 0;
}

function getTextCorners(text: SVGElement): Point[] {
  if (!text.textContent) return [];
  const size = parseFloat(text.style.fontSize);
  const spans = [...text.children].filter((child) => child.getAttribute("class") === "line");
  const lines = spans.length > 0 ? spans : [text];
  const isBold = text.innerHTML.includes("font-weight:bold");
  const width = Math.max(...lines.map((line) => measureAdvance(line.textContent!, size, isBold)));
  const left = readNumber(text, "x") - width * getAnchorFraction(text.getAttribute("text-anchor"));
  const lastLineOffset = lines.length > 1 ? readNumber(lines.at(-1)!, "dy") : 0;
  const height = size * (ASCENT + DESCENT + lastLineOffset);
  return getCorners(left, readNumber(text, "y") - ASCENT * size, width, height);
}

/** The corners of the text and rectangles in `node`, in its own coordinates. */
function collectCorners(node: Element): Point[] {
  if (node.localName === "text") return getTextCorners(node as SVGElement);
  if (node.localName === "rect") {
    const read = (name: string): number => readNumber(node, name);
    return getCorners(read("x"), read("y"), read("width"), read("height"));
  }
  return [...node.children].flatMap((child) => applyTransform(collectCorners(child), child));
}

function getBoundingBox(points: Point[]): Omit<DOMRect, "toJSON"> {
  const [[left, right], [top, bottom]] = [0, 1].map((axis) => getExtent(map(points, axis)));
  return { x: left, y: top, left, top, right, bottom, width: right - left, height: bottom - top };
}

function parsePath(node: Element): Pick<SVGPathElement, "getTotalLength" | "getPointAtLength"> {
  return new (requireLazily("svg-path-properties").svgPathProperties)(node.getAttribute("d"));
}

/** Mixed into `SVGElement.prototype`. */
export const SVG_GEOMETRY = {
  getTotalLength(this: Element): number {
    return parsePath(this).getTotalLength();
  },
  getPointAtLength(this: Element, length: number): { x: number; y: number } {
    return parsePath(this).getPointAtLength(length);
  },
  getBBox(this: Element): Omit<DOMRect, "toJSON"> {
    return getBoundingBox(collectCorners(this));
  },
  getBoundingClientRect(this: Element): Omit<DOMRect, "toJSON"> {
    return getBoundingBox(transformToRoot(collectCorners(this), this));
  },
};
