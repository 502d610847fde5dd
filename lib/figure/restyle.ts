import { parseOptions } from "../validation/schema";
import { createFigure, PICTURE_SCHEMA } from "./figure";
import { type Figure, isPlot } from "./picture";
import type { AnyPlotOptions } from "./plot/options";
import { createPlot } from "./plot/plots";
import type { TableOptions } from "./table/options";
import { table } from "./table/table";

/** Any option of a plot or table; for a diagram, its name, title, size and fonts. */
export type Style = Partial<AnyPlotOptions> | TableOptions;

function recreateFigure(figure: Figure, style: Style): object {
  const options = { ...figure.options, ...style };
  if (figure.kind === "table") return table(figure.rows, options);
  if (isPlot(figure)) return createPlot(figure.kind, figure.rows, options as AnyPlotOptions);
  parseOptions(`The style of ${figure.kind}`, PICTURE_SCHEMA, style);
  return createFigure(figure.kind, figure.rows, options);
}

/** Copies `figure`, with `style` merged over its options. A new `preset` resets its size. */
export function restyle<Kind extends Figure>(figure: Kind, style: Style): Kind {
  if (typeof style !== "object" || style === null) {
    throw new TypeError(`style must be an object, such as { preset: "column" }, got ${style}.`);
  }
  const size = "preset" in style && { width: undefined, height: undefined, fontSize: undefined };
  return { ...recreateFigure(figure, { ...size, ...style }), sample: figure.sample } as Kind;
}
