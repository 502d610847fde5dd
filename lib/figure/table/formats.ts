import unzip from "lodash/unzip";
import type { Row } from "../../experiment";
import { escapeLatex, formatLatexFragment } from "../latex/escape";
import { escapeMarkup } from "../svg";
import { SAMPLE_STAMP } from "../theme";
import { createGrid } from "./grid";
import type { ResultTable } from "./options";

const HEADER_RULE = "border-bottom:1px solid";

/** Escapes text for a notebook's HTML. Wrapping `$` and `\` in spans hides them from MathJax. */
export function escapeHtml(text: string): string {
  return escapeMarkup(text).replace(/[$\\]/g, "<span>$&</span>");
}

export interface FormattedColumn {
  header: string;
  isNumeric: boolean;
  cells: string[];
}

/** A booktabs-style table. Headers, cells and `notes` are HTML, and are not escaped. */
export function formatHtmlTable(columns: FormattedColumn[], notes: string[]): string {
  const styles = columns.map(({ isNumeric }) => `text-align:${isNumeric ? "right" : "left"}`);
  const formatRow = (tag: string, cells: string[], style = ""): string => {
    const elements = cells.map((cell, i) => `<${tag} style="${styles[i]}">${cell}</${tag}>`);
    return `<tr${style && ` style="${style}"`}>${elements.join("")}</tr>`;
  };
  const caption = notes.filter(Boolean).join(" · ");
  const headers = columns.map((column) => column.header);
  const body = unzip(columns.map((column) => column.cells)).map((cells) => formatRow("td", cells));
  return (
    '<table style="border-collapse:collapse;border-top:2px solid;border-bottom:2px solid;' +
    'margin:0.5em 0;table-layout:auto;font-variant-numeric:tabular-nums">' +
    (caption && `<caption style="caption-side:top;text-align:left">${caption}</caption>`) +
    `<thead>${formatRow("th", headers, HEADER_RULE)}</thead><tbody>${body.join("")}</tbody></table>`
  );
}

/** `markBold` receives escaped text, and `markInterval` an unescaped pair of numbers. */
function formatColumns(
  table: ResultTable,
  escape: (text: string) => string = String,
  markBold: (text: string) => string = String,
  markInterval: (text: string) => string = String,
): FormattedColumn[] {
  return createGrid(table).map(({ header, isNumeric, cells }) => ({
    header: escape(header),
    isNumeric,
    cells: cells.map(({ text, isBest, intervalText }) => {
      const value = isBest ? markBold(escape(text)) : escape(text);
      return intervalText ? `${value} ${markInterval(intervalText)}` : value;
    }),
  }));
}

export function formatTableHtml(table: ResultTable): string {
  const markInterval = (text: string): string =>
    `<small style="white-space:nowrap">${text}</small>`;
  const columns = formatColumns(table, escapeHtml, (text) => `<b>${text}</b>`, markInterval);
  const stamp = table.sample ? `<i>${SAMPLE_STAMP}</i>` : "";
  return formatHtmlTable(columns, [escapeHtml(table.options.title ?? ""), stamp]);
}

/** The rows, header first, with each column padded to a fixed width. */
function alignColumns(columns: FormattedColumn[]): string[][] {
  const padded = columns.map(({ header, isNumeric, cells }) => {
    const width = cells.reduce((length, text) => Math.max(length, text.length), header.length);
    return [header, ...cells].map((text) => text[isNumeric ? "padStart" : "padEnd"](width));
  });
  return unzip(padded);
}

export function formatTableText(table: ResultTable): string {
  const lines = alignColumns(formatColumns(table)).map((cells) => cells.join("  ").trimEnd());
  return [table.options.title, ...lines, table.sample && SAMPLE_STAMP].filter(Boolean).join("\n");
}

/** A `tabular` environment, to `\input` inside the document's own `table` and caption. */
export function formatTableLatex(table: ResultTable): string {
  const markInterval = (text: string): string => `{\\footnotesize ${escapeLatex(text)}}`;
  const columns = formatColumns(table, escapeLatex, (text) => `\\textbf{${text}}`, markInterval);
  const formatRow = (cells: string[]): string => `${cells.join(" & ")} \\\\`;
  const stamp = `\\multicolumn{${columns.length}}{r}{\\footnotesize\\emph{${SAMPLE_STAMP}}}`;
  return formatLatexFragment("booktabs", [
    `\\begin{tabular}{${columns.map((column) => (column.isNumeric ? "r" : "l")).join("")}}`,
    "\\toprule",
    formatRow(columns.map((column) => column.header)),
    "\\midrule",
    ...unzip(columns.map((column) => column.cells)).map(formatRow),
    "\\bottomrule",
    ...(table.sample ? [formatRow([stamp])] : []),
    "\\end{tabular}",
  ]);
}

function escapeMarkdown(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, " ").replace(/[\\`*_[\]<>&|~$#]|:(?=\/\/)/g, "\\$&");
}

/** A pipe table, for GitHub and Jupyter. */
export function formatTableMarkdown(table: ResultTable): string {
  const columns = formatColumns(table, escapeMarkdown, (text) => `**${text}**`);
  for (const { isNumeric, cells } of columns) cells.unshift(isNumeric ? "--:" : ":--");
  const lines = alignColumns(columns).map((cells) => `| ${cells.join(" | ")} |`);
  const title = table.options.title && `**${escapeMarkdown(table.options.title.trim())}**`;
  const blocks = [title, lines.join("\n"), table.sample && `_${SAMPLE_STAMP}_`];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

/** The header and the unrounded rows. Each interval becomes a low and a high column. */
export function getTableCells(table: ResultTable): Row[string][][] {
  return unzip(
    createGrid(table).flatMap(({ header, cells }) => [
      [header, ...cells.map((cell) => cell.value)],
      ...(cells.some((cell) => cell.interval) ? ["low", "high"] : []).map((end, i) => [
        `${header} ${end}`,
        ...cells.map((cell) => cell.interval?.[i] ?? null),
      ]),
    ]),
  );
}
