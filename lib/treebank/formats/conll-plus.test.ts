import { describe, expect, test } from "vitest";
import { formatConll, headsOf, parseConll, removePunctuation, sentenceOf, withHeads } from "..";
import { CONLLU, formatRow, formatRows } from "../fixtures.testing";

const STANDARD = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC";
const VALUES = {
  ID: ["1", "2"],
  FORM: ["#owls", "sing"],
  LEMMA: ["hash", "sing"],
  UPOS: ["SYM", "VERB"],
  HEAD: ["2", "0"],
  "PARSEME:MWE": ["*", "1:VID"],
  "X:COMPOSITION": ["a~b", "c"],
};

function createFile(header) {
  const lines = [0, 1].map((index) =>
    header
      .split(" ")
      .map((name) => VALUES[name.toUpperCase().replace("POSTAG", "POS")]?.[index] ?? "_")
      .join(" "),
  );
  return formatRows(`# global.columns = ${header}`, "# sent_id = 1", ...lines, "", ...lines, "");
}

describe("CoNLL-U Plus", () => {
  test.each([
    STANDARD,
    "ID FORM UPOS LEMMA XPOS FEATS HEAD DEPREL DEPS MISC",
    `${STANDARD} PARSEME:MWE`,
    `${STANDARD} PARSEME:MWE X:COMPOSITION`,
    "ID FORM UPOS HEAD __proto__",
    "FORM ID HEAD UPOS",
    "FORM UPOS HEAD",
    "FORM UPOS HEAD ID",
    "id form upostag head",
  ])("%s is read by its header and written back unchanged", (header) => {
    const text = createFile(header);
    const sentences = parseConll(text);
    expect(sentences[1].words).toMatchObject([
      { form: "#owls", upos: "SYM", head: 2 },
      { form: "sing", upos: "VERB", head: 0 },
    ]);
    expect(formatConll(JSON.parse(JSON.stringify(sentences)))).toBe(text);
  });

  test("ranges and empty nodes keep their extra columns", () => {
    const text = `# global.columns = ${STANDARD} X:Y\n${CONLLU.replace(/^\d.*/gm, "$&\ty")}`;
    expect(formatConll(parseConll(text))).toBe(text);
  });

  test("a subset, a reordering and a transform are written under one header", () => {
    const [first, second] = parseConll(createFile("ID FORM HEAD PARSEME:MWE"));
    for (const sentences of [[second], [second, first], [removePunctuation(second)]]) {
      const text = formatConll(sentences);
      expect(text.match(/^# global.*/gm)).toEqual(["# global.columns = ID FORM HEAD PARSEME:MWE"]);
      expect(parseConll(text)[0].words.at(-1).extra).toEqual({ "PARSEME:MWE": "1:VID" });
    }
  });

  test("values that the header has no column for are not lost", () => {
    const [unparsed] = parseConll(createFile("ID FORM PARSEME:MWE"));
    const sentences = [withHeads(unparsed, [-1, 0, 1], ["", "root", "dep"])];
    expect(parseConll(formatConll(sentences))[0].words).toEqual(sentences[0].words);
    const mixed = [unparsed, sentenceOf([{ form: "a", lemma: "b", extra: { "X:Y": "c" } }])];
    expect(parseConll(formatConll(mixed))[1].words).toMatchObject([
      { lemma: "b", extra: { "X:Y": "c", "PARSEME:MWE": "_" } },
    ]);
  });

  test("concatenated files each follow their own header", () => {
    const sentences = parseConll(
      createFile("ID FORM UPOS LEMMA") + createFile("ID FORM LEMMA UPOS"),
    );
    expect(sentences.map(({ words }) => words[0].upos)).toEqual(Array(4).fill("SYM"));
  });

  test.each([
    [createFile("ID UPOS"), "line 1: global.columns has no FORM"],
    [createFile("ID FORM FORM"), "line 1: global.columns needs distinct names"],
    [formatRows("# global.columns = ID FORM", formatRow(1)), /line 2: 10 .* global.columns has 2/],
  ])("an invalid header or row is rejected: %#", (text, message) => {
    expect(() => parseConll(text)).toThrow(message);
  });

  test("another format does not ignore the header", () => {
    const text = createFile("ID FORM UPOS LEMMA XPOS FEATS HEAD DEPREL DEPS MISC");
    expect(() => parseConll(text, { format: "conllx" })).toThrow('pass format "conllu"');
  });
});

test("CoreNLP's columns are read, with the entity type in MISC", () => {
  const text = formatRows("1 Owls _ NNS _ 2 nsubj", "2 sing sing VBP O 0 ROOT");
  expect(() => parseConll(text)).toThrow('pass format "corenlp"');
  const [sentence] = parseConll(text, { format: "corenlp" });
  expect(headsOf(sentence)).toEqual([-1, 2, 0]);
  expect(sentence.words).toMatchObject([
    { xpos: "NNS", deprel: "nsubj", misc: "_" },
    { lemma: "sing", misc: "NER=O" },
  ]);
});

test.each([
  ["CoNLL-U with two more columns", formatRows(`${formatRow(1, 0)} a b`)],
  ["CoNLL-U with four more columns", formatRows(`${formatRow(1, 0)} _ _ _ _`)],
  ["ID, FORM and HEAD", formatRows("1 Owls 2", "2 sing 0")],
  ["three columns without heads", formatRows("Owls NNS B-NP")],
  ["two roots and a range", formatRows(formatRow("1-2"), formatRow(1, 0), formatRow(2, 0))],
])("no format is suggested for %s, which none reads correctly", (_, text) => {
  expect(() => parseConll(text)).toThrow(/^line \d(?!.*pass format)/);
});
