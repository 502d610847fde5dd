import { describe, expect, test } from "vitest";
import { bracketScore, formatBrackets, normalizeTree, parseBrackets, taggedWords } from "..";
import { parseTree } from "../fixtures.testing";

describe("metadata and empty categories", () => {
  test.each([
    ["( (IP-MAT (NP-SBJ (NS owls)) (VBP sing)) (ID DEMO,1.1))", "owls sing"],
    ["( (METADATA (AUTHOR X) (DATE (YEAR 1500))) (IP-MAT (CODE <P_2>) (VBP sing)))", "sing"],
    ["( (IP-MAT (NP-SBJ *pro*) (VBD left)))", "left"],
    ["( (IP-MAT (NP-SBJ *con*) (VB *) (VBD *ICH*-2) (P 0) (NUM 0) (NP *-1)))", "0"],
    ["(CP-REL (WNP-1 0) (C 0) (IP (NP-OB1 *T*-1) (NP *speaker*) (VBD left)))", "left"],
    ["( (FRAG (VB *) (N owl)) (ID A,1))", "owl"],
    ["(S (CD 0) (NN 0) (SYM *) (NN *) (LS *) (RB *so*) (NN *T*) (NN *P))", "0 0 * * * *so* *T* *P"],
    ["( (IP-IMP (PU *) (NN 0) (-NONE- *pro*)))", "* 0"],
    ["(3 (2 0) (2 *))", "0 *"],
    ["( (S (NP (ID a)) (META (NN b)) (NN ID)))", "a b ID"],
  ])("%s has the words %j, also for the scorer", (text, expected) => {
    const normalized = normalizeTree(parseTree(text));
    expect(taggedWords(normalized).map(({ form }) => form)).toEqual(expected.split(" "));
    expect(normalizeTree(normalized)).toEqual(normalized);
    expect(bracketScore([parseTree(text)], [normalized])).toMatchObject({ f1: 1, scored: 1 });
  });

  test.each([
    "( (CODE <P_2>) (ID A,1))",
    "( (CODE (SYM SpeakerA1) (. .)))",
    "( (VERSION (FORMAT dash)))",
  ])("%s has no words", (text) => expect(normalizeTree(parseTree(text)).children).toEqual([]));
});

describe("word indices", () => {
  test.each([
    "(S (VP (VB 0=Wake) (RP 2=up)) (NP (PRP 1=them)))",
    "(S (VP (VB 1=Wake) (RP 3=up)) (NP (PRP 2=them)))",
  ])("%s is rejected", (text) => {
    expect(() => parseBrackets(`(A a)\n${text}`)).toThrow("line 2: the tree is discontinuous");
  });

  test("a continuous tree loses its indices, and equations stay words", () => {
    expect(parseTree("(S (A 0=a) (B 1==))")).toEqual(parseTree("(S (A a) (B =))"));
    for (const text of ["(S (CD 2=2) (CC or) (CD 1=1))\n", "(S (CD 1=1))\n"]) {
      expect(formatBrackets(parseBrackets(text))).toBe(text);
    }
  });
});

test("SPMRL features are stripped from a tag or category", () => {
  const gold = parseTree(
    "(S (NP##h=y## (NC##lem=hibou|n=s## hibou) (###lem=x## #)) (.##lem=.## .))",
  );
  const plain = parseTree("(S (NP (NC hibou) (# #)) (. .))");
  expect(bracketScore([gold], [plain])).toMatchObject({ f1: 1, taggingAccuracy: 1, words: 2 });
  expect(normalizeTree(gold)).toEqual(normalizeTree(plain));
});

test.each(["(VROOT %)", "( (VROOT %))", "(TOP (ROOT %))"])(
  "%s is not counted as a bracket",
  (wrapper) => {
    const [gold, predicted] = ["VP", "PP"].map((label) =>
      parseTree(wrapper.replace("%", `(S (NP (NN Eulen)) (${label} (VVFIN singen)))`)),
    );
    expect(bracketScore([gold], [predicted]).f1).toBe(2 / 3);
    expect(normalizeTree(gold).children).toMatchObject([{ label: "S" }]);
  },
);

describe("text around trees", () => {
  const parse = "( (IP (NP (NN 鸟)) (PU <) (NN <b>)))";

  test.each([
    `<DOC>\n<DATE> 1996-01-02 </DATE>\n<S ID=7>\n${parse}\n</S>\n</DOC>\n`,
    `<S ID=7>${parse}</S>`,
    `*x*x*x*\n*x* Copyright (C) 1995 *x*\n${parse}`,
  ])("%j is one tree", (text) => {
    expect(parseBrackets(text)).toEqual([parseTree(parse)]);
    expect(parseBrackets(text, { onePerLine: true })).toEqual([parseTree(parse)]);
  });

  test.each(["<S ID=7> 鸟 飞", "<S ID=7", "<<<<<<< HEAD", "*x* (A a)"])(
    "%j is rejected",
    (line) => {
      expect(() => parseBrackets(`${parse}\n${line}`)).toThrow("line 2: unexpected text");
    },
  );
});
