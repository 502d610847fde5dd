import { extractTexts, formatElement, roundLength } from "../svg";
import { layOutText, type PositionedRun, type TextBlock } from "./layout";
import { shapeText } from "./shape";

function formatRunPath({ font, layout, x, y, size, fill, opacity }: PositionedRun): string {
  if (!font || !layout) return "";
  const scale = size / font.unitsPerEm;
  let advance = 0;
  const glyphs = layout.glyphs.map((glyph, i) => {
    const { xAdvance, xOffset, yOffset } = layout.positions[i];
    const [left, baseline] = [x + (advance + xOffset) * scale, y - yOffset * scale];
    advance += xAdvance;
    return glyph.path.scale(scale, -scale).translate(left, baseline).toSVG();
  });
  const style = { fill, "fill-opacity": opacity < 1 ? roundLength(opacity) : undefined };
  return formatElement("path", { d: glyphs.join(""), ...style });
}

/** Converts text to paths. Each `<text>` is kept, transparent, for searching and copying. */
export function outlineText(svg: string, filter?: (block: TextBlock) => boolean): string {
  const { root, blocks } = layOutText(svg);
  for (const { element: text, lines } of filter ? blocks.filter(filter) : blocks) {
    const transform = text.getAttribute("transform") ?? undefined;
    const paths = formatElement("g", { transform }, lines.flat().map(formatRunPath).join(""));
    text.insertAdjacentHTML("beforebegin", paths);
    text.setAttribute("opacity", "0");
  }
  return root.outerHTML;
}

/**
 * Outlines the text that a viewer might lack the font for, or order incorrectly. Text with a glyph
 * that the active fonts lack is left to the viewer.
 */
export function outlineNonPortableText(svg: string): string {
  if (extractTexts(svg).every((text) => shapeText(text).every((run) => run.isPortable))) return svg;
  return outlineText(svg, ({ lines }) => {
    const runs = lines.flat();
    return runs.every((run) => run.font) && runs.some((run) => !run.isPortable);
  });
}
