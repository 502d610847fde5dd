import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { formatConll, parseConll, sentenceOf, withPredictedColumns } from "..";
import {
  CONLLU,
  DIALECT_SAMPLES,
  PROPERTY_OPTIONS,
  formatRow,
  formatRows,
} from "../fixtures.testing";

describe("reading and writing", () => {
  test("CoNLL-U keeps ranges and empty nodes apart from words, and is written back unchanged", () => {
    const [first, second] = parseConll(CONLLU);
    expect(first.words.map((word) => word.form)).toEqual(["#", "ca", "n't", "10 000", "_"]);
    expect(first.words[0]).toMatchObject({ upos: "SYM", xpos: "NN", head: 2, deprel: "nsubj" });
    expect(first.ranges).toMatchObject([{ first: 2, last: 3, form: "can't" }]);
    expect(first.emptyNodes).toHaveLength(11);
    expect(second.words[0].head).toBeNull();
    expect(formatConll(JSON.parse(JSON.stringify([first, second])))).toBe(CONLLU);
  });

  test.each([
    ["a BOM", `\uFEFF${CONLLU}`],
    ["a BOM between joined files", CONLLU.replace("\n\n", "\n\n\uFEFF")],
    ["CRLF", CONLLU.replaceAll("\n", "\r\n")],
    ["CR", CONLLU.replaceAll("\n", "\r")],
    ["extra blank lines", `\n${CONLLU.replaceAll("\n\n", "\n \n\t\t\n\n")}`],
    ["no final newline", CONLLU.trimEnd()],
    ["trailing spaces", CONLLU.replaceAll("_\n", "_  \n")],
  ])("%s changes nothing", (_, text) => expect(parseConll(text)).toEqual(parseConll(CONLLU)));

  test.each(["conllx", "conll2009", "corenlp", "malt"] as const)(
    "%s round-trips, and is never guessed",
    (format) => {
      expect(formatConll(parseConll(DIALECT_SAMPLES[format], { format }), { format })).toBe(
        DIALECT_SAMPLES[format],
      );
      expect(() => parseConll(DIALECT_SAMPLES[format])).toThrow(`pass format "${format}"`);
      expect(() => parseConll(CONLLU.replace(/^#.*\n/gm, ""), { format })).toThrow(
        'pass format "conllu"',
      );
    },
  );

  test("CoNLL-X has coarse and fine tags, several roots, and optional projective columns", () => {
    const [{ words }] = parseConll(DIALECT_SAMPLES.conllx, { format: "conllx" });
    expect(words[0]).toMatchObject({ upos: "I", xpos: "ITJ", feats: "a|b c", head: 0, deps: "_" });
    expect(words[0].projective).toEqual({ head: 2, deprel: "MOD" });
    const short = formatRows("1 komm kommen V VVIMP _ 0 ROOT");
    expect(parseConll(short, { format: "conllx" })[0].words).toEqual([words[1]]);
  });

  test("CoNLL-2009 keeps gold and predicted columns apart", () => {
    const format = "conll2009";
    const [sentence] = parseConll(DIALECT_SAMPLES.conll2009, { format });
    expect(sentence.words[0]).toMatchObject({ xpos: "NNS", head: 2, deprel: "SBJ" });
    expect(withPredictedColumns(sentence).words[0]).toMatchObject({
      xpos: "NN",
      head: 0,
      deprel: "ROOT",
    });
    const syntaxOnly = formatRows("1 Go go go VB VB _ _ 0 _ ROOT _", "");
    expect(formatConll(parseConll(syntaxOnly, { format }), { format })).toBe(syntaxOnly);
    expect(() =>
      parseConll(formatRows("1 Go go go VB VB _ _ 0 _ ROOT _ Y go.01"), { format }),
    ).toThrow(/14 columns.* has 15/);
  });

  test("Malt-TAB has a label on every row of a sentence or on none", () => {
    const format = "malt";
    const text = formatRows("Go VB 0 ROOT", "home NN 1 DIR", "");
    expect(parseConll(text, { format })[0].words[1]).toMatchObject({
      xpos: "NN",
      head: 1,
      deprel: "DIR",
    });
    expect(formatConll(parseConll(text, { format }), { format })).toBe(text);
    expect(() => parseConll(formatRows("Go VB 0 ROOT", "home NN 1"), { format })).toThrow(
      "line 2: 3 columns",
    );
  });

  test("similar forms round-trip", () => {
    const form = fc.string({
      unit: fc.constantFrom("A", "a", "B", "#", "_", "é", "𝔸", "\u00a0"),
      minLength: 1,
      maxLength: 15,
    });
    fc.assert(
      fc.property(fc.array(form, { minLength: 1, maxLength: 50 }), (forms) => {
        const sentences = [sentenceOf(["ab", "\0ab", "123456789", "023456789", ...forms])];
        expect(parseConll(formatConll(sentences))).toEqual(sentences);
      }),
      PROPERTY_OPTIONS,
    );
  });
});

describe("rejections", () => {
  test.each([
    [[formatRow(1, 0), "2 w _ _ _ _ 1 _ _"], 2, "9 tab-separated columns"],
    [[`${formatRow(1, 0)} `], 1, "ends with a tab"],
    [[formatRow(1, 0, "")], 1, 'FORM "" in column 2 is empty'],
    [[formatRow(1, 0).replaceAll(" ", "~")], 1, "spaces instead of tabs"],
    [["1 w _ NO~UN _ _ 0 _ _ _"], 1, "contains a space"],
    [[formatRow(1, 0), formatRow(3, 1)], 2, "expected ID 2"],
    [[formatRow(1, 0), formatRow(2, 1), formatRow(2, 1)], 3, "expected ID 3"],
    [[formatRow(1, 0), formatRow(1, 0)], 2, "blank line missing"],
    [[formatRow(1, 0), formatRow("2-1")], 2, "reversed"],
    [[formatRow("1-2"), formatRow(1, 0), formatRow("2-3")], 3, "overlaps"],
    [[formatRow("1-3"), formatRow(1, 0), formatRow(2, 1)], 1, "ends after the last word"],
    [[formatRow(1, 0), formatRow("1.2")], 2, "to be 1.1"],
    [[formatRow(1, 0), "# note", formatRow(2, 1)], 2, "comment between words"],
    [["# note", "", formatRow(1, 0)], 1, "no words"],
    [[formatRow(1, "1.5")], 1, 'HEAD "1.5"'],
    [[formatRow(1, -1)], 1, 'HEAD "-1"'],
    [[formatRow(1, 0), formatRow(2, 3)], 2, "out of the range"],
    [[formatRow(1, 0), formatRow(2, 2)], 2, "its own head"],
    [[formatRow(1, 0), formatRow(2, 3), formatRow(3, 2)], 2, "cycle"],
    [[formatRow(1, 0), formatRow(2, 0)], 2, "one root"],
  ])("%j: line %i, %s", (lines, line, cause) => {
    const read = () => parseConll(formatRows(...lines), { source: "a.conllu" });
    expect(read).toThrow(`a.conllu:${line}: `);
    expect(read).toThrow(cause);
  });

  test("an unknown format lists the known ones", () => {
    expect(() => parseConll("", { format: "constructor" as never })).toThrow('"conllu", "conllx"');
  });

  test("a sentence that would not round-trip is rejected by the writer", () => {
    for (const form of ["a\tb", "a\nb", "a\rb", ""]) {
      expect(() => formatConll([sentenceOf(["ok", form])])).toThrow(
        /sentence 1: FORM .* of word 2/,
      );
    }
    expect(() => formatConll([{ ...sentenceOf(["a"]), comments: ["# a\nb"] }])).toThrow("comment");
    expect(() => formatConll([sentenceOf([])])).toThrow("no words");
  });
});
