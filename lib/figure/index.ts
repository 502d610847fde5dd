import { setProgressDisplay } from "../experiment";
import { isInKernel } from "./notebook/kernel";
import { createProgressView } from "./notebook/progress";

export { dataFrame } from "./data-frame";
export { alignmentDiagram, type AlignmentOptions } from "./diagram/alignment";
export { arcDiagram, type ArcDiagramOptions } from "./diagram/arcs";
export { chartDiagram, type ChartOptions } from "./diagram/chart";
export { graphDiagram, type GraphEdge, type GraphNode, type GraphOptions } from "./diagram/graph";
export { treeDiagram, type TreeDiagramOptions } from "./diagram/tree";
export { loadFigure, publishRecords, redrawPublished } from "./export/publish";
export { saveFigure } from "./export/save";
export { literal, markdown } from "./notebook/markdown";
export { show } from "./notebook/show";
export type { PageOptions } from "./page";
export { type Figure, toSvg } from "./picture";
export {
  barPlot,
  type BarPlotOptions,
  forestPlot,
  heatmap,
  type HeatmapOptions,
  linePlot,
  type LinePlotOptions,
  scatterPlot,
  type ScatterPlotOptions,
  type SeriesPlotOptions,
} from "./plot/plots";
export { restyle, type Style } from "./restyle";
export type { TableOptions } from "./table/options";
export { table } from "./table/table";

if (isInKernel()) setProgressDisplay(createProgressView);
