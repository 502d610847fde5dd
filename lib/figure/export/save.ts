import { extname } from "node:path";
import once from "lodash/once";
import { writeAtomically } from "../../platform/atomic-file";
import { logWarning } from "../figure";
import { formatArcsLatex } from "../latex/dependency";
import { findUnsupportedCharacters } from "../latex/escape";
import { formatTreeLatex } from "../latex/forest";
import { type Figure, isFigure, type Picture, toPortableSvg } from "../picture";
import { restyle, type Style } from "../restyle";
import { formatTableLatex, formatTableMarkdown } from "../table/formats";
import { withFonts } from "../text/fonts";
import { describeMissingGlyphs, formatList } from "../text/validate";
import { toCsv } from "./csv";
import { toPdf } from "./pdf";
import { toPng } from "./png";
import { fitToPaper, type Rendering, renderPicture } from "./rendering";

export type Contents = string | Buffer;
export type Exporters = Record<string, () => Contents | Promise<Contents>>;

export class MissingGlyphError extends Error {}

function createPictureExporters(picture: Picture, isForPrint: boolean): Exporters {
  const render = once(() => {
    const rendering = renderPicture(picture);
    const { warning } = rendering;
    if (warning) logWarning(picture, `${warning}. Increase width or height, or shorten the text.`);
    return rendering;
  });
  const renderAllGlyphs = (): Rendering => {
    const missing = withFonts(picture.options, () => describeMissingGlyphs(render().svg));
    if (missing) throw new MissingGlyphError(`Cannot draw this ${picture.kind}: ${missing}`);
    return render();
  };
  return {
    ".svg": () => toPortableSvg(picture, render()),
    ".pdf": () => toPdf(isForPrint ? fitToPaper(picture, renderAllGlyphs()) : renderAllGlyphs()),
    ".png": () => withFonts(picture.options, () => toPng(renderAllGlyphs())),
  };
}

const LATEX_FORMATTERS = {
  table: formatTableLatex,
  arcDiagram: formatArcsLatex,
  treeDiagram: formatTreeLatex,
};

function toLatex(figure: Figure): string {
  const latex = LATEX_FORMATTERS[figure.kind as keyof typeof LATEX_FORMATTERS](figure as never);
  const missing = formatList(findUnsupportedCharacters(latex));
  const advice = "See treelab's docs/latex.md for LuaLaTeX.";
  if (missing) logWarning(figure, `pdfLaTeX lacks ${missing}. ${advice}`);
  return latex;
}

/** The function that renders each extension of `figure`. `isForPrint` applies `fitToPaper`. */
export function createExporters(figure: Figure, isForPrint = false): Exporters {
  return {
    ...(figure.kind !== "table" && createPictureExporters(figure, isForPrint)),
    ...(figure.kind in LATEX_FORMATTERS && { ".tex": () => toLatex(figure) }),
    ...(figure.kind === "table" && { ".md": () => formatTableMarkdown(figure) }),
    ".csv": () => toCsv(figure),
  };
}

/**
 * Saves a picture as .svg, .pdf or .png, a tree or table as .tex, a table as .md, and the data of
 * any as .csv. `style` changes the figure's options for this file.
 *
 * @example
 * await saveFigure(curves, "paper/curves.pdf", { preset: "column", font: "serif" });
 */
export async function saveFigure(figure: Figure, path: string, style: Style = {}): Promise<void> {
  if (!isFigure(figure) || typeof path !== "string") {
    throw new TypeError("saveFigure takes a plot, diagram or table, and a path.");
  }
  const exporters = createExporters(restyle(figure, style));
  const exporter = exporters[extname(path).toLowerCase()];
  if (!exporter) {
    const extensions = Object.keys(exporters).join(", ");
    throw new Error(`Cannot save ${path}: a ${figure.kind} needs one of ${extensions}.`);
  }
  await writeAtomically(path, await exporter());
}
