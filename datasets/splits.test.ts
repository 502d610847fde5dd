import fc from "fast-check";
import { expect, test } from "vitest";
import { loadBracketTreebank, loadLabelled, loadTreebank, withDev } from ".";
import { formatOneWordSentences, createScratchDirectory } from "./scratch.testing";
import { completeSplits } from "./splits";

const WORDS = Array.from({ length: 100 }, (_, i) => `w${i}`);
const countShared = (one, other) => one.filter((word) => other.includes(word)).length;

// The second copy of each sentence has different annotation.
test.each([
  {
    name: "a.conllu",
    text: formatOneWordSentences(...WORDS) + formatOneWordSentences(...WORDS).replaceAll("X", "Y"),
    other: formatOneWordSentences("other"),
    load: loadTreebank,
    getWord: (sentence) => sentence.words[0].form,
  },
  {
    name: "a.mrg",
    text: ["", "(-NONE- *)"]
      .flatMap((trace) => WORDS.map((w) => `(S (X ${w}) ${trace})\n`))
      .join(""),
    other: "(S (X other))",
    load: loadBracketTreebank,
    getWord: (tree) => tree.children[0].children[0],
  },
  {
    name: "a.csv",
    text: `text,label\n${[0, 1].flatMap((copy) => WORDS.map((w, i) => `${w},${(i + copy) % 2}\n`)).join("")}`,
    other: "text,label\nother,0\n",
    load: loadLabelled,
    getWord: (example) => example.words[0],
  },
])("duplicates in $name stay in one split", async ({ name, text, other, load, getWord }) => {
  createScratchDirectory({ [name]: text, other });
  const expectedSizes = {
    [name]: [160, 20, 20],
    [`train=${name},test=other`]: [180, 20, 1],
    [`dev=${name},test=other`]: [180, 20, 1],
    [`train=other,dev=${name}`]: [1, 100, 100],
  };
  for (const [source, sizes] of Object.entries(expectedSizes)) {
    const treebank = withDev(await load(source));
    const [train, dev, heldOut] = ["train", "dev", "test"].map((split) =>
      treebank[split].map(getWord),
    );
    expect([train.length, dev.length, heldOut.length]).toEqual(sizes);
    expect(countShared(train, dev) + countShared(train, heldOut) + countShared(dev, heldOut)).toBe(
      0,
    );
  }
});

test("splits are complete and disjoint, and partition distinct items at fixed indices", () => {
  const splitItems = (items) => {
    const { train, dev, test } = completeSplits({ train: () => items });
    return [train(), dev(), test()];
  };
  const property = fc.property(fc.array(fc.nat(15), { maxLength: 60, size: "max" }), (items) => {
    const partitions = splitItems(items);
    expect(partitions.flat().sort()).toEqual([...items].sort());
    const distinctCount = new Set(items).size;
    expect(partitions.flatMap((part) => [...new Set(part)])).toHaveLength(distinctCount);
    if (items.length >= 10 && distinctCount >= 3) expect(partitions).not.toContainEqual([]);

    const indices = [...items.keys()];
    const [a, b] = [8, 9].map((tenths) => Math.round((items.length * tenths) / 10));
    expect(splitItems(indices)).toEqual([
      indices.slice(0, a),
      indices.slice(a, b),
      indices.slice(b),
    ]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("withDev holds out every class of a file that is sorted by label", async () => {
  const formatRows = (getLabel) =>
    `text,label\n${WORDS.map((w, i) => `${w},${getLabel(i)}\n`).join("")}`;
  createScratchDirectory({
    "sorted.csv": formatRows((i) => i < 50),
    "mixed.csv": formatRows((i) => i % 2 === 0),
    "test.csv": "text,label\nother,true\n",
  });
  const sorted = withDev(await loadLabelled("train=sorted.csv,test=test.csv"));
  expect(new Set(sorted.dev.map(({ label }) => label)).size).toBe(2);
  const mixed = withDev(await loadLabelled("train=mixed.csv,test=test.csv"));
  expect(mixed.dev.map(({ words }) => words[0])).toEqual(WORDS.slice(90));
});
