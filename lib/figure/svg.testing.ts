import { JSDOM } from "jsdom";
import { measureAdvance } from "./text/measure";

const { DOMParser } = new JSDOM().window;

/** Throws unless the text is well-formed XML. */
export function parseSvg(svg) {
  const document = new DOMParser().parseFromString(svg, "image/svg+xml");
  if (document.querySelector("parsererror")) throw new Error(document.documentElement.textContent);
  return document.documentElement;
}

export function getTexts(svg) {
  return [...parseSvg(svg).querySelectorAll("text")].map((text) => text.textContent);
}

function toPageCoordinates([x, y], node) {
  for (; node; node = node.parentElement) {
    const steps = [...(node.getAttribute("transform") ?? "").matchAll(/(\w+)\((.*?)\)/g)];
    for (const [, name, list] of steps.reverse()) {
      const [a, b = 0, c = 0] = list.split(/[ ,]+/).map(Number);
      const [cos, sin] = [Math.cos, Math.sin].map((f) => f((a * Math.PI) / 180));
      if (name === "translate") [x, y] = [x + a, y + b];
      else [x, y] = [b + (x - b) * cos - (y - c) * sin, c + (x - b) * sin + (y - c) * cos];
    }
  }
  return [x, y];
}

/** The four corners of each line of text, in page coordinates. */
export function getTextBoxes(root) {
  return [...root.querySelectorAll("text")].flatMap((text) => {
    const size = Number(text.getAttribute("font-size"));
    const anchor = text.closest("[text-anchor]")?.getAttribute("text-anchor") ?? "start";
    const spans = [...text.querySelectorAll(":scope > tspan[x]")];
    return (spans.length > 0 ? spans : [text]).map((line) => {
      const width = measureAdvance(line.textContent, size, text.outerHTML.includes('"bold"'));
      const left =
        Number(line.getAttribute("x")) - width * { start: 0, middle: 0.5, end: 1 }[anchor];
      const y = Number(line.getAttribute("y")) + size * parseFloat(line.getAttribute("dy") ?? "0");
      const [top, bottom] = [y - 0.75 * size, y + 0.2 * size];
      const corners = [
        [left, top],
        [left + width, top],
        [left + width, bottom],
        [left, bottom],
      ];
      return {
        text: line.textContent,
        corners: corners.map((corner) => toPageCoordinates(corner, text)),
      };
    });
  });
}
