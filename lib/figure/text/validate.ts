import { getCorners, type Point, transformToRoot } from "../geometry";
import { getExtent } from "../numbers";
import type { Page } from "../page";
import { extractTexts } from "../svg";
import type { TextBlock } from "./layout";
import { shapeText } from "./shape";

/** The typical extent of letters above and below the baseline, in ems. */
const [ASCENT, DESCENT] = [0.72, 0.18];

const MAX_LISTED_ITEMS = 12;

export function formatList(items: string[]): string {
  const ellipsis = items.length > MAX_LISTED_ITEMS ? ", …" : "";
  return items.slice(0, MAX_LISTED_ITEMS).join(", ") + ellipsis;
}

/** A message that lists the characters in `svg` that no active font has, if there are any. */
export function describeMissingGlyphs(svg: string): string | undefined {
  const runs = extractTexts(svg).flatMap((text) => shapeText(text).filter((run) => !run.font));
  const names = [...new Set(runs.flatMap((run) => [...run.text]))].map(
    (char) => `${char} (U+${char.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")})`,
  );
  if (names.length === 0) return undefined;
  return `no font has ${formatList(names)}. Add a font file that does to fallbackFonts.`;
}

/** Separating axis test for two rectangles, each given by its corners in cyclic order. */
export function rectanglesIntersect(a: Point[], b: Point[]): boolean {
  const axes = [a, b].flatMap(([p, q, r]) => [
    [q[0] - p[0], q[1] - p[1]],
    [r[0] - q[0], r[1] - q[1]],
  ]);
  return axes.every(([dx, dy]) => {
    const project = (corners: Point[]): number[] => corners.map(([x, y]) => x * dx + y * dy);
    const [[minA, maxA], [minB, maxB]] = [a, b].map(project).map(getExtent);
    return minA < maxB && minB < maxA;
  });
}

/** Describes the first text that extends past the page or overlaps other text, if any. */
export function describeCollision(blocks: TextBlock[], page: Page): string | undefined {
  const boxes = blocks.flatMap(({ element, lines }) =>
    lines.map((line) => {
      const [{ x: left, y, size }, last] = [line[0], line.at(-1)!];
      const right = last.x + last.width * last.size;
      const box = getCorners(left, y - ASCENT * size, right - left, (ASCENT + DESCENT) * size);
      const corners = transformToRoot(box, element);
      const [minX, maxX] = getExtent(corners.map(([x]) => x));
      return { text: element.textContent, corners, minX, maxX };
    }),
  );
  boxes.sort((a, b) => a.minX - b.minX);
  for (const [i, { text, corners, maxX }] of boxes.entries()) {
    if (corners.some(([x, y]) => x < 0 || x > page.width || y < 0 || y > page.height)) {
      return `"${text}" extends past the page`;
    }
    for (let j = i + 1; boxes[j]?.minX < maxX; j++) {
      if (rectanglesIntersect(corners, boxes[j].corners))
        return `"${text}" overlaps "${boxes[j].text}"`;
    }
  }
  return undefined;
}
