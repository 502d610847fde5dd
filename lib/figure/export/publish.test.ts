import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeEach, expect, test, vi } from "vitest";
import { arcDiagram, barPlot, loadFigure, publishRecords, redrawPublished, show, table } from "..";
import { claim, useScale } from "../../experiment";
import { claimOptions, runInCell, rows } from "../notebook/cell.testing";
import { RECORD_TYPE } from "../notebook/kernel";

const root = mkdtempSync(join(tmpdir(), "treelab publish "));
const directory = join(root, "01-notebook");
const results = join(directory, "results.json");
beforeEach(() => rmSync(directory, { recursive: true, force: true }));
afterAll(() => rmSync(root, { recursive: true }));

const readOutput = (name) => readFileSync(join(directory, name), "latin1");
const readAllOutputs = () =>
  Object.fromEntries(readdirSync(directory).map((name) => [name, readOutput(name)]));
const captureRecords = async (...values) =>
  (await runInCell(() => show(...values))).map(({ data }) => data[RECORD_TYPE]);

test("all files are published, and redrawn to the same bytes from the rows alone", async () => {
  useScale("sample");
  const result = claim(claimOptions);
  const records = await captureRecords(
    barPlot(rows, { name: "bars", x: "language", y: "accuracy", series: "init" }),
    arcDiagram(["hi"], [-1, 0], { name: "arcs" }),
    table([...rows, { accuracy: -Infinity }], { name: "scores" }),
    result,
    [result],
  );
  useScale("quick");
  const sweep = {
    kind: "sweep",
    job: "fit",
    scale: "sample",
    runs: 2,
    seeds: [10, 2],
    data: ["d"],
  };
  await publishRecords([...records, sweep], directory, { notebook: "01-notebook" });

  const published = readAllOutputs();
  expect(Object.keys(published).sort().join(" ")).toBe(
    "arcs.csv arcs.pdf arcs.svg arcs.tex bars.csv bars.pdf bars.svg claims.json provenance.json " +
      "results.json scores.csv scores.md scores.tex",
  );
  expect(JSON.parse(published["claims.json"])).toEqual([
    {
      id: result.id,
      source: "paper",
      claim: claimOptions.claim,
      paper: 9.8,
      ours: 6.5,
      interval: result.interval,
      verdict: "reproduced",
    },
  ]);
  expect(JSON.parse(published["provenance.json"])).toMatchObject({
    ...{ notebook: "01-notebook", scale: "sample" },
    ...{ seeds: [2, 10], data: ["d"] },
  });
  expect(published["bars.svg"]).toContain("synthetic sample");

  for (const name of Object.keys(published)) {
    if (!/^(results|provenance)/.test(name)) rmSync(join(directory, name));
  }
  await redrawPublished(directory);
  expect(readAllOutputs()).toEqual(published);
});

test("a PDF has the column width if legible, else the full width, unless width is set", async () => {
  const createWords = (count) => Array(count).fill("word");
  const records = [
    arcDiagram(createWords(3), { name: "short" }),
    arcDiagram(createWords(12), { name: "long" }),
    arcDiagram(createWords(3), { name: "fixed", width: "5cm" }),
  ];
  await publishRecords(records, directory, {});
  const getWidthInCm = (name) =>
    (/MediaBox \[0 0 (\S+)/.exec(readOutput(`${name}.pdf`))[1] / 72) * 2.54;
  expect(["short", "long", "fixed"].map((name) => getWidthInCm(name).toFixed(2))).toEqual([
    "7.70",
    "16.00",
    "5.00",
  ]);
  expect(await loadFigure(directory, "long")).toEqual(records[1]);
  await expect(loadFigure(directory, "shrot")).rejects.toThrow('Did you mean "short"?');
});

test("a missing glyph omits only that figure's PDF, with a warning", async () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  await publishRecords([arcDiagram(["차"], { name: "tea" })], directory, {});
  expect(readdirSync(directory).filter((name) => name.startsWith("tea"))).toEqual([
    "tea.csv",
    "tea.svg",
    "tea.tex",
  ]);
  expect(warn.mock.calls.join()).toMatch(/U\+CC28.*PDF is omitted/);
  warn.mockRestore();
});

test("verdicts are recomputed from a results.json with a BOM and CRLF", async () => {
  await publishRecords(await captureRecords(claim(claimOptions)), directory, {});
  const lowered = readOutput("results.json").replace(/("concave","accuracy":)\d+/g, "$10");
  writeFileSync(results, `\ufeff${lowered.replaceAll("\n", "\r\n")}`);
  await redrawPublished(directory);
  expect(JSON.parse(readOutput("claims.json"))[0].verdict).toBe("contradicted");
});

test.each(["{", "null", '{"figures":[{}],"claims":[]}'])(
  "malformed results %s throw an error that names the file",
  async (text) => {
    await publishRecords([], directory, {});
    writeFileSync(results, text);
    await expect(redrawPublished(directory)).rejects.toThrow(results);
  },
);

test.each([
  [["../out"], "not a safe file name"],
  [["a b"], "not a safe file name"],
  [["NUL"], "not a safe file name"],
  [[""], "not a safe file name"],
  [["scores", "Scores"], 'named "scores"'],
])("the names %j are rejected, and nothing is written", async (names, message) => {
  const records = ["fine", ...names].map((name) => table(rows, { name }));
  await expect(publishRecords(records, directory, {})).rejects.toThrow(message);
  expect(existsSync(directory)).toBe(false);
});

test("two different claims cannot have the same text", async () => {
  const records = await captureRecords(claim(claimOptions), claim({ ...claimOptions, within: 1 }));
  await expect(publishRecords(records, directory, {})).rejects.toThrow("Two different claims");
});

/** Rewrites provenance.json as version 0.1.0 wrote it, without the list of derived files. */
function removeFileList() {
  const provenance = { ...JSON.parse(readOutput("provenance.json")), derivedFiles: undefined };
  writeFileSync(join(directory, "provenance.json"), JSON.stringify(provenance));
}

test.each([
  ["this version", () => {}],
  ["version 0.1.0", removeFileList],
])("only obsolete outputs are deleted from a directory of %s", async (_, prepareDirectory) => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  const diagrams = [arcDiagram(["hi"], { name: "arcs" }), arcDiagram(["차"], { name: "tea" })];
  await publishRecords(diagrams, directory, {});
  warn.mockRestore();
  prepareDirectory();
  const userFiles = ["arcs.md", "arcs.png", "mine.svg", "tea.pdf"];
  for (const name of userFiles) writeFileSync(join(directory, name), "mine");

  const before = readAllOutputs();
  await expect(
    publishRecords([arcDiagram(["hi"], { name: "mine" })], directory, {}),
  ).rejects.toThrow(`Cannot overwrite ${join(directory, "mine.svg")}`);
  expect(readAllOutputs()).toEqual(before);

  await publishRecords([], directory, {});
  expect(Object.keys(readAllOutputs()).sort()).toEqual(
    [...userFiles, "claims.json", "provenance.json", "results.json"].sort(),
  );
});

test("redrawing follows a renamed figure, but does not overwrite a user's file", async () => {
  await publishRecords([table(rows, { name: "first" })], directory, {});
  writeFileSync(results, readOutput("results.json").replace('"first"', '"second"'));
  writeFileSync(join(directory, "second.md"), "mine");
  await expect(redrawPublished(directory)).rejects.toThrow(
    "second.md, which treelab did not write",
  );
  rmSync(join(directory, "second.md"));
  await redrawPublished(directory);
  await redrawPublished(directory);
  expect(readdirSync(directory).filter((name) => name.endsWith(".md"))).toEqual(["second.md"]);
});
