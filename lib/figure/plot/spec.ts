import mergeWith from "lodash/mergeWith";
import { withFonts } from "../text/fonts";
import type { PlotlyObject } from "./axis";
import { computeFrame } from "./frame";
import { createLayout } from "./layout";
import { resolvePlot } from "./marks";
import type { Plot } from "./options";
import { createTraces } from "./traces";

export interface PlotlySpec {
  data: PlotlyObject[];
  layout: PlotlyObject;
  config: PlotlyObject;
}

/** Appends annotations and shapes, which keeps the sample stamp, and replaces other arrays. */
function mergeArrays(generated: unknown, override: unknown, key: string): unknown {
  if (!Array.isArray(generated) || !Array.isArray(override)) return undefined;
  return key === "annotations" || key === "shapes" ? [...generated, ...override] : override;
}

/** Converts a plot to Plotly's JSON. */
export function createPlotlySpec(figure: Plot): PlotlySpec {
  return withFonts(figure.options, () => {
    const plot = resolvePlot(figure);
    const frame = computeFrame(plot);
    const data = createTraces(plot, frame);
    const layout = mergeWith(createLayout(plot, frame), plot.options.layout, mergeArrays);
    const config = { displaylogo: false, toImageButtonOptions: { format: "svg" } };
    return JSON.parse(JSON.stringify({ data, layout, config }));
  });
}
