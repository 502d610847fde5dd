// Lays out SVG text for pdfkit and resvg, which both mishandle mixed fonts and directions.
import sumBy from "lodash/sumBy";
import { requireLazily } from "../../platform/lazy-require";
import { getAnchorFraction } from "../geometry";
import { type Run, shapeText } from "./shape";

/** A run whose baseline starts at (x, y), in the coordinates of its `<text>`. */
export interface PositionedRun extends Run {
  x: number;
  y: number;
  size: number;
  fill: string;
  opacity: number;
}

export interface TextBlock {
  element: Element;
  lines: PositionedRun[][];
}

function getInherited(node: Element | null, name: string): string | undefined {
  while (node && !node.hasAttribute(name)) node = node.parentElement;
  return node?.getAttribute(name) ?? undefined;
}

/** Parses a length in pixels, ems or percent of the font size `em`. */
function parseLength(value: string | null, em: number, fallback: number): number {
  if (value === null) return fallback;
  return parseFloat(value) * (value.endsWith("em") ? em : value.endsWith("%") ? em / 100 : 1);
}

/** Implements the subset of SVG text layout that Plotly and the diagrams use: x, y, dy, anchor. */
function layOutLines(text: Element): PositionedRun[][] {
  const lines: PositionedRun[][] = [[]];
  const cursor = { x: 0, y: 0 };
  function visitNode(node: Element, parentSize: number): void {
    const size = parseLength(node.getAttribute("font-size"), parentSize, parentSize);
    if (node.hasAttribute("x")) lines.push([]);
    cursor.x = parseLength(node.getAttribute("x"), size, cursor.x);
    cursor.y = parseLength(node.getAttribute("y"), size, cursor.y);
    cursor.y += parseLength(node.getAttribute("dy"), size, 0);
    const style = {
      bold: /^(bold|[6-9]00)$/.test(getInherited(node, "font-weight") ?? ""),
      italic: getInherited(node, "font-style") === "italic",
    };
    const fill = getInherited(node, "fill") ?? "#000";
    const opacity =
      Number(getInherited(node, "fill-opacity") ?? 1) * Number(getInherited(node, "opacity") ?? 1);
    for (const child of node.childNodes) {
      if (child.nodeType === child.ELEMENT_NODE) visitNode(child as Element, size);
      for (const run of shapeText(child.nodeValue ?? "", style)) {
        lines.at(-1)!.push({ ...run, ...cursor, size, fill, opacity });
        cursor.x += run.width * size;
      }
    }
  }
  visitNode(text, 16);
  const anchorFraction = getAnchorFraction(getInherited(text, "text-anchor"));
  for (const line of lines) {
    const shift = anchorFraction * sumBy(line, (run) => run.width * run.size);
    for (const run of line) run.x -= shift;
  }
  return lines.filter((line) => line.length > 0);
}

/** Parses an SVG that treelab generated, and positions its text in the active fonts. */
export function layOutText(svg: string): { root: Element; blocks: TextBlock[] } {
  const parser: DOMParser = new (requireLazily("linkedom").DOMParser)();
  const root = parser.parseFromString(svg, "image/svg+xml").documentElement;
  root.normalize(); // linkedom splits text nodes at entities, but shaping needs whole lines.
  const texts = [...root.querySelectorAll("text")];
  return { root, blocks: texts.map((element) => ({ element, lines: layOutLines(element) })) };
}
