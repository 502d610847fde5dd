import { linkSync, symlinkSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import {
  fingerprint,
  loadBracketTreebank,
  loadLabelled,
  loadTreebank,
  loadWordVectors,
  recordingData,
} from "..";
import { formatConll, parseConll } from "../../lib/treebank";
import { CONLL_FORMATS } from "../../lib/treebank/formats/conll-dialects";
import { formatOneWordSentences, createScratchDirectory } from "../scratch.testing";

const getForms = ({ train, dev, test }) =>
  [train, dev, test].map((split) => split.map(({ words }) => words[0].form).join(""));

test("a directory is split by its file names, and other files are ignored", async () => {
  createScratchDirectory({
    "my tests/xx-ud-train.conllu": formatOneWordSentences("a", "b"),
    "my tests/xx-ud-train.txt": "a b",
    "my tests/xx-ud-dev.conllu.gz": gzipSync(formatOneWordSentences("c")),
    "my tests/test/latest.conllu": formatOneWordSentences("d"),
  });
  const treebank = await loadTreebank("my tests");
  expect(getForms(treebank)).toEqual(["ab", "c", "d"]);
  expect(treebank.note).toBeUndefined();
});

test("missing splits are derived, and the note describes how", async () => {
  createScratchDirectory({
    "all.conllu": formatOneWordSentences(..."abcdefghij"),
    "more.conllu": formatOneWordSentences(..."xy"),
  });
  const one = await loadTreebank("all.conllu");
  expect(getForms(one)).toEqual(["abcdefgh", "i", "j"]);
  expect(one.note).toMatch(/80%/);
  const split = async (source) => getForms(await loadTreebank(source));
  expect(await split("dev=all.conllu,test=more.conllu")).toEqual(["abcdefghi", "j", "xy"]);
  expect(await split("train=all.conllu, dev=more.conllu")).toEqual(["abcdefghij", "x", "y"]);
  expect(await split({ train: "all.conllu", test: "more.conllu" })).toEqual([
    "abcdefghij",
    "",
    "xy",
  ]);
});

test("each split takes a glob, with zero-padded ranges", async () => {
  const sections = ["07", "08", "09", "10", "22", "23", "24"];
  const { directory } = createScratchDirectory(
    Object.fromEntries(sections.map((n) => [`wsj/${n}/a.mrg`, `(CD ${n})`])),
  );
  const { train, dev, test } = await loadBracketTreebank(
    `train=wsj/{08..10}/*.mrg,dev=wsj/{22,24}/*.mrg,test=${directory}/wsj/23/*.mrg`,
  );
  const words = [train, dev, test].map((trees) => trees.map((tree) => tree.children[0]));
  expect(words).toEqual([["08", "09", "10"], ["22", "24"], ["23"]]);
});

test("the format follows the extension unless it is given", async () => {
  createScratchDirectory({ "a.dp": "a\tDT\t0\n", "b.txt": "\uFEFFb\tDT\t0\r\n\r\n\r\n" });
  expect(getForms(await loadTreebank("a.dp"))[0]).toBe("a");
  expect(getForms(await loadTreebank("b.txt,format=malt"))[0]).toBe("b");
});

test("an invalid split reports file, line and cause, and only when it is used", async () => {
  const { path } = createScratchDirectory({
    "train.conllu": formatOneWordSentences("a"),
    "dev.conllu":
      formatOneWordSentences("a") + formatOneWordSentences("b").replace("\t0\t", "\t7\t"),
    "test.conllu": Buffer.from(formatOneWordSentences("a", "é"), "latin1"),
  });
  const treebank = await loadTreebank(".");
  expect(treebank.train).toHaveLength(1);
  expect(() => treebank.dev).toThrow(`${path("dev.conllu")}:3: `);
  expect(() => treebank.dev).toThrow(/head/i);
  expect(() => treebank.test).toThrow(/test.conllu:3: .*UTF-8/);
});

test.each([
  ["missing.conllu", /no file matches .*missing.conllu/],
  ["trian=mixed/train.conllu", /Did you mean "train"/],
  ["train=mixed/*.conllu,test=mixed/other.conllu", /other.conllu is in two splits/],
  ["train=a,train=b", /sets train twice/],
  ["mixed", /other.conllu does not mention train, dev or test/],
  ["notes", /contains no files of a treebank/],
  ["empty.conllu", /empty.conllu contains no sentences/],
  ["cut.conllu.gz", /truncated or invalid gzip file/],
  ["", /cannot be empty/],
])("%j is rejected", async (source, message) => {
  createScratchDirectory({
    "mixed/train.conllu": formatOneWordSentences("a"),
    "mixed/other.conllu": formatOneWordSentences("b"),
    "notes/README": "",
    "empty.conllu": "\n",
    "cut.conllu.gz": gzipSync(formatOneWordSentences("a")).subarray(0, 15),
  });
  await expect(loadTreebank(source).then(getForms)).rejects.toThrow(message);
});

test("a mutation does not affect the next load, but an edit to the file does", async () => {
  const { write } = createScratchDirectory({ "a.conllu": formatOneWordSentences("a") });
  const { value, sources } = await recordingData(() => loadTreebank("a.conllu"));
  value.train[0].words[0].form = "changed";
  expect(getForms(await loadTreebank("a.conllu"))[0]).toBe("a");
  expect(await fingerprint(sources[0])).toBe(sources[0].hash);

  write("a.conllu", formatOneWordSentences("b"));
  expect(getForms(await loadTreebank("a.conllu"))[0]).toBe("b");
  expect(await fingerprint(sources[0])).not.toBe(sources[0].hash);
});

test("a treebank must be named", async () => {
  await expect(loadTreebank(undefined)).rejects.toThrow("source must be");
});

const CORPUS = formatOneWordSentences(..."abcdefghij");
const loadForms = async (source) => getForms(await loadTreebank(source));

/** Writes files with one distinct sentence each: "a" in the first, "b" in the second, and so on. */
function writeNamedFiles(names) {
  return createScratchDirectory(
    Object.fromEntries(names.map((name, i) => [name, formatOneWordSentences("abcdefghij"[i])])),
  );
}

test.each([
  ["a gzipped copy", "corpus.conllu.GZ", gzipSync(CORPUS)],
  ["a renamed copy", "old/corpus (1).conllu", CORPUS],
  ["a copy with CRLF line endings", "windows.conllu", CORPUS.replaceAll("\n", "\r\n")],
  ["a copy in another format", "corpus.conllx", CORPUS.replaceAll("\t_\t_\n", "\n")],
])("%s is read once", async (_, name, content) => {
  createScratchDirectory({ "corpus.conllu": CORPUS, [name]: content });
  expect(await loadForms(".")).toEqual(["abcdefgh", "i", "j"]);
});

test("a file that is linked or matched twice is read once", async () => {
  const { path } = createScratchDirectory({ "data/corpus.conllu": CORPUS });
  linkSync(path("data/corpus.conllu"), path("data/linked.conllu"));
  symlinkSync(path("data"), path("alias"), "junction");
  for (const source of [".", "data/{corpus,*}.conllu", "{data,alias}"]) {
    expect(await loadForms(source)).toEqual(["abcdefgh", "i", "j"]);
  }
  await expect(loadForms("train=data/corpus.conllu,test=alias/corpus.conllu")).rejects.toThrow(
    /corpus.conllu is in two splits: train and test, where .*alias/,
  );
});

test.each([
  ["train=a.conllu,test=./a.conllu", /a.conllu is in two splits: train and test\./],
  ["train=a.conllu,test=a.conllu.gz", /a.conllu is in two splits.*a.conllu.gz/],
  ["train=a.conllu,test=a.dp", /a.conllu and .*a.dp contain the same sentences.*two splits/],
  ["a.{conllu,dp}", /a.conllu and .*a.dp contain the same sentences, with different annotation/],
  ["{a,vall,b}.conllu", /no file matches vall.conllu, b.conllu\./],
  ["train={a,b}*.conllu", /no file matches b\*.conllu\./],
  ["{1..99999}.conllu", /no file matches 1.conllu, .* 20.conllu, …/],
])("%j is rejected by name", async (source, message) => {
  const malt = [..."abcdefghij"].map((form) => `${form}\tX\t0\n\n`).join("");
  createScratchDirectory({ "a.conllu": CORPUS, "a.conllu.gz": gzipSync(CORPUS), "a.dp": malt });
  await expect(loadForms(source)).rejects.toThrow(message);
});

test.each([
  ["train.conllu val.conllu test.conllu"],
  ["train.conllu valid.conllu test.conllu"],
  ["training/1.conllu validation/1.conllu testing/1.conllu"],
  ["trn.conllu dev.conllu tst.conllu"],
  ["enTrain.conllu enDevSet.conllu testset.conllu"],
  ["eng.train eng.testa eng.testb"],
  ["train.conllu dev.txt corpus.test"],
  ["test_corpus-train.conllu test_corpus-dev.conllu test_corpus-test.conllu"],
  ["parsed/train.conllu parsed/dev.conllu gold/test.conllu"],
  ["train.conllu dev.conllu test.conllu test.txt train.py x/not-to-release/test.conllu"],
])("%s are train, dev and test", async (names) => {
  writeNamedFiles(names.split(" "));
  expect(await loadForms(".")).toEqual(["a", "b", "c"]);
});

test("two named splits are kept, and scripts and logs are ignored", async () => {
  writeNamedFiles(["trn.conllu", "tst.conllu", "dev.log", "validate.py"]);
  expect(await loadForms(".")).toEqual(["a", "", "b"]);
  expect(await loadForms("train=trn.conllu,val=dev.log,test=tst.conllu")).toEqual(["a", "c", "b"]);
});

test("train.csv and test.txt are the user's split", async () => {
  createScratchDirectory({
    "train.csv": "text,label\ngood,pos\n",
    "test.txt": "text\tlabel\nbad\tneg\n",
  });
  expect((await loadLabelled(".")).test).toEqual([{ words: ["bad"], label: "neg" }]);
});

test.each([
  ["output/test.pred.conllu", /test.pred.conllu looks like a system's output/],
  ["predictions.conllu", /predictions.conllu looks like a system's output/],
  ["train+dev.conllu", /train\+dev.conllu mentions both train and dev/],
])("%s does not join the gold data", async (name, message) => {
  writeNamedFiles(["train.conllu", "test.conllu", name]);
  await expect(loadForms(".")).rejects.toThrow(message);
  await expect(loadForms("**/*.conllu")).rejects.toThrow(message);
  expect(await loadForms(`train=train.conllu,test={test.conllu,${name}}`)).toContainEqual(
    expect.stringMatching(/^(bc|cb)$/),
  );
});

test("system output under any name is found by its words", async () => {
  const gold = formatOneWordSentences("x", "y");
  createScratchDirectory({
    "train.conllu": CORPUS,
    "test.conllu": gold,
    "test.udpipe.conllu": gold.replace("X", "Y"),
  });
  await expect(loadForms(".")).rejects.toThrow(/test.udpipe.conllu contain the same sentences/);
});

/** Formats the sentences from `start` up to `end`, each of four words. */
function formatSentences(start, end, tag = "X") {
  const formatWord = (form, i) => `${i + 1}\t${form}\t_\t${tag}\t_\t_\t${i}\tdep\t_\t_\n`;
  const formatSentence = (_, i) => [`w${start + i}`, ..."abc"].map(formatWord).join("") + "\n";
  return Array.from({ length: end - start }, formatSentence).join("");
}
const GOLD_FILES = {
  "train.conllu": formatSentences(0, 30),
  "test.conllu": formatSentences(30, 45),
};
const countSplits = ({ train, dev, test }) => [train.length, dev.length, test.length];
const loadCounts = async (source) => countSplits(await loadTreebank(source));

test.each([
  ["test_graph.conllu", formatSentences(30, 44, "Y")],
  ["test_stanza.conllu", formatSentences(30, 45, "Y").replace("w30", "w")],
  ["test.sys.conllu", formatSentences(30, 45, "Y")],
  ["baseline/test.conllu", formatSentences(30, 45).replace("X", "Y")],
])("the predictions in %s are rejected on every use", async (name, content) => {
  const { path } = createScratchDirectory({ ...GOLD_FILES, [name]: content });
  const treebank = await loadTreebank(".");
  for (const expected of [path(name), path("test.conllu"), "different annotation"]) {
    expect(() => treebank.test).toThrow(expected);
  }
});

test("predictions for a tenth of a pooled corpus are rejected", async () => {
  createScratchDirectory({
    "hu.conllu": formatSentences(0, 50),
    "parsed.conllu": formatSentences(45, 50, "Y"),
  });
  await expect(loadCounts(".")).rejects.toThrow(/hu.conllu and .*parsed.conllu .* annotation/);
});

test("predictions with a failed parse are rejected", async () => {
  createScratchDirectory({
    "train.mrg": "(S (N a))",
    "test.mrg": "(S (NP (N b)))\n(S (NP (N c)))",
    "test_berkeley.mrg": "(S (VP (N b)))\n(())",
  });
  await expect(loadBracketTreebank(".").then(countSplits)).rejects.toThrow(
    /test.mrg and .*test_berkeley.mrg/,
  );
});

test("a test set that is part of train is rejected", async () => {
  createScratchDirectory({ ...GOLD_FILES, "test.conllu": formatSentences(20, 30) });
  await expect(loadCounts(".")).rejects.toThrow("two splits: train and test");
});

test.each([
  ["test-small.conllu", formatSentences(30, 35), 15],
  ["test-more.conllu", formatSentences(37, 47), 17],
  ["test-one.conllu", formatSentences(30, 31, "Y"), 16],
  ["test-short.conllu", formatSentences(43, 46, "Y"), 18],
  ["ood/twitter-test.conllu", formatSentences(50, 55), 20],
  ["out-of-domain/test.conllu", formatSentences(50, 55), 20],
  ["requirements-dev.txt", "numpy>=1,<2\n", 15],
  ["dev_notes.txt", "First, train.\n", 15],
  ["dev.ids", "1\n2\n", 15],
  ["dev.txt", "Raw text.\n", 15],
])("gold files load beside %s", async (name, content, testCount) => {
  createScratchDirectory({ ...GOLD_FILES, [name]: content });
  expect(await loadCounts(".")).toEqual([30, 0, testCount]);
});

test("gold files in a subdirectory join their splits", async () => {
  createScratchDirectory({
    ...GOLD_FILES,
    "web/train.conllu": formatSentences(50, 60),
    "web/test.conllu": formatSentences(60, 65),
  });
  for (const source of [".", "train=**/train.conllu,test=**/test.conllu"]) {
    expect(await loadCounts(source)).toEqual([40, 0, 20]);
  }
});

test("documents may share boilerplate", async () => {
  const formatDocument = (_, i) => [
    `${i}.conllu`,
    formatSentences(0, 6) + formatSentences(10 + 4 * i, 14 + 4 * i),
  ];
  createScratchDirectory(Object.fromEntries(Array.from({ length: 60 }, formatDocument)));
  expect((await loadCounts(".")).reduce((sum, count) => sum + count)).toBe(600);
});

test("raw text beside a pooled corpus is ignored", async () => {
  createScratchDirectory({ "corpus.conllu": CORPUS, "test.txt": "A sentence to parse.\n" });
  expect(await loadCounts(".")).toEqual([8, 1, 1]);
});

test("a table's other files are read, ignored, or rejected with the reason", async () => {
  const { write } = createScratchDirectory({
    "train.csv": "text,label\ngood,pos\n",
    "reviews_test.txt": "text,label\nbad,neg\n",
    "dev_notes.txt": "First, train.\n",
  });
  expect(countSplits(await loadLabelled("."))).toEqual([1, 0, 1]);
  write("test.txt", "Raw text.\n");
  await expect(loadLabelled(".")).rejects.toThrow(
    /test.txt .* split, but is not a labelled set. Move the file, or list the splits/,
  );
});

test("a held-out file of unknown purpose is not pooled", async () => {
  writeNamedFiles(["learn.conllu", "eval.conllu"]);
  await expect(loadForms(".")).rejects.toThrow("eval.conllu could be dev or test");
});

test("a broken link does not drop a split", async () => {
  const { path } = writeNamedFiles(["train.conllu"]);
  symlinkSync(path("absent"), path("test.conllu"), "junction");
  await expect(loadForms(".")).rejects.toThrow("test.conllu");
});

test.each([
  ["latin1", (text) => Buffer.from(text, "latin1")],
  ["utf-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le")],
  ["utf-16be", (text) => Buffer.from(text, "utf16le").swap16()],
])("every loader decodes %s on request", async (encoding, encode) => {
  createScratchDirectory({
    "a.conllu": encode(formatOneWordSentences("é")),
    "a.mrg": encode("(X é)"),
    "a.csv": encode("text,label\né,pos\n"),
    "a.vec": encode("é 1 2\nb 3 4\n"),
  });
  const readers = {
    "a.conllu": async (source) => (await loadForms(source))[0],
    "a.mrg": async (source) => (await loadBracketTreebank(source)).train[0].children[0],
    "a.csv": async (source) => (await loadLabelled(source)).train[0].words[0],
    "a.vec": async (source) => (await loadWordVectors(source)).words[0],
  };
  for (const [path, readWord] of Object.entries(readers)) {
    expect(await readWord(`${path},encoding=${encoding}`)).toBe("é");
    expect(await readWord({ path, encoding })).toBe("é");
    await expect(readWord(path)).rejects.toThrow(/a\.\w+:\d: .*UTF-8/);
    await expect(readWord({ path, encoding: "klingon" })).rejects.toThrow("klingon");
  }
  expect((await loadLabelled("a.csv", { encoding })).train[0].words).toEqual(["é"]);
});

test.each(CONLL_FORMATS)("%s is selected by its extension or by format", async (format) => {
  const text = formatConll(parseConll(CORPUS), { format });
  createScratchDirectory({ [`data/a.${format}`]: text, "a.txt": text });
  for (const source of ["data", `a.txt,format=${format}`, { path: "a.txt", format }]) {
    expect(await loadForms(source)).toEqual(["abcdefgh", "i", "j"]);
  }
});

test("a directory may contain CoNLL-U Plus, Penn-Helsinki and Chinese Treebank files", async () => {
  createScratchDirectory({
    "a.conllup": "# global.columns = ID UPOS FORM HEAD\n1\tX\towls\t0\n",
    "a.psd": "( (IP-MAT (NS owls)) (ID DEMO,1.1))",
    "b.fid": "<S ID=7>\n( (IP (NN 鸟)) )\n</S>\n",
  });
  expect(await loadForms(".")).toEqual(["owls", "", ""]);
  const { train } = await loadBracketTreebank(".");
  expect(train.map((tree) => tree.children[0].label)).toEqual(["IP-MAT", "IP"]);
});
