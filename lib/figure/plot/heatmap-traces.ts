import { chooseDecimals, formatNumber, getExtent, trimPrecision } from "../numbers";
import { measureMaxWidth } from "../text/measure";
import { BLACK, BLUE, FONT_SIZE, RED, tintColor } from "../theme";
import type { PlotlyObject } from "./axis";
import type { TraceContext } from "./frame";
import { escapePlotly } from "./text";

/**
 * A sequential scale, or a diverging one if the range has both signs. Colours behind numbers are
 * light. Without numbers, lightness is monotonic, so that the sign is legible in greyscale.
 */
function createColorScale(low: number, high: number, hasNumbers: boolean): PlotlyObject {
  const maxMagnitude = Math.max(-low, high);
  const darkest = tintColor(BLUE, hasNumbers ? 0.58 : 1);
  const belowZero = hasNumbers ? [tintColor(RED, 0.58), "#f7f7f7"] : ["#ffe08a", "#a0a0a0"];
  const [zmin, zmax, colors] =
    low < 0 && high > 0
      ? [-maxMagnitude, maxMagnitude, [...belowZero, darkest]]
      : [low, high, [tintColor(BLUE, 0.05), darkest]];
  return { zmin, zmax, colorscale: colors.map((color, i) => [i / (colors.length - 1), color]) };
}

export function createHeatmapTraces({ marks, plot, frame }: TraceContext): PlotlyObject[] {
  const { options } = plot;
  const columnCount = plot.categories.x!.length;
  const z = plot.categories.y!.map(() => Array<number | null>(columnCount).fill(null));
  for (const mark of marks) z[mark.y][mark.x] = trimPrecision(mark.value);
  const values = plot.marks.map((mark) => mark.value);
  const [low, high] = getExtent(values);
  const decimals = options.decimals ?? chooseDecimals(values);
  const formatValue = (value: number | null): string =>
    value === null ? "" : formatNumber(value, decimals);
  const labelWidth = measureMaxWidth([low, high].map(formatValue), FONT_SIZE.small) + 4;
  const numbersFit = labelWidth < frame.panelSize.width / columnCount;
  const title = { text: escapePlotly(options.valueTitle ?? options.value!), side: "right" };
  const trace = {
    type: "heatmap",
    z,
    ...createColorScale(low, high, numbersFit),
    xgap: 1,
    ygap: 1,
    hoverongaps: false,
    ...(numbersFit && { text: z.map((row) => row.map(formatValue)), texttemplate: "%{text}" }),
    textfont: { size: FONT_SIZE.small, color: BLACK },
    showscale: marks[0].facet === plot.marks[0].facet,
    colorbar: { title, thickness: 10, outlinewidth: 0, ypad: 0, x: 1 },
  };
  return [trace];
}
