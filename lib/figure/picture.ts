import { type AlignmentDiagram, drawAlignment } from "./diagram/alignment";
import type { ArcDiagram } from "./diagram/arcs";
import { type ChartDiagram, drawChart } from "./diagram/chart";
import { drawArcs } from "./diagram/draw-arcs";
import { drawTree } from "./diagram/draw-tree";
import { drawGraph, type GraphDiagram } from "./diagram/graph";
import type { TreeDiagram } from "./diagram/tree";
import { logWarning } from "./figure";
import { computePageSize, createPage, type Page } from "./page";
import { type Plot, PLOT_SCHEMAS } from "./plot/options";
import { renderPlot } from "./plot/render";
import { createPlotlySpec, type PlotlySpec } from "./plot/spec";
import type { ResultTable } from "./table/options";
import { withFonts } from "./text/fonts";
import { outlineNonPortableText } from "./text/outline";
import { describeMissingGlyphs } from "./text/validate";

type Diagram = ArcDiagram | TreeDiagram | AlignmentDiagram | ChartDiagram | GraphDiagram;
export type Picture = Plot | Diagram;
export type Figure = Picture | ResultTable;

const DIAGRAM_RENDERERS = {
  arcDiagram: drawArcs,
  treeDiagram: drawTree,
  alignmentDiagram: drawAlignment,
  chartDiagram: drawChart,
  graphDiagram: drawGraph,
};
const KINDS = [...Object.keys({ ...PLOT_SCHEMAS, ...DIAGRAM_RENDERERS }), "table"];

export function isFigure(value: unknown): value is Figure {
  const figure = value as Partial<Figure> | null | undefined;
  return (
    KINDS.includes(figure?.kind ?? "") &&
    typeof figure?.sample === "boolean" &&
    Array.isArray(figure.rows)
  );
}

export function isPlot(figure: Figure): figure is Plot {
  return Object.hasOwn(PLOT_SCHEMAS, figure.kind);
}

/** Pass a plot's `spec` to avoid computing it again. */
export function drawPicture(picture: Picture, spec?: PlotlySpec): Page {
  return withFonts(picture.options, () => {
    const fragment = isPlot(picture)
      ? renderPlot(spec ?? createPlotlySpec(picture))
      : DIAGRAM_RENDERERS[picture.kind](picture as never);
    return createPage(fragment, computePageSize(picture.options));
  });
}

/** The SVG of `page`, with outlines for the text that a viewer's fonts might not render. */
export function toPortableSvg(picture: Picture, { svg }: Page): string {
  return withFonts(picture.options, () => {
    const missing = describeMissingGlyphs(svg);
    if (missing) logWarning(picture, `${missing} Until then the SVG relies on its viewer's fonts.`);
    return outlineNonPortableText(svg);
  });
}

/** Renders a plot or diagram as an SVG document. The output is deterministic. */
export function toSvg(picture: Picture): string {
  return toPortableSvg(picture, drawPicture(picture));
}
