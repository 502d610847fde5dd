import partition from "lodash/partition";
import range from "lodash/range";
import sortBy from "lodash/sortBy";
import { formatNumber } from "../numbers";
import { resolveOptions } from "../../validation/schema";
import type { SvgFragment } from "../svg";
import { measureTextWidth } from "../text/measure";
import { BLACK, BLUE, ERROR_COLORS, FONT_SIZE, SMALL_TEXT } from "../theme";
import type { Arc, ArcDiagram } from "./arcs";
import { orientWords } from "./direction";
import { createWeightedStroke, Drawing, formatPath, getMaxWidth, type Stroke } from "./drawing";
import { getMaxWeight, WEIGHT_SCHEMA } from "./weights";

/** The largest of these gaps at which the sentence fits the page is used. */
const WORD_GAPS = [14, 9, 4];
const ENDPOINT_GAP = 7;
const LEVEL_HEIGHT = 17;
const CORNER_RADIUS = 9;

export interface ArcLayout {
  arc: Arc;
  text: string;
  words: [left: number, right: number];
  level: number;
  /** The horizontal offset of each endpoint from the centre of its word. */
  offsets: [number, number];
}

/** Assigns each arc a level above the shorter arcs that it overlaps. */
function stackArcs(arcs: Arc[], decimals: number): ArcLayout[] {
  const layouts: ArcLayout[] = [];
  for (const arc of sortBy(arcs, ({ head, dependent }) => Math.abs(head - dependent))) {
    const [left, right] = sortBy([arc.head, arc.dependent]);
    const level = layouts
      .filter(({ words }) => words[0] < right && left < words[1])
      .reduce((lowest, below) => Math.max(lowest, below.level + 1), 1);
    const weight = arc.weight === null ? "" : formatNumber(arc.weight, decimals);
    const text = `${arc.label} ${weight}`.trim();
    layouts.push({ arc, text, words: [left, right], level, offsets: [0, 0] });
  }
  return layouts;
}

/** Spaces the endpoints at `word`, tallest in the middle. Returns their total width. */
function spreadEndpoints(layouts: ArcLayout[], word: number): number {
  const isLoop = ({ words }: ArcLayout): boolean => words[0] === words[1];
  const listEndpoints = (end: 0 | 1): { layout: ArcLayout; end: 0 | 1 }[] =>
    sortBy(layouts, isLoop, "level")
      .filter((layout) => layout.words[end] === word)
      .map((layout) => ({ layout, end }));
  const endpoints = [...listEndpoints(1), ...listEndpoints(0).reverse()];
  const getGapAfter = ({ layout, end }: (typeof endpoints)[number]): number =>
    isLoop(layout) && end === 1 ? measureLabel(layout) : ENDPOINT_GAP;
  const width = endpoints.slice(0, -1).reduce((sum, endpoint) => sum + getGapAfter(endpoint), 0);
  let offset = -width / 2;
  for (const endpoint of endpoints) {
    endpoint.layout.offsets[endpoint.end] = offset;
    offset += getGapAfter(endpoint);
  }
  return width;
}

function measureLabel(layout: ArcLayout): number {
  return measureTextWidth(layout.text, FONT_SIZE.small) + 2 * CORNER_RADIUS + 4;
}

function getEndpoints({ words, offsets }: ArcLayout, centres: number[]): [number, number] {
  return [centres[words[0]] + offsets[0], centres[words[1]] + offsets[1]];
}

/** The x of each word: `gap` from the previous word, or further if an arc label needs the width. */
function computeWordCentres(widths: number[], layouts: ArcLayout[], gap: number): number[] {
  const centres = [0];
  for (const word of range(1, widths.length)) {
    const adjacentX = centres[word - 1] + (widths[word - 1] + widths[word]) / 2 + gap;
    const labelMinima = layouts
      .filter(({ words }) => words[0] < word && words[1] === word)
      .map((b) => centres[b.words[0]] + b.offsets[0] + measureLabel(b) - b.offsets[1]);
    centres.push(Math.max(adjacentX, ...labelMinima));
  }
  return centres;
}

/** The centre of the widest segment of the arc that no taller arc crosses. */
function computeLabelX(layout: ArcLayout, layouts: ArcLayout[], centres: number[]): number {
  const [left, right] = sortBy(getEndpoints(layout, centres));
  const crossings = layouts
    .filter((other) => other.level > layout.level)
    .flatMap((other) => getEndpoints(other, centres))
    .filter((x) => left < x && x < right);
  const boundaries = sortBy([left, ...crossings, right]);
  const [widest] = sortBy(range(1, boundaries.length), (i) => boundaries[i - 1] - boundaries[i]);
  return (boundaries[widest - 1] + boundaries[widest]) / 2;
}

function getArcColor({ error, weight }: Arc): string {
  if (error) return ERROR_COLORS[error];
  return weight === null ? BLACK : BLUE;
}

/** The arcs above the words, and the missed arcs, which are drawn below them. */
export function layOutArcs({ rows, options }: ArcDiagram): ArcLayout[][] {
  const { decimals } = resolveOptions(WEIGHT_SCHEMA, options);
  const sides = partition(rows, (arc) => arc.error !== "missed");
  return sides.map((arcs) => stackArcs(arcs, decimals));
}

export function drawArcs(diagram: ArcDiagram): SvgFragment {
  const { rows: arcs, options } = diagram;
  const { isRightToLeft, displayWords } = orientWords(options.words, options.direction);
  const words = ["ROOT", ...displayWords];
  const tags = ["", ...options.tags];
  const maxWeight = getMaxWeight(arcs);
  const sides = layOutArcs(diagram).map((layouts, isBelow) => ({
    layouts,
    base: isBelow ? (tags.some(Boolean) ? 26 : 11) : -11,
    ySign: isBelow ? 1 : -1,
  }));
  const widths = words.map((word, i) =>
    Math.max(
      measureTextWidth(word),
      measureTextWidth(tags[i] ?? "", FONT_SIZE.small),
      ...sides.map(({ layouts }) => spreadEndpoints(layouts, i)),
    ),
  );
  const allLayouts = sides.flatMap(({ layouts }) => layouts);
  const spacings = WORD_GAPS.map((gap) => computeWordCentres(widths, allLayouts, gap));
  const maxSpan = getMaxWidth(options) - (widths[0] + widths.at(-1)!) / 2;
  const centres = spacings.find((spacing) => spacing.at(-1)! <= maxSpan) ?? spacings.at(-1)!;
  const xSign = isRightToLeft ? -1 : 1;

  const drawing = new Drawing();
  words.forEach((word, i) => {
    drawing.addText(word, [xSign * centres[i], 0], i === 0 ? SMALL_TEXT : {});
    drawing.addText(tags[i] ?? "", [xSign * centres[i], 16], SMALL_TEXT);
  });
  for (const { layouts, base, ySign } of sides) {
    for (const layout of layouts) {
      const { arc } = layout;
      const color = getArcColor(arc);
      const stroke: Stroke = {
        ...(arc.weight === null ? { color } : createWeightedStroke(arc.weight / maxWeight, color)),
        dashed: arc.error === "wrong",
      };
      const ends = getEndpoints(layout, centres).map((x) => xSign * x);
      const [from, to] = arc.head < arc.dependent ? ends : ends.reverse();
      const top = base + ySign * (3 + LEVEL_HEIGHT * layout.level);
      const [bend, turn] = [top - ySign * CORNER_RADIUS, Math.sign(to - from) * CORNER_RADIUS];
      const [, end] = drawing.addArrowhead([to, top], [to, base], stroke);
      const d = formatPath`M${from} ${base}V${bend}Q${from} ${top} ${from + turn} ${top}H${to - turn}Q${to} ${top} ${to} ${bend}V${end}`;
      drawing.addPath(d, stroke, [from, base], [to, top]);
      const x = xSign * computeLabelX(layout, layouts, centres);
      drawing.addText(layout.text, [x, top], { ...SMALL_TEXT, color, hasBackground: true });
    }
  }
  drawing.addNote(
    arcs.some((arc) => arc.error === "wrong") && "Dashed: not in the gold tree.",
    sides[1].layouts.length > 0 && "Below: gold arcs missed.",
  );
  return drawing.finish(diagram);
}
