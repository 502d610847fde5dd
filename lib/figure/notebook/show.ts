import type { Claim } from "../../experiment";
import { inspect } from "../../platform/builtins";
import type { ClaimsRecord } from "../export/records";
import { drawPicture, type Figure, isFigure, isPlot, toPortableSvg } from "../picture";
import { createPlotlySpec } from "../plot/spec";
import { type DataFrameLike, isDataFrame, toRows } from "../rows";
import { formatTableHtml, formatTableText } from "../table/formats";
import { table } from "../table/table";
import { SAMPLE_STAMP } from "../theme";
import { formatClaimHtml, formatClaimsHtml, formatClaimsText, isClaim } from "./claims";
import { isInKernel, type MimeBundle, RECORD_TYPE, sendDisplayData } from "./kernel";
import { isMarkdown } from "./markdown";

const MAX_FRAME_ROWS = 30;

/** Outside a notebook the bundle has only text, so that nothing is rendered needlessly. */
function bundleFigure(figure: Figure): MimeBundle {
  const { name, title } = figure.options;
  const summary = [figure.kind, title ?? name, figure.sample && SAMPLE_STAMP].filter(Boolean);
  const text = figure.kind === "table" ? formatTableText(figure) : `[${summary.join(", ")}]`;
  const bundle: MimeBundle = { "text/plain": text };
  if (!isInKernel()) return bundle;
  if (figure.kind === "table") bundle["text/html"] = formatTableHtml(figure);
  else {
    const spec = isPlot(figure) ? createPlotlySpec(figure) : undefined;
    if (spec) bundle["application/vnd.plotly.v1+json"] = spec;
    bundle["image/svg+xml"] = toPortableSvg(figure, drawPicture(figure, spec));
  }
  return name === undefined ? bundle : { ...bundle, [RECORD_TYPE]: figure };
}

function bundleDataFrame({ columns, values, index = [] }: DataFrameLike): MimeBundle {
  if (values.length === 0) return { "text/plain": "An empty DataFrame" };
  const labels = index.some((label) => typeof label === "string") ? [""] : [];
  const firstRows = toRows({ columns, values: values.slice(0, MAX_FRAME_ROWS) });
  const rows = firstRows.map((row, i) => ({ "": index[i], ...row }));
  const isTruncated = values.length > MAX_FRAME_ROWS;
  const title = isTruncated ? `The first ${MAX_FRAME_ROWS} of ${values.length} rows` : undefined;
  return bundleFigure(table(rows, { columns: [...labels, ...columns], title }));
}

function bundleClaims(claims: Claim[], html: string): MimeBundle {
  const inputs = claims.map(({ options, rows }) => ({ options, rows }));
  const record: ClaimsRecord = { kind: "claims", claims: inputs };
  return { "text/plain": formatClaimsText(claims), "text/html": html, [RECORD_TYPE]: record };
}

function createBundle(value: unknown): MimeBundle {
  if (isFigure(value)) return bundleFigure(value);
  if (isClaim(value)) return bundleClaims([value], formatClaimHtml(value));
  if (Array.isArray(value) && value.length > 0 && value.every(isClaim)) {
    return bundleClaims(value, formatClaimsHtml(value));
  }
  if (isDataFrame(value)) return bundleDataFrame(value);
  if (isMarkdown(value)) return { "text/plain": value.text, "text/markdown": value.text };
  return { "text/plain": typeof value === "string" ? value : inspect(value, { depth: 4 }) };
}

/**
 * Synchronously displays figures, tables, DataFrames, claims and `markdown`, and any other value as
 * text. Outside a notebook it prints each value as text.
 */
export function show(...values: unknown[]): void {
  for (const value of values) {
    const bundle = createBundle(value);
    if (isInKernel()) sendDisplayData(bundle);
    else console.log(bundle["text/plain"]);
  }
}
