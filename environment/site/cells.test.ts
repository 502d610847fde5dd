import { JSDOM } from "jsdom";
import { expect, test } from "vitest";
import {
  createCodeCell,
  createDirectory,
  createNotebook,
  createMarkdownCell,
} from "../project.testing";
import { createNotebookArticle } from "./articles";
import { bundleStyles } from "./assets";

function renderDocument(cells, directory = ".", targets = {}) {
  const result = { notebook: createNotebook(...cells), parameters: { path: "<i>a</i>" } };
  const { body } = createNotebookArticle(
    { notebooks: directory },
    result,
    new Map(Object.entries(targets)),
  );
  return new JSDOM(body.text).window.document;
}
const withOutputs = (cell, ...outputs) => ({ ...cell, outputs });

test("mathematics is typeset, in collapsed text too, with fonts that are in the style sheet", () => {
  const document = renderDocument([
    createMarkdownCell(
      "## On $a_1$\n\n$$\\sum_i b_i$$\n\n<details><summary>Why</summary>\n\n$c$\n\n</details>",
    ),
  ]);
  const formulas = [...document.querySelectorAll("article annotation")];
  expect(formulas.map((formula) => formula.textContent.trim())).toEqual([
    "a_1",
    "\\sum_i b_i",
    "c",
  ]);
  expect(document.querySelector("details .katex")).not.toBeNull();
  expect(new Set(bundleStyles().match(/url\(.{5}/g))).toEqual(new Set(["url(data:"]));
});

test("code, printed text and parameters are escaped, and a solution is collapsed", () => {
  const printed = { output_type: "stream", name: "stdout", text: "\x1b[31m<i>b</i>" };
  const document = renderDocument([
    withOutputs(createCodeCell(`const s = "<i>";`, "solution"), printed),
  ]);
  expect(document.querySelector("i")).toBeNull();
  expect(document.querySelector("details:not([open]) .hljs-keyword").textContent).toBe("const");
  expect(document.querySelector("details .stdout").textContent).toBe("<i>b</i>");
});

test("figures, attachments and images beside the notebook are all embedded", () => {
  const svg = "<svg/>";
  const data = { "application/vnd.plotly.v1+json": {}, "image/svg+xml": svg };
  const attachments = { "b.svg": { "image/svg+xml": [svg] } };
  const document = renderDocument(
    [
      withOutputs(createCodeCell("plot"), { output_type: "display_data", data }),
      { ...createMarkdownCell("![](a%20b.svg) ![](attachment:b.svg)"), attachments },
    ],
    createDirectory({ "a b.svg": svg }),
  );
  expect([...document.images].map(({ src }) => src)).toEqual(
    Array(3).fill(`data:image/svg+xml;base64,${btoa(svg)}`),
  );
});

test("links resolve to the site's pages, and one with no target is plain text", () => {
  const urls = ["b%20%25.ipynb#Why-EM?", "../docs/a.md", "#Again", "x.ts", "https://a.test/b.md"];
  const document = renderDocument(
    [
      createMarkdownCell("## Again"),
      createMarkdownCell(`## Again\n\n${urls.map((to) => `[link](${to})`).join(" ")}`),
    ],
    ".",
    { "notebooks/b %.ipynb": "notebooks/b %.html", "docs/a.md": "docs/a.html" },
  );
  expect([...document.querySelectorAll("p a")].map((link) => link.getAttribute("href"))).toEqual([
    "b%20%25.html#why-em",
    "../docs/a.html",
    "#again",
    null,
    "https://a.test/b.md",
  ]);
  expect([...document.querySelectorAll("h2")].map(({ id }) => id)).toEqual(["again", "again-1"]);
});
