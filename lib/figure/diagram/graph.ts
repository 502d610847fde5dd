import { checkChoice } from "../../validation/options";
import * as option from "../../validation/schema";
import { createFigure, type FigureData, PICTURE_SCHEMA } from "../figure";
import type { Point } from "../geometry";
import type { SvgFragment } from "../svg";
import { measureTextWidth } from "../text/measure";
import { BLACK, BLUE, FONT_SIZE, GREY, SMALL_TEXT, tintColor } from "../theme";
import { Drawing, formatPath } from "./drawing";

export interface GraphNode {
  id: string;
  /** In units of `spacing`. y increases downwards. */
  x: number;
  y: number;
  /** Default: `id`. A node with an empty label is drawn small, like a factor. */
  label?: string;
  /** Default "circle". A square widens to fit its label, and "none" draws only the label. */
  shape?: "circle" | "square" | "none";
  filled?: boolean;
  /** Small text below the node. */
  note?: string;
}

export interface GraphEdge {
  from: string;
  to: string;
  label?: string;
  arrow?: boolean;
  dashed?: boolean;
  /** Curvature to the left, as a fraction of the edge's length. 0.2 separates opposite arrows. */
  bend?: number;
}

const GRAPH_SCHEMA = {
  ...PICTURE_SCHEMA,
  /** Pixels per unit of the nodes' `x` and `y`. Default 70. */
  spacing: option.positive().default(70),
  /** The default of each edge's `arrow`. */
  arrows: option.boolean(),
};

export type GraphOptions = option.Options<typeof GRAPH_SCHEMA>;

export type GraphDiagram = FigureData<
  "graphDiagram",
  GraphOptions & { nodes: readonly GraphNode[] },
  GraphEdge
>;

/** Draws nodes at fixed positions, and the edges between them. */
export function graphDiagram(
  nodes: readonly GraphNode[],
  edges: readonly GraphEdge[],
  options: GraphOptions = {},
): GraphDiagram {
  option.parseOptions("graphDiagram", GRAPH_SCHEMA, options);
  if (nodes.length === 0) throw new RangeError("graphDiagram needs at least one node.");
  const positions = new Map<string, string>();
  for (const { id, x, y, shape } of nodes) {
    checkChoice("shape", shape, ["circle", "square", "none"]);
    if (positions.has(id)) throw new Error(`graphDiagram: two nodes have the id "${id}".`);
    if (!Number.isFinite(x + y)) throw new RangeError(`graphDiagram: "${id}" needs an x and a y.`);
    positions.set(id, `${x},${y}`);
  }
  for (const { from, to } of edges) {
    const unknown = [from, to].find((id) => !positions.has(id));
    if (unknown !== undefined) throw new Error(`graphDiagram: no node has the id "${unknown}".`);
    if (positions.get(from) === positions.get(to)) {
      throw new RangeError(`graphDiagram: the edge from "${from}" to "${to}" has zero length.`);
    }
  }
  return createFigure("graphDiagram", edges, { ...options, nodes });
}

interface NodeLayout extends GraphNode {
  label: string;
  centre: Point;
  halfWidth: number;
  halfHeight: number;
}

function layOutNode(node: GraphNode, spacing: number): NodeLayout {
  const { label = node.id, shape = "circle" } = node;
  const halfWidth = label ? Math.max(14, measureTextWidth(label, FONT_SIZE.label) / 2 + 5) : 7;
  const halfHeight = shape === "circle" || !label ? halfWidth : shape === "square" ? 14 : 10;
  const centre: Point = [node.x * spacing, node.y * spacing];
  return { ...node, label, shape, centre, halfWidth, halfHeight };
}

/** The point at which the ray from the node's centre to `target` crosses its border. */
function intersectBorder({ centre, ...node }: NodeLayout, target: Point): Point {
  const [dx, dy] = [target[0] - centre[0], target[1] - centre[1]];
  const [xRatio, yRatio] = [Math.abs(dx) / node.halfWidth, Math.abs(dy) / node.halfHeight];
  const ratio = node.shape === "circle" ? Math.hypot(xRatio, yRatio) : Math.max(xRatio, yRatio);
  return [centre[0] + dx / ratio, centre[1] + dy / ratio];
}

function getMidpoint([x1, y1]: Point, [x2, y2]: Point): Point {
  return [(x1 + x2) / 2, (y1 + y2) / 2];
}

function drawEdge(drawing: Drawing, from: NodeLayout, to: NodeLayout, edge: GraphEdge): void {
  const [[x1, y1], [x2, y2]] = [from.centre, to.centre];
  const bend = edge.bend ?? 0;
  const control: Point = [(x1 + x2) / 2 + bend * (y2 - y1), (y1 + y2) / 2 - bend * (x2 - x1)];
  const start = intersectBorder(from, bend ? control : to.centre);
  const tip = intersectBorder(to, bend ? control : from.centre);
  const stroke = { color: GREY, dashed: edge.dashed };
  const end = edge.arrow ? drawing.addArrowhead(bend ? control : start, tip, stroke) : tip;
  const chordMiddle = getMidpoint(start, tip);
  const [cx, cy] = bend ? control : chordMiddle;
  const middle = getMidpoint(chordMiddle, [cx, cy]);
  const d = formatPath`M${start[0]} ${start[1]}Q${cx} ${cy} ${end[0]} ${end[1]}`;
  drawing.addPath(d, stroke, middle);
  drawing.addText(edge.label ?? "", middle, { size: FONT_SIZE.small, hasBackground: true });
}

function drawNode(drawing: Drawing, node: NodeLayout): void {
  const { centre, halfWidth, halfHeight, shape, label } = node;
  const [x, y] = centre;
  const fill = !node.filled ? "#fff" : label ? tintColor(BLUE, 0.2) : BLACK;
  const rx = shape === "circle" ? halfWidth : 1.5;
  const style =
    shape === "none" ? { fill: "none" } : { fill, stroke: BLACK, "stroke-width": 1.1, rx };
  drawing.addRect([x - halfWidth, y - halfHeight], 2 * halfWidth, 2 * halfHeight, style);
  drawing.addText(label, centre, { size: FONT_SIZE.label });
  const noteStyle = { ...SMALL_TEXT, hasBackground: true };
  drawing.addText(node.note ?? "", [x, y + halfHeight + 10], noteStyle);
}

export function drawGraph(diagram: GraphDiagram): SvgFragment {
  const { spacing, arrows } = option.resolveOptions(GRAPH_SCHEMA, diagram.options);
  const byId = new Map(diagram.options.nodes.map((node) => [node.id, layOutNode(node, spacing)]));
  const drawing = new Drawing();
  for (const edge of diagram.rows) {
    const arrow = edge.arrow ?? arrows;
    drawEdge(drawing, byId.get(edge.from)!, byId.get(edge.to)!, { ...edge, arrow });
  }
  for (const node of byId.values()) drawNode(drawing, node);
  return drawing.finish(diagram);
}
