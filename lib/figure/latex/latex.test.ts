import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import range from "lodash/range";
import { afterAll, expect, test, vi } from "vitest";
import { arcDiagram, saveFigure, table, treeDiagram } from "..";
import { GALLERY } from "../gallery.testing";
import { formatArcsLatex } from "./dependency";
import { findUnsupportedCharacters, escapeLatex } from "./escape";
import { formatTreeLatex } from "./forest";

const directory = mkdtempSync(join(tmpdir(), "treelab-latex-"));
afterAll(() => rmSync(directory, { recursive: true }));

const createPreterminal = (label, word) => ({ label, children: [word] });

test("arcs go from head to dependent, with errors dashed and missed arcs below", () => {
  const latex = formatArcsLatex(GALLERY.errors());
  expect(latex).toMatch(/\\deproot\[.*\]\{1\}\{root\}/);
  expect(latex).toMatch(/\\depedge\[.*dashed.*\]\{2\}\{4\}\{nmod:with\}/);
  expect(latex).toMatch(/\\depedge\[edge below.*\]\{1\}\{4\}\{\}/);
});

test("a tree is nested brackets, with its words on one tier", () => {
  const tree = {
    label: "S",
    children: [createPreterminal("N", "we"), createPreterminal(",", "a=b]")],
  };
  expect(formatTreeLatex(treeDiagram(tree))).toContain(
    "[{S}\n  [{N} [{we}, tier=word]]\n  [{,} [{a=b]}, tier=word]]]\n\\end{forest}",
  );
});

test("Arabic is right-to-left, and characters that pdfLaTeX lacks cause a warning", async () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  const diagram = arcDiagram(["قرأ", "الطالب"], [-1, 0, 1]);
  await saveFigure(diagram, join(directory, "arabic.tex"));
  expect(warn.mock.calls).toEqual([[expect.stringContaining("pdfLaTeX lacks ا")]]);
  expect(formatArcsLatex(diagram)).toMatch(
    /tracinglostchars=3.*\{الطالب\} \\& \{قرأ\}.*depedge.*\{2\}\{1\}/s,
  );
  expect(formatArcsLatex(GALLERY.errors())).not.toContain("tracinglostchars");
});

test("a single Greek letter becomes math, and a Greek word stays text", () => {
  expect(escapeLatex("η και --")).toBe("$\\eta$ και -{}-");
});

const PACKAGES = ["booktabs", "forest", "tikz-dependency"];
const lacksTex =
  spawnSync(
    "kpsewhich",
    PACKAGES.map((name) => `${name}.sty`),
  ).status !== 0;
const lacksPoppler = spawnSync("pdftotext", ["-v"]).error !== undefined;

test.skipIf(lacksTex || lacksPoppler)(
  "a two-column paper compiles, and its words stay text",
  async () => {
    const words = ["<b>", "a&b", "5%", "a_b", "a\\b", "=1+1", "#$~^{", "[x,y]"];
    const heads = [-1, ...words.keys()];
    const supported = range(0xa1, 0x2200)
      .map((point) => String.fromCodePoint(point))
      .filter((char) => findUnsupportedCharacters(escapeLatex(char)).length === 0);
    const figures = {
      "plot.pdf": GALLERY.onePoint(),
      "arcs.tex": {
        ...arcDiagram(words, heads, { labels: words, gold: [-1, 2, 0, ...heads.slice(3)] }),
        sample: true,
      },
      "tree.tex": {
        ...treeDiagram({ label: "", children: words.map((word) => createPreterminal(word, word)) }),
        sample: true,
      },
      "table.tex": table(words.map((word) => ({ word }))),
      "known.tex": table([{ all: supported.join(" ") }]),
    };
    for (const [name, figure] of Object.entries(figures))
      await saveFigure(figure, join(directory, name));
    writeFileSync(
      join(directory, "paper.tex"),
      String.raw`\documentclass[twocolumn]{article}
\usepackage[T1]{fontenc}\usepackage{lmodern,graphicx,${PACKAGES.join(",")}}
\begin{document}\includegraphics[width=\columnwidth]{plot}\par\input{known}\clearpage
\input{arcs}\clearpage\input{tree}\clearpage\input{table}\end{document}`,
    );
    const runProgram = (program, ...args) =>
      execFileSync(program, args, { cwd: directory, encoding: "utf8" });
    runProgram("pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper");
    const pages = runProgram("pdftotext", "paper.pdf", "-").split("\f").slice(1, 4);
    expect(pages.map((page) => words.filter((word) => page.includes(word)))).toEqual([
      words,
      words,
      words,
    ]);
  },
);
