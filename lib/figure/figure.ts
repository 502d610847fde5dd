import { currentScale, type Row } from "../experiment";
import * as option from "../validation/schema";
import { PAGE_SCHEMA } from "./page";
import { type Data, toRows } from "./rows";
import { checkFonts } from "./text/fonts";

export const FIGURE_SCHEMA = {
  /** The stem of its published file names. A figure without a name is shown but not published. */
  name: option.string(),
  title: option.string(),
};

/** The options of every plot and diagram. */
export const PICTURE_SCHEMA = { ...FIGURE_SCHEMA, ...PAGE_SCHEMA };

export type PictureOptions = option.Options<typeof PICTURE_SCHEMA>;

/** Everything needed to render a figure, as plain JSON. */
export interface FigureData<Kind extends string, Options, Item = Row> {
  kind: Kind;
  rows: Item[];
  /** As the caller passed them, without defaults. */
  options: Options;
  /** Whether it was created at `sample` scale, in which case it is rendered with `SAMPLE_STAMP`. */
  sample: boolean;
}

export function createFigure<Kind extends string, Options extends PictureOptions, Item = Row>(
  kind: Kind,
  data: Data,
  options: Options,
): FigureData<Kind, Options, Item> {
  checkFonts(options);
  const rows = toRows(data) as Item[];
  const sample = currentScale() === "sample";
  return { kind, rows, options: JSON.parse(JSON.stringify(options)), sample };
}

export function logWarning(figure: { kind: string; options: PictureOptions }, text: string): void {
  console.warn(`${figure.options.name ?? figure.kind}: ${text}`);
}
