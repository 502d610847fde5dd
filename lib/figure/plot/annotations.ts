import sortBy from "lodash/sortBy";
import { roundLength } from "../svg";
import { measureAdvance } from "../text/measure";
import { BLACK, FONT_SIZE, RED, SAMPLE_STAMP, SMALL_TEXT } from "../theme";
import { type PlotlyObject, toAxisFraction, toAxisUnits } from "./axis";
import { assignLabelTiers, type Frame, type Panel } from "./frame";
import type { ResolvedPlot } from "./marks";
import { escapePlotly, getLineHeight, joinPlotlyLines } from "./text";

/** A position on one axis: Plotly's `ref`, coordinate, `anchor`, and `shift` in pixels. */
type Position = [ref: string, value: number, anchor: string, shift?: number];

function createAnnotation(
  text: string,
  font: object,
  [xref, x, xanchor, xshift]: Position,
  [yref, y, yanchor, yshift]: Position,
): PlotlyObject {
  const position = { xref, x, xanchor, xshift, yref, y, yanchor, yshift };
  return { text, font, showarrow: false, borderpad: 0, ...position };
}

/** The shift of each of `positions` that keeps adjacent ones at least `distance` apart. */
function computeShifts(positions: number[], distance: number): number[] {
  const shifts = positions.map(() => 0);
  let previous = -Infinity;
  for (const i of sortBy([...positions.keys()], (index) => positions[index])) {
    previous = Math.max(positions[i], previous + distance);
    shifts[i] = previous - positions[i];
  }
  const excess = Math.max(0, ...shifts) / 2;
  return shifts.map((shift) => roundLength(shift - excess));
}

/** Reference labels are outside the panel, so that they cannot cover data. */
function createReferenceLabels({ options }: ResolvedPlot, frame: Frame, panel: Panel): object[] {
  const { width, height } = frame.panelSize;
  const references = options.references ?? [];
  const lineHeight = getLineHeight(SMALL_TEXT.size);
  const tiers = assignLabelTiers(options, panel.x, width);
  const topLabels = references.flatMap((line, i): object[] => {
    if (!("x" in line) || !line.label) return [];
    const middle = toAxisFraction(panel.x, line.x) * width;
    const halfWidth = measureAdvance(line.label, SMALL_TEXT.size) / 2;
    const shift = Math.max(0, halfWidth - middle) - Math.max(0, middle + halfWidth - width);
    const x: Position = [panel.xref, toAxisUnits(panel.x, line.x), "center", roundLength(shift)];
    const y: Position = [`${panel.yref} domain`, 1, "bottom", tiers[i] * lineHeight];
    return [createAnnotation(escapePlotly(line.label), SMALL_TEXT, x, y)];
  });
  if (!panel.isLastInRow) return topLabels;
  const yLines = references.flatMap((line) => ("y" in line && line.label ? line : []));
  const heights = yLines.map((line) => toAxisFraction(panel.y, line.y) * height);
  const shifts = computeShifts(heights, lineHeight);
  const sideLabels = yLines.map((line, i) => {
    const x: Position = [`${panel.xref} domain`, 1, "left", 3];
    const y: Position = [panel.yref, toAxisUnits(panel.y, line.y), "middle", shifts[i]];
    return createAnnotation(escapePlotly(line.label!), SMALL_TEXT, x, y);
  });
  return [...topLabels, ...sideLabels];
}

/** The title, the sample stamp, the facet titles and the reference labels. */
export function createAnnotations(plot: ResolvedPlot, frame: Frame): object[] {
  const { margin, title, panels } = frame;
  const heading = createAnnotation(
    `<b>${joinPlotlyLines(title)}</b>`,
    { size: FONT_SIZE.title, color: BLACK },
    ["paper", 0, "left", 9 - margin.l],
    ["paper", 1, "top", margin.t - 6],
  );
  const stamp = createAnnotation(
    SAMPLE_STAMP,
    { ...SMALL_TEXT, color: RED },
    ["paper", 1, "right", margin.r - 9],
    ["paper", 0, "bottom", 5 - margin.b],
  );
  const facetTitles = panels.map(({ xref, yref }, i) =>
    createAnnotation(
      joinPlotlyLines(frame.facetTitles[i]),
      { size: FONT_SIZE.body, color: BLACK },
      [`${xref} domain`, 0.5, "center"],
      [`${yref} domain`, 1, "bottom", frame.referenceHeight + 2],
    ),
  );
  return [
    ...(title.length > 0 ? [{ ...heading, align: "left" }] : []),
    ...(plot.sample ? [stamp] : []),
    ...(plot.options.facet ? facetTitles : []),
    ...panels.flatMap((panel) => createReferenceLabels(plot, frame, panel)),
  ];
}
