// After an intended change of appearance, run `npx vitest run lib/figure/snapshots --update` and
// inspect the new files. Text is measured in the bundled fonts, so system fonts have no effect.
import { expect, test } from "vitest";
import { toSvg } from ".";
import { GALLERY } from "./gallery.testing";

test.each([
  ["line-plot", GALLERY.curves],
  ["bar-plot", GALLERY.bars],
  ["heatmap", GALLERY.heatmap],
  ["arc-diagram", GALLERY.errors],
  ["tree-diagram", GALLERY.tree],
  ["alignment-diagram", GALLERY.alignment],
  ["chart-diagram", GALLERY.chart],
  ["graph-diagram", GALLERY.graph],
])("%s matches its stored SVG", async (name, createFigure) => {
  await expect(toSvg(createFigure())).toMatchFileSnapshot(`snapshots/${name}.svg`);
});
