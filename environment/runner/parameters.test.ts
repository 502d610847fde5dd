import fc from "fast-check";
import { expect, test } from "vitest";
import { createCodeCell, createNotebook } from "../project.testing";
import { formatAssignments, getDeclaredParameters, parseOverrides } from "./parameters";

const createNotebookWithParameters = (source) =>
  createNotebook(createCodeCell("let elsewhere = 1;"), createCodeCell(source, "parameters"));
const notebook = createNotebookWithParameters(`
  let treebank: string = "sample", rate = -0.5; // let commented = 1
  let tied = false, seeds = [1, 2], languages: string[] = [];
  const fixed = 1;
  let derived = rate * 2;`);
const getOverrides = (settings, notebooks = [notebook]) =>
  parseOverrides(notebooks, new Map(Object.entries(settings))).map((map) =>
    Object.fromEntries(map),
  );

test("the parameters are the literal `let`s of the tagged cell", () => {
  expect(Object.fromEntries(getDeclaredParameters(notebook))).toEqual({
    treebank: "sample",
    rate: -0.5,
    tied: false,
    seeds: [1, 2],
    languages: [],
  });
});

test("a value takes the type of its default", () => {
  expect(
    getOverrides({ treebank: "12", rate: "1e-3", tied: "true", seeds: "3, 4", languages: "en,eu" }),
  ).toEqual([{ treebank: "12", rate: 0.001, tied: true, seeds: [3, 4], languages: ["en", "eu"] }]);
});

test.each([
  [{ rate: "1+1" }, 'rate must be a number, got "1+1"'],
  [{ rate: "" }, "rate must be a number"],
  [{ seeds: "1,x" }, 'seeds must be a number, got "x"'],
  [{ tied: "yes" }, "tied must be true or false"],
  [{ treebnak: "x" }, 'Did you mean "treebank"?'],
  [{ constructor: "x" }, 'no parameter "constructor"'],
])("%j is rejected", (settings, message) => {
  expect(() => getOverrides(settings)).toThrow(message);
});

test("a parameter is passed to the notebooks that declare it", () => {
  const notebooks = [notebook, createNotebookWithParameters(`let scale = "quick";`)];
  expect(getOverrides({ rate: "2", scale: "full" }, notebooks)).toEqual([
    { rate: 2 },
    { scale: "full" },
  ]);
});

test("any string is assigned verbatim", () => {
  const evaluateAssignment = (text) =>
    new Function(`let x; ${formatAssignments(new Map([["x", text]]))} return x;`)();
  const property = fc.property(fc.string(), (text) => evaluateAssignment(text) === text);
  fc.assert(property, { seed: 1, examples: [['C:\\new\n"; throw 1; `${x}`']] });
});
