// Plotly does not check tick labels for overlap, so candidate ticks are tested here first. The step
// sizes follow its `autoTicks`.
import clamp from "lodash/clamp";
import memoize from "lodash/memoize";
import range from "lodash/range";
import { formatNumber } from "../numbers";
import { measureMaxWidth, measureTextWidth } from "../text/measure";
import { FONT_SIZE } from "../theme";
import { type Axis, type Direction, type PlotlyObject, toAxisFraction } from "./axis";

/** Plotly axis options, the tick values that they produce, and the width of each label. */
interface TickCandidate {
  options: PlotlyObject;
  values: number[];
  measureLabel(value: number): number;
}

const { label: LABEL } = FONT_SIZE;
const LABEL_GAP = 4;
const PIXELS_PER_TICK = { x: 80, y: 40 };
/** A log axis has ticks at powers of ten above `many` decades, and linear steps up to `few`. */
const DECADES = { many: 3, few: 0.75 };
const PLAIN_DIGITS = 6;

/** Equal decimals in all ticks. By default Plotly mixes 0.5 with 0.51, and writes 12k. */
const LINEAR_FORMAT = {
  exponentformat: "power",
  minexponent: PLAIN_DIGITS,
  separatethousands: true,
  tickformatstops: [1, 2, 3].map((digits) => ({
    dtickrange: [Number(`0.9e-${digits}`), Number(`6e-${digits}`)],
    value: `,.${digits}f`,
  })),
};
const LOG_FORMAT = { tickformat: `,.${PLAIN_DIGITS + 1}~g` };

const getExponent = (value: number): number => Math.floor(Math.log10(Math.abs(value)));
const getSpan = ([from, to]: number[]): number => Math.abs(to - from);
const countDecades = (axis: Axis): number => (axis.isLog ? getSpan(axis.range) : 0);
const getBounds = (axis: Axis): number[] =>
  axis.range.map((bound) => (axis.isLog ? 10 ** bound : bound));

const getNumberFormat = memoize(
  (digits: number, isPlain: boolean) =>
    new Intl.NumberFormat("en-US", {
      notation: isPlain ? "standard" : "scientific",
      minimumFractionDigits: digits,
      maximumFractionDigits: digits,
    }),
  (...settings) => settings.join(),
);

/** The width of `value`, formatted to the precision of `step`. */
function measureNumber(value: number, step = value): number {
  const isPlain = value === 0 || Math.abs(getExponent(value)) <= PLAIN_DIGITS;
  const digits = clamp((isPlain ? 0 : getExponent(value)) - getExponent(step), 0, 12);
  const text = getNumberFormat(digits, isPlain).format(value);
  return measureTextWidth(text.replaceAll("-", "−").replace("E", "×10"), LABEL);
}

/** Plotly scales a power of ten by 1.25, and its exponent by a further 0.7. */
function measurePower(exponents: number[]): number {
  const texts = exponents.map((exponent) => formatNumber(exponent, 0));
  return 1.25 * (measureTextWidth("10", LABEL) + measureMaxWidth(texts, 0.7 * LABEL));
}

/** The approximate width of the longest tick label on `axis`. */
export function measureTicks(axis: Axis): number {
  const [bounds, decades] = [getBounds(axis), countDecades(axis)];
  const widths = (axis.dataTicks ?? []).map((value) => measureNumber(value, 1));
  if (decades > DECADES.many) return Math.max(...widths, measurePower(axis.range));
  const step = decades > DECADES.few ? undefined : getSpan(bounds) / 6;
  return Math.max(...widths, ...bounds.map((bound) => measureNumber(bound, step)));
}

function listMultiples(bounds: number[], step: number): number[] {
  const first = Math.ceil(Math.min(...bounds) / step);
  const count = Math.floor(Math.max(...bounds) / step) - first + 1;
  return range(Math.max(0, count)).map((i) => (first + i) * step);
}

/** Plotly's default tick count, then fewer. Unlike `tickvals`, `nticks` adapts to zooming. */
function listLinearTicks(axis: Axis, defaultCount: number): TickCandidate[] {
  const bounds = getBounds(axis);
  return [undefined, 4, 3, 2, 1].map((nticks) => {
    const roughStep = getSpan(bounds) / ((nticks ?? defaultCount) * (axis.isLog ? 1.5 : 1));
    const unit = 10 ** getExponent(roughStep);
    const step = unit * ([2, 5].find((multiple) => multiple > roughStep / unit) ?? 10);
    return {
      options: { ...(axis.isLog ? LOG_FORMAT : LINEAR_FORMAT), nticks },
      values: listMultiples(bounds, step),
      measureLabel: (value) => measureNumber(value, step),
    };
  });
}

function listPowerTicks(axis: Axis): TickCandidate[] {
  return [6, 4, 3, 2].map((count) => {
    const dtick = Math.ceil(getSpan(axis.range) / count);
    return {
      options: { dtick, exponentformat: "power" },
      values: listMultiples(axis.range, dtick).map((exponent) => 10 ** exponent),
      measureLabel: (value) => measurePower([Math.log10(value)]),
    };
  });
}

/** In order: ticks at 1, 2, 5 in each decade; at 1, 3; at 1; and only the first and last. */
function listDecadeTicks(axis: Axis): TickCandidate[] {
  const [low, high] = getBounds(axis).sort((a, b) => a - b);
  const listValues = (...digits: number[]): number[] =>
    range(getExponent(low), getExponent(high) + 1)
      .flatMap((exponent) => digits.map((digit) => Number(`${digit}e${exponent}`)))
      .filter((value) => low <= value && value <= high);
  const dense = listValues(1, 2, 5);
  const sparse = [listValues(1, 3), listValues(1), [dense[0], dense.at(-1)!]];
  return [dense, ...sparse.filter(({ length }) => length > 1)].map((values) => ({
    options: { ...LOG_FORMAT, ...(values === dense ? { dtick: "D2" } : { tickvals: values }) },
    values,
    measureLabel: measureNumber,
  }));
}

function listTickCandidates(axis: Axis, direction: Direction, length: number): TickCandidate[] {
  const decades = countDecades(axis);
  if (decades > DECADES.many) return listPowerTicks(axis);
  if (decades > DECADES.few) return listDecadeTicks(axis);
  return listLinearTicks(axis, clamp(length / PIXELS_PER_TICK[direction], 4, 9) + 1);
}

/** The densest ticks whose labels do not overlap on a numeric axis of `length` pixels. */
export function chooseTicks(axis: Axis, direction: Direction, length: number): PlotlyObject {
  const candidates = listTickCandidates(axis, direction, length);
  const { dataTicks: values } = axis;
  if (values) {
    const options = { tickvals: values, tickformat: ",d" };
    candidates.unshift({ options, values, measureLabel: (value) => measureNumber(value, 1) });
  }
  const hasNoOverlap = ({ values, measureLabel }: TickCandidate): boolean =>
    values.slice(1).every((value, i) => {
      const span = getSpan([value, values[i]].map((tick) => toAxisFraction(axis, tick)));
      const size = direction === "x" ? (measureLabel(value) + measureLabel(values[i])) / 2 : LABEL;
      return length * span >= size + LABEL_GAP;
    });
  return (candidates.find(hasNoOverlap) ?? candidates.at(-1)!).options;
}
