import max from "lodash/max";
import sortBy from "lodash/sortBy";
import type { ArcDiagram } from "../diagram/arcs";
import { orientWords } from "../diagram/direction";
import { type ArcLayout, layOutArcs } from "../diagram/draw-arcs";
import { getMaxWeight } from "../diagram/weights";
import { roundLength } from "../svg";
import { withFonts } from "../text/fonts";
import { measureAdvance } from "../text/measure";
import { escapeLatex, formatLatexFragment } from "./escape";
import { formatStampLines, TIKZ_COLORS } from "./tikz";

// Lengths are in ems of the document's font.
const LEVEL_HEIGHT = 1.25;
const COLUMN_GAP = 0.2;
/** tikz-dependency scales labels by this factor. */
const LABEL_SIZE = 0.7;
const LABEL_MARGINS = 1.1;

/** Inside `deptext`, `\&` ends a cell. */
function escapeCell(text: string): string {
  return escapeLatex(text).replaceAll("\\&", "\\symbol{38}");
}

/** The extra gap after each column that a label between adjacent words needs. */
function computeExtraGaps(
  rows: string[][],
  layouts: ArcLayout[],
  getColumn: (word: number) => number,
): number[] {
  const widths = rows[0].map((_, i) => max(rows.map((row) => measureAdvance(row[i], 1)))!);
  const gaps = widths.map(() => 0);
  for (const { words, text } of layouts.filter(({ words: [a, b] }) => a > 0 && b === a + 1)) {
    const i = Math.min(...words.map(getColumn)) - 1;
    const distance = (widths[i] + widths[i + 1]) / 2 + COLUMN_GAP;
    gaps[i] = Math.max(gaps[i], measureAdvance(text, LABEL_SIZE) + LABEL_MARGINS - distance);
  }
  return gaps;
}

/** A root edge is taller than every arc. Its height is 4 units, from the centre of its word. */
function formatHeightOption({ arc, level }: ArcLayout, side: ArcLayout[]): string {
  if (arc.head > 0) return `edge height=${roundLength(LEVEL_HEIGHT * level)}em`;
  const maxLevel = max(side.filter((other) => other.arc.head > 0).map((other) => other.level)) ?? 0;
  return `edge unit distance=${roundLength((LEVEL_HEIGHT * (maxLevel + 1) + 0.7) / 4)}em`;
}

function formatEdgeOptions(layout: ArcLayout, side: ArcLayout[], maxWeight: number): string {
  const { arc, text } = layout;
  const color = TIKZ_COLORS[arc.error ?? "weighted"];
  const isColored = arc.error !== null || arc.weight !== null;
  const style = [
    isColored && color,
    arc.error === "wrong" && "densely dashed",
    arc.weight !== null && `line width=${roundLength(0.3 + Math.abs(arc.weight) / maxWeight)}pt`,
  ].filter(Boolean);
  const options = [
    arc.error === "missed" && "edge below",
    formatHeightOption(layout, side),
    isColored && `edge style={${style.join(", ")}}, label style={text=${color}}`,
    !text && "hide label",
  ];
  return options.filter(Boolean).join(", ");
}

/** A tikz-dependency environment. Root edges are vertical, following that package's convention. */
export function formatArcsLatex(diagram: ArcDiagram): string {
  const { words, tags } = diagram.options;
  const { isRightToLeft, displayWords } = orientWords(words, diagram.options.direction);
  const getColumn = (word: number): number => (isRightToLeft ? words.length + 1 - word : word);
  const rows = (tags.some(Boolean) ? [displayWords, tags] : [displayWords]).map((row) =>
    isRightToLeft ? [...row].reverse() : row,
  );
  const sides = layOutArcs(diagram);
  const gaps = withFonts({ font: "serif" }, () => computeExtraGaps(rows, sides.flat(), getColumn));
  const lines = rows.map((row, isTags) => {
    const cells = row.map((text, i) => {
      const gap = !isTags && gaps[i - 1] > 0 ? `[${roundLength(gaps[i - 1])}em]` : "";
      return `${i > 0 ? `\\&${gap} ` : ""}{${isTags ? "\\scriptsize " : ""}${escapeCell(text)}}`;
    });
    return `    ${cells.join(" ")} \\\\`;
  });
  const maxWeight = getMaxWeight(diagram.rows);
  // Taller edges are drawn first, so that a label covers any edge that crosses it.
  const edges = sides.flatMap((side) =>
    sortBy(side, ({ arc, level }) => (arc.head === 0 ? -Infinity : -level)).map((layout) => {
      const { head, dependent } = layout.arc;
      const [command, ends] =
        head === 0 ? ["deproot", [dependent]] : ["depedge", [head, dependent]];
      const columns = ends.map((word) => `{${getColumn(word)}}`).join("");
      return `  \\${command}[${formatEdgeOptions(layout, side, maxWeight)}]${columns}{${escapeCell(layout.text)}}`;
    }),
  );
  return formatLatexFragment("tikz-dependency", [
    "\\begin{dependency}[label style={draw=none, inner sep=1.5pt}]",
    `  \\begin{deptext}[column sep=${COLUMN_GAP}em]`,
    ...lines,
    "  \\end{deptext}",
    ...edges,
    ...formatStampLines(diagram),
    "\\end{dependency}",
  ]);
}
