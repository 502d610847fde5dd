import { JSDOM } from "jsdom";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { toCsv } from "../export/csv";
import { MARKUP_STRINGS } from "../gallery.testing";
import { formatTableHtml, formatTableLatex, formatTableMarkdown, formatTableText } from "./formats";
import { table } from "./table";

const longRows = [
  { language: "en", K: 4, uas: 91.26, range: [90.5, 92] },
  { language: "en", K: 1, uas: 91.34, range: [90, 92.5] },
  { language: "cs", K: 4, uas: -0.01, range: null },
];
const pivot = { rows: "language", columns: "K", values: "uas" };
const getBoldTexts = (figure) =>
  [...JSDOM.fragment(formatTableHtml(figure)).querySelectorAll("b")].map((b) => b.textContent);

test("long rows pivot to booktabs, in order of appearance, with ties in bold", () => {
  const options = { pivot, best: "max", bestIn: "row", intervals: { uas: "range" } };
  expect(formatTableLatex(table(longRows, { ...options, headers: { 4: "K = 4" } })))
    .toBe(String.raw`% Needs \usepackage{booktabs}.
\begin{tabular}{lrr}
\toprule
language & K = 4 & 1 \\
\midrule
en & \textbf{91.3} {\footnotesize {[}90.5, 92.0]} & \textbf{91.3} {\footnotesize {[}90.0, 92.5]} \\
cs & \textbf{0.0} & -- \\
\bottomrule
\end{tabular}
`);
});

test("best applies only to the named columns", () => {
  expect(getBoldTexts(table(longRows, { best: { uas: "max" }, decimals: 2 }))).toEqual(["91.34"]);
  expect(getBoldTexts(table(longRows, { best: { uas: "min" }, decimals: 2 }))).toEqual(["−0.01"]);
});

test("a single decimals value does not apply to integer columns", () => {
  expect(formatTableText(table(longRows.slice(0, 1), { columns: ["K", "uas"], decimals: 3 }))).toBe(
    "K     uas\n4  91.260",
  );
});

test("the CSV is unrounded, with intervals in their own columns", () => {
  expect(toCsv(table(longRows.slice(1), { intervals: { uas: "range" } }))).toBe(
    "language,K,uas,uas low,uas high\nen,1,91.34,90,92.5\ncs,4,-0.01,,\n",
  );
});

test("rows that map to one cell are rejected unless averaged", () => {
  const seeds = [1, 4].map((uas) => ({ language: "en", K: 1, uas }));
  expect(() => table(seeds, { pivot })).toThrow("2 rows map to the cell language = en, K = 1");
  expect(toCsv(table(seeds, { pivot, average: true }))).toBe("language,1\nen,2.5\n");
});

test("users' text stays text in HTML, LaTeX and CSV", () => {
  const figure = table(MARKUP_STRINGS.map((text) => ({ ["__proto__"]: text })));
  const cells = JSDOM.fragment(formatTableHtml(figure)).querySelectorAll("th, td");
  expect([...cells].map((cell) => cell.textContent)).toEqual(["__proto__", ...MARKUP_STRINGS]);
  expect(formatTableLatex(figure))
    .toContain(String.raw`\textless{}b\textgreater{}x\textless{}/b\textgreater{} \\
a \& \&amp; b \\
50\% \%\{x\} \\
a\_b \textbackslash{}c \$d\$ \\`);
  expect(toCsv(figure)).toContain("\n'=1+1\n");
});

test("Markdown reads back as the same cells, with the best in bold", () => {
  const texts = [...MARKUP_STRINGS, "a|b", "\\|", "\\", "*a* `b` [c](d) ~~e~~", "https://a.org"];
  const rows = texts.map((text, i) => ({ text, uas: i + 0.5, range: [i, i + 1] }));
  const figure = table(rows, { best: "min", intervals: { uas: "range" }, decimals: 1 });
  const page = JSDOM.fragment(new MarkdownIt({ html: true }).render(formatTableMarkdown(figure)));
  const queryTexts = (selector) =>
    [...page.querySelectorAll(selector)].map((cell) => cell.textContent);
  expect(queryTexts("td:first-child")).toEqual(texts);
  expect(queryTexts("td:last-child")[0]).toBe("0.5 [0.0, 1.0]");
  expect(queryTexts("td *")).toEqual(["0.5"]);
});

test("a table of sample data is stamped in every format", () => {
  for (const format of [formatTableHtml, formatTableLatex, formatTableMarkdown, formatTableText]) {
    expect(format({ ...table(longRows), sample: true })).toContain("synthetic sample");
    expect(format(table(longRows))).not.toContain("synthetic sample");
  }
});

test("an option that names no column is rejected", () => {
  expect(() => table(longRows, { columns: ["las"] })).toThrow('no column "las"');
  expect(() => table(longRows, { decimals: 1.5 })).toThrow("an integer");
  expect(() => table(longRows, { best: { las: "max" } })).toThrow('no column "las"');
});
