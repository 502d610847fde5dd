import { expect, test } from "vitest";
import { arcDiagram, toSvg } from "..";
import { parseSvg } from "../svg.testing";
import { measureAdvance, wrapText } from "./measure";
import { shapeText } from "./shape";
import { withFonts } from "./fonts";
import { layOutText } from "./layout";

const getGlyphs = (text) => shapeText(text).flatMap((run) => run.layout.glyphs);
const toVisualOrder = (text) =>
  getGlyphs(text)
    .map((glyph) => String.fromCodePoint(...glyph.codePoints))
    .join("");

test("Arabic letters are joined, right to left", () => {
  // The final, medial and initial forms of beh.
  expect(getGlyphs("ببب").map((glyph) => glyph.name)).toEqual(["uniFE90", "uniFE92", "uniFE91"]);
});

test("numbers and Latin words keep their order inside Arabic, and brackets are mirrored", () => {
  expect(toVisualOrder("باب ١٢ (ab) 34")).toBe("34 (ab) ١٢ باب");
  expect(toVisualOrder("see אב גד!")).toBe("see דג בא!");
});

test("vowel marks are kept, and have no width", () => {
  expect(getGlyphs("كَتَبَ")).toHaveLength(6);
  expect(measureAdvance("كَتَبَ", 10)).toBeCloseTo(measureAdvance("كتب", 10));
});

test("each character uses the first font that has it", () => {
  const fonts = withFonts({ font: "serif" }, () =>
    shapeText("a茶ب한").map((run) => run.font?.postscriptName),
  );
  expect(fonts).toEqual(["Tinos-Regular", "NotoSansSC-Regular", "DejaVuSansCondensed", undefined]);
});

test("Chinese wraps without spaces", () => {
  expect(wrapText("我们喜欢这本书", 10, 41)).toEqual(["我们喜欢", "这本书"]);
});

test("an SVG has outlines of Chinese and Arabic, and keeps their text", () => {
  const texts = [...parseSvg(toSvg(arcDiagram(["tea", "茶", "شاي"]))).querySelectorAll("text")];
  const outlined = texts.filter((text) => text.previousElementSibling?.querySelector("path"));
  expect(outlined.map((text) => text.textContent)).toEqual(["茶", "شاي"]);
  expect(texts.filter((text) => text.getAttribute("opacity") === "0")).toEqual(outlined);
});

test("an entity does not split a right-to-left line", () => {
  const svg = '<svg><text x="0" y="0">אב &amp; גד</text></svg>';
  const [line] = layOutText(svg).blocks[0].lines;
  expect(line.map((run) => run.text)).toEqual(shapeText("אב & גד").map((run) => run.text));
});
