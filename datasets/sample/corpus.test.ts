import { expect, test } from "vitest";
import { loadBracketTreebank, loadSample, loadTreebank } from "..";
import { formatConll, headsOf, isProjective, parseConll, taggedWords } from "../../lib/treebank";

const { train, dev, test: heldOut } = loadSample();
const getText = ({ words }) => words.map(({ form }) => form).join(" ");
const words = train.flatMap(({ sentence }) =>
  sentence.words.map((word, i) => ({
    ...word,
    position: i + 1,
    all: sentence.words,
    parent: sentence.words[word.head - 1],
  })),
);

test("sentences are valid, projective and distinct, and agree with their brackets", async () => {
  const items = [...train, ...dev, ...heldOut];
  const sentences = items.map(({ sentence }) => sentence);
  expect(parseConll(formatConll(sentences)).map(headsOf)).toEqual(sentences.map(headsOf));
  expect(sentences.every((sentence) => isProjective(headsOf(sentence)))).toBe(true);
  expect(new Set(sentences.map(getText)).size).toBe(1350);
  expect((await loadBracketTreebank("sample")).test.map(taggedWords)).toEqual(
    (await loadTreebank("sample")).test.map((sentence) =>
      sentence.words.map(({ form, xpos }) => ({ form, tag: xpos })),
    ),
  );
});

test("there are many short sentences and some long ones", () => {
  const lengths = train.map(({ sentence }) => sentence.words.length);
  expect(lengths.filter((n) => n <= 10).length).toBeGreaterThan(400);
  expect(lengths.filter((n) => n >= 25).length).toBeGreaterThan(15);
});

test("a with phrase attaches to verbs and to nouns, depending on its noun", () => {
  const objects = words.filter(({ form }) => form === "with").map(({ parent }) => parent);
  const getNouns = (relation) =>
    objects.filter(({ deprel }) => deprel === relation).map(({ lemma }) => lemma);
  expect(Math.min(getNouns("obl").length, getNouns("nmod").length)).toBeGreaterThan(40);
  expect(getNouns("obl").filter((lemma) => getNouns("nmod").includes(lemma))).toEqual([]);
});

test("verbs agree with their subjects, across nouns of the other number", () => {
  const subjects = words.filter(
    ({ deprel, xpos, parent }) =>
      deprel === "nsubj" && /^NN/.test(xpos) && /VB[ZP]/.test(parent.xpos),
  );
  expect(subjects.every(({ xpos, parent }) => (xpos === "NNS") === (parent.xpos === "VBP"))).toBe(
    true,
  );
  const distracted = subjects.filter(({ all, position, head, xpos }) =>
    all.slice(position, head - 1).some((word) => word.upos === "NOUN" && word.xpos !== xpos),
  );
  expect(distracted.length).toBeGreaterThan(20);
});

test("negation flips sentiment, and is kept by compression", () => {
  const findMatches = (pattern) => train.filter(({ sentence }) => pattern.test(getText(sentence)));
  const getLabels = (pattern) => [
    ...new Set(findMatches(pattern).map(({ sentiment }) => sentiment)),
  ];
  expect(getLabels(/^\w+ (is|are|was|were) (good|kind) \.$/)).toEqual(["positive"]);
  expect(getLabels(/^(the )?\w+ (is|are|was|were) not (good|kind) \.$/)).toEqual(["negative"]);
  const [{ sentence, keep }] = findMatches(/^(the )?\w+ \w+ not very \w+ \.$/);
  expect(sentence.words.filter((_, i) => !keep[i]).map(({ form }) => form)).toEqual(["very"]);
});

test("variants differ, and a bad variant is rejected", async () => {
  expect(loadSample("sample:1").dev).toEqual(dev);
  expect(loadSample("sample:2").dev).not.toEqual(dev);
  await expect(loadTreebank("sample:en")).rejects.toThrow('like "sample:2"');
});
