import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { parseBrackets } from "../../lib/treebank";
import { fingerprint, loadLabelled, loadWordVectors, recordingData } from "..";
import { toBinarySentiment } from "./labelled";
import { createScratchDirectory } from "../scratch.testing";

const TABLE =
  'id,Text,Label\r\n1,"Dull, isn\'t it?",bad\r\n,,\r\n2,"A ""fine""\nfilm",__proto__\r\n';
const OTHER = "text,label\nso so,bad\n";

test("a CSV file is read by its header, and a TSV file keeps its quotation marks", async () => {
  createScratchDirectory({
    "d/train.csv": `\uFEFF${TABLE}`,
    "d/test.tsv": 'label\tpremise\thypothesis\n1\t"So\tyes\n',
  });
  const { train, test: heldOut } = await loadLabelled("d");
  expect(train).toEqual([
    { words: ["Dull", ",", "is", "n't", "it", "?"], label: "bad" },
    { words: ["A", '"', "fine", '"', "film"], label: "__proto__" },
  ]);
  expect(heldOut).toEqual([{ words: ['"', "So"], second: ["yes"], label: "1" }]);
});

test("one file sorted by label is shuffled before it is split, and its content is recorded", async () => {
  const rows = Array.from({ length: 200 }, (_, i) => `w${i};${i < 100}`);
  const { write } = createScratchDirectory({ "all.csv": ["review;liked", ...rows].join("\n") });
  const columns = { text: "Review", label: "liked", delimiter: ";" };
  const { value, sources } = await recordingData(() => loadLabelled("all.csv", columns));
  expect([value.train.length, value.dev.length, value.test.length]).toEqual([160, 20, 20]);
  expect(new Set(value.test.map(({ label }) => label)).size).toBe(2);
  expect(await fingerprint(sources[0])).toBe(sources[0].hash);
  write("all.csv", OTHER);
  expect(await fingerprint(sources[0])).not.toBe(sources[0].hash);
});

test.each([
  ["a.csv", "\nText;Label\nDull, slow, long;bad\n"],
  ["a.csv", 'text\tlabel\n"Dull, slow, long"\tbad\n'],
  ["a.csv,delimiter=\t", '"text"\t"label"\n"Dull, slow, long"\t"bad"\n'],
  ["a.csv,text=Body,label=stars", 'body,stars\n"Dull, slow, long",bad\n'],
  ["a.csv,delimiter=|,label=stars", "text|stars\nDull, slow, long|bad\n"],
  ["a.csv,delimiter=,,text=a;b;c", 'a;b;c,label\n"Dull, slow, long",bad\n'],
])("the header or the source %j determines how to read a table", async (source, text) => {
  createScratchDirectory({ "a.csv": text });
  const { value, sources } = await recordingData(() => loadLabelled(source));
  expect(value.train).toEqual([{ words: ["Dull", ",", "slow", ",", "long"], label: "bad" }]);
  expect(await fingerprint(sources[0])).toBe(sources[0].hash);
});

test.each([
  ["text,label\nfine,good\nslow, dull,bad\n", /a\.csv:3: the row has 3 fields/],
  ["text,label\nfine,\n", /a\.csv:2: the row has no "label"/],
  ['text,label\n"fine,good\n', /a\.csv:2: Quote Not Closed/],
  ["text|label\nfine|good\n", /a\.csv:1: no column is named "text".*delimiter/],
  ["text,label,label\nfine,a,b\n", /two columns are named "label"/],
  ["text,label\n", /contains no rows of data/],
])("an invalid table is rejected: %j", async (text, message) => {
  createScratchDirectory({ "a.csv": text });
  await expect(loadLabelled("a.csv")).rejects.toThrow(message);
});

test("misspelt names are rejected with a suggestion", async () => {
  createScratchDirectory();
  await expect(loadLabelled("snl")).rejects.toThrow('Did you mean "snli"');
  await expect(loadWordVectors("glov")).rejects.toThrow('Did you mean "glove"');
  await expect(loadLabelled("sample", { lable: "x" } as never)).rejects.toThrow('"label"');
});

test("SST's grades become two classes", () => {
  const trees = parseBrackets("(1 (2 -LRB-) (1 so\\/so)) (2 (2 a) (2 b)) (3 (2 a) (3 b))");
  expect(trees.flatMap(toBinarySentiment)).toEqual([
    { words: ["(", "so/so"], label: "negative" },
    { words: ["a", "b"], label: "positive" },
  ]);
});

test.runIf(existsSync(`${process.env.TREELAB_MIRROR}/snli`))(
  "SST and SNLI have their published sizes",
  async () => {
    const [sst, snli] = [await loadLabelled("sst"), await loadLabelled("snli")];
    expect(
      [sst.train, sst.dev, sst.test, snli.train, snli.test].map(({ length }) => length),
    ).toEqual([6920, 872, 1821, 20_000, 9824]);
  },
);
