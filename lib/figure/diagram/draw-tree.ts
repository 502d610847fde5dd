import clamp from "lodash/clamp";
import max from "lodash/max";
import sumBy from "lodash/sumBy";
import type { Point } from "../geometry";
import { groupInOrder } from "../rows";
import type { SvgFragment } from "../svg";
import { measureTextWidth } from "../text/measure";
import { BLACK, BLUE, ERROR_COLORS, FONT_SIZE, GREY } from "../theme";
import { orientWords } from "./direction";
import { Drawing, getMaxWidth } from "./drawing";
import type { TreeDiagram } from "./tree";
import type { TreeNode } from "./tree-nodes";

/** The largest of these gaps at which the tree fits the page is used. */
const NODE_GAPS = [12, 8, 4];
const LEVEL_HEIGHT = 34;
const BOX_PADDING = 3;
const TREE_GAP = 20;
/** The width at which a row of trees wraps if the page has no fixed width. */
const DEFAULT_ROW_WIDTH = 680;

export const CAPTIONS = { predicted: "Predicted", gold: "Gold" };

/** A node with its `children` in visual order, and its depth as `level`. */
export interface DisplayNode extends TreeNode {
  children: number[];
  level: number;
}

interface TreeLayout {
  nodes: (DisplayNode & { x: number })[];
  width: number;
  maxLevel: number;
}

/** The nodes of each tree in the diagram. */
export function getDisplayTrees({ rows, options }: TreeDiagram): DisplayNode[][] {
  return groupInOrder(rows, (node) => node.tree).map((tree) => {
    const nodes = tree.map((node): DisplayNode => ({ ...node, children: [], level: 0 }));
    const words = nodes.filter((node) => node.isWord);
    const forms = words.map((word) => word.label);
    const { isRightToLeft, displayWords } = orientWords(forms, options.direction);
    words.forEach((word, i) => (word.label = displayWords[i]));
    for (const node of nodes.slice(1)) {
      nodes[node.parent].children.push(node.node);
      node.level = nodes[node.parent].level + 1;
    }
    if (isRightToLeft) for (const node of nodes) node.children.reverse();
    return nodes;
  });
}

function measureLabel({ label, isWord, error }: DisplayNode): number {
  const size = isWord ? FONT_SIZE.body : FONT_SIZE.label;
  return measureTextWidth(label, size) + (error ? 2 * BOX_PADDING : 0);
}

function layOutTree(tree: DisplayNode[], gap: number): TreeLayout {
  const nodes = tree.map((node) => ({
    ...node,
    ...{ minWidth: measureLabel(node) + gap, width: 0, childrenWidth: 0, left: 0, x: 0 },
  }));
  const bottomUp = [...nodes].reverse();
  for (const node of bottomUp) {
    node.childrenWidth = sumBy(node.children, (child) => nodes[child].width);
    node.width = Math.max(node.minWidth, node.childrenWidth);
  }
  for (const node of nodes) {
    let left = node.left + (node.width - node.childrenWidth) / 2;
    for (const child of node.children.map((index) => nodes[index])) {
      child.left = left;
      left += child.width;
    }
  }
  for (const node of bottomUp) {
    const [first, last] = [node.children[0], node.children.at(-1)!].map((index) => nodes[index]?.x);
    const middle = node.children.length > 0 ? (first + last) / 2 : node.left + node.width / 2;
    const margin = node.minWidth / 2;
    node.x = clamp(middle, node.left + margin, node.left + node.width - margin);
  }
  return { nodes, width: nodes[0].width, maxLevel: max(nodes.map((node) => node.level))! };
}

function drawLabel(drawing: Drawing, node: DisplayNode, [x, y]: Point): void {
  if (node.isWord) return drawing.addText(node.label, [x, y], { color: BLUE });
  const color = node.error ? ERROR_COLORS[node.error] : BLACK;
  drawing.addText(node.label, [x, y], { size: FONT_SIZE.label, color });
  if (!node.error) return;
  const style = { fill: "#fff", stroke: color, "stroke-width": 1.1, rx: 2 };
  const dashes = { "stroke-dasharray": node.error === "wrong" ? "3 2" : undefined };
  const width = measureLabel(node);
  drawing.addRect([x - width / 2, y - 8], width, 16, { ...style, ...dashes });
}

function drawLayout(drawing: Drawing, { nodes, maxLevel }: TreeLayout, [left, top]: Point): void {
  const stroke = { color: GREY, width: 1 };
  /** The end of an edge: above (`side` -1) or below (1) the label, or its centre if it is empty. */
  const getAnchor = (node: (typeof nodes)[number], side: number, level = node.level): Point => [
    left + node.x,
    top + level * LEVEL_HEIGHT + (node.label || node.error ? 9 * side : 0),
  ];
  for (const node of nodes) {
    drawLabel(drawing, node, getAnchor(node, 0, node.isWord ? maxLevel : node.level));
    if (node.parent === -1) continue;
    drawing.addLine(getAnchor(nodes[node.parent], 1), getAnchor(node, -1), stroke);
    if (node.isWord && node.level < maxLevel) {
      drawing.addLine(getAnchor(node, -1), getAnchor(node, -1, maxLevel), stroke);
    }
  }
  const { tree, x } = nodes[0];
  const caption = { size: FONT_SIZE.label, bold: true };
  if (typeof tree === "string") drawing.addText(CAPTIONS[tree], [left + x, top - 20], caption);
}

export function drawTree(diagram: TreeDiagram): SvgFragment {
  const maxWidth = getMaxWidth(diagram.options);
  const trees = getDisplayTrees(diagram);
  const spacings = NODE_GAPS.map((gap) => trees.map((tree) => layOutTree(tree, gap)));
  const layouts =
    spacings.find((spacing) => spacing.every(({ width }) => width <= maxWidth)) ?? spacings.at(-1)!;
  const rowWidth = maxWidth < Infinity ? maxWidth : DEFAULT_ROW_WIDTH;
  const drawing = new Drawing();
  let [left, top, bottom] = [0, 0, 0];
  for (const layout of layouts) {
    if (left > 0 && left + layout.width > rowWidth) [left, top] = [0, bottom + TREE_GAP];
    drawLayout(drawing, layout, [left, top]);
    left += layout.width + TREE_GAP;
    bottom = Math.max(bottom, top + (layout.maxLevel + 1) * LEVEL_HEIGHT);
  }
  drawing.addNote(
    diagram.rows.some((node) => node.error === "wrong") && "Dashed box: not in the gold tree.",
    diagram.rows.some((node) => node.error === "missed") && "Solid box: missed.",
  );
  return drawing.finish(diagram);
}
