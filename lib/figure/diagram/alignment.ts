import maxBy from "lodash/maxBy";
import sortBy from "lodash/sortBy";
import sum from "lodash/sum";
import * as option from "../../validation/schema";
import { createFigure, type FigureData, PICTURE_SCHEMA } from "../figure";
import type { Point } from "../geometry";
import { formatNumber } from "../numbers";
import type { SvgFragment } from "../svg";
import { measureTextWidth } from "../text/measure";
import { BLUE, FONT_SIZE, SMALL_TEXT } from "../theme";
import { orientWords } from "./direction";
import { createWeightedStroke, Drawing } from "./drawing";
import { getMaxWeight, isVisible, requireShape, WEIGHT_SCHEMA, type Weights } from "./weights";

const ALIGNMENT_SCHEMA = {
  ...PICTURE_SCHEMA,
  ...WEIGHT_SCHEMA,
  /** Labels the links with their weights. Default: if there are at most 12, and not all are 1. */
  numbers: option.boolean(),
};

export type AlignmentOptions = option.Options<typeof ALIGNMENT_SCHEMA>;

type WeightSource = Weights | readonly (readonly number[])[] | ((i: number, j: number) => number);

interface Link {
  top: number;
  bottom: number;
  weight: number;
}

export type AlignmentDiagram = FigureData<
  "alignmentDiagram",
  AlignmentOptions & { top: readonly string[]; bottom: readonly string[] },
  Link
>;

const HEIGHT = 96;
const GAP = 32;
const LABEL_WIDTH = 26;
const MAX_NUMBERED_LINKS = 12;
/** Candidate positions of a label along its link, in order of preference. */
const LABEL_FRACTIONS = [0.5, 0.35, 0.65, 0.2, 0.8];

function toWeights(weights: WeightSource): Weights {
  if (typeof weights === "function") return { at: weights };
  if (!("length" in weights)) return weights;
  return { shape: [weights.length, weights[0]?.length ?? 0], at: (i, j) => weights[i][j] };
}

/** Two rows of words, with a line from `top[i]` to `bottom[j]` whose width shows weight (i, j). */
export function alignmentDiagram(
  top: readonly string[],
  bottom: readonly string[],
  weights: WeightSource,
  options: AlignmentOptions = {},
): AlignmentDiagram {
  const { threshold } = option.parseOptions("alignmentDiagram", ALIGNMENT_SCHEMA, options);
  if (top.length === 0 || bottom.length === 0) {
    throw new RangeError("alignmentDiagram needs words in both rows.");
  }
  const table = toWeights(weights);
  requireShape("alignmentDiagram", table, [top.length, bottom.length]);
  const links = top
    .flatMap((_, i) => bottom.map((_, j) => ({ top: i, bottom: j, weight: table.at(i, j) })))
    .filter((link) => isVisible(link.weight, threshold));
  return createFigure("alignmentDiagram", links, { ...options, top, bottom });
}

/** Draws `words` evenly spaced over `width`, and returns their centres. */
function drawWords(drawing: Drawing, words: readonly string[], width: number, y: number): number[] {
  const { isRightToLeft, displayWords } = orientWords(words);
  const widths = displayWords.map((word) => measureTextWidth(word));
  const gap = (width - sum(widths)) / words.length;
  return displayWords.map((word, i) => {
    const offset = sum(widths.slice(0, i)) + widths[i] / 2 + (i + 0.5) * gap;
    const x = isRightToLeft ? width - offset : offset;
    drawing.addText(word, [x, y]);
    return x;
  });
}

export function drawAlignment(diagram: AlignmentDiagram): SvgFragment {
  const { rows: links, options } = diagram;
  const { decimals } = option.resolveOptions(WEIGHT_SCHEMA, options);
  const rows = [options.top, options.bottom];
  const measureSlot = (word: string): number => Math.max(36, measureTextWidth(word)) + GAP;
  const width = Math.max(...rows.map((words) => sum(words.map(measureSlot))));
  const drawing = new Drawing();
  const centres = [-12, HEIGHT + 12].map((y, row) => drawWords(drawing, rows[row], width, y));
  const getLinkPoint = ({ top, bottom }: Link, fraction: number): Point => [
    centres[0][top] + fraction * (centres[1][bottom] - centres[0][top]),
    fraction * HEIGHT,
  ];
  const sortedLinks = sortBy(links, (link) => Math.abs(link.weight));
  const maxWeight = getMaxWeight(links);
  for (const link of sortedLinks) {
    const stroke = createWeightedStroke(link.weight / maxWeight, BLUE);
    drawing.addLine(getLinkPoint(link, 0), getLinkPoint(link, 1), stroke);
  }

  const isNumbered = links.length <= MAX_NUMBERED_LINKS && links.some((link) => link.weight !== 1);
  const labelPoints: Point[] = [];
  for (const link of (options.numbers ?? isNumbered) ? [...sortedLinks].reverse() : []) {
    const computeClearance = (fraction: number): number => {
      const [x, y] = getLinkPoint(link, fraction);
      const others = links.filter((other) => other !== link);
      const labels = labelPoints.filter((point) => Math.abs(point[1] - y) < FONT_SIZE.body);
      return Math.min(
        LABEL_WIDTH,
        ...others.map((other) => Math.abs(getLinkPoint(other, fraction)[0] - x)),
        ...labels.map((point) => Math.abs(point[0] - x) - LABEL_WIDTH),
      );
    };
    const position = getLinkPoint(link, maxBy(LABEL_FRACTIONS, computeClearance)!);
    labelPoints.push(position);
    const style = { ...SMALL_TEXT, color: BLUE, hasBackground: true };
    drawing.addText(formatNumber(link.weight, decimals), position, style);
  }
  return drawing.finish(diagram);
}
