export type Point = readonly [x: number, y: number];

/** The fraction of a text's width that lies left of its `x`, for a value of `text-anchor`. */
export function getAnchorFraction(anchor: string | null | undefined): number {
  return anchor === "middle" ? 0.5 : anchor === "end" ? 1 : 0;
}

/** The corners of a rectangle, clockwise from its top left. */
export function getCorners(x: number, y: number, width: number, height: number): Point[] {
  return [0, 1, 1, 0].map((isRight, i) => [x + isRight * width, i < 2 ? y : y + height]);
}

/** Converts `points` from the coordinates of `node` to those of its parent. */
export function applyTransform(points: Point[], node: Element): Point[] {
  const transforms = [...(node.getAttribute("transform") ?? "").matchAll(/(\w+)\(([^)]*)\)/g)];
  return transforms.reduceRight((result, [, name, list]) => {
    const [a, b, c] = list.split(/[\s,]+/).map(Number);
    return result.map(([x, y]): Point => {
      if (name === "translate") return [x + a, y + (b ?? 0)];
      if (name === "scale") return [x * a, y * (b ?? a)];
      const [cos, sin] = [Math.cos((a * Math.PI) / 180), Math.sin((a * Math.PI) / 180)];
      const [dx, dy] = [x - (b ?? 0), y - (c ?? 0)];
      return [(b ?? 0) + dx * cos - dy * sin, (c ?? 0) + dx * sin + dy * cos];
    });
  }, points);
}

/** Converts `points` from the coordinates of `node` to those of the document's `viewBox`. */
export function transformToRoot(points: Point[], node: Element | null): Point[] {
  return node ? transformToRoot(applyTransform(points, node), node.parentElement) : points;
}
