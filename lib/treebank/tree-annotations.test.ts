import { expect, test } from "vitest";
import { formatConll, parseConll, projectivize, removePunctuation, sentenceOf, withHeads } from ".";
import { DIALECT_SAMPLES, formatRow, formatRows } from "./fixtures.testing";

const [enhanced] = parseConll(
  formatRows(
    "# sent_id = 1",
    formatRow("1-2", "_", "ab"),
    "1 a _ X _ _ 3 obj 3:obj Cxn=Resultative|CxnElt=3:Resultative.Event",
    "2 b _ X _ _ 0 root 0:root orig_deprel=ROOT|SpaceAfter=No|srl_head=3|Entity=(1)|Header=Yes",
    "2.1 b _ X _ _ _ _ 2:conj CopyOf=2",
    "3 c _ X _ _ 2 conj 2.1:nsubj Promoted=Yes|Gloss=head|bare",
  ),
);

test.each([
  ["withHeads", (sentence) => withHeads(sentence, [-1, 3, 0, 2])],
  ["projectivize", (sentence) => projectivize(sentence).sentence],
  ["removePunctuation", removePunctuation],
])("%s removes tree-dependent annotation and keeps the rest", (_, transform) => {
  const original = structuredClone(enhanced);
  const result = transform(enhanced);
  expect(result).not.toHaveProperty("emptyNodes");
  expect(result.comments).toEqual(["# sent_id = 1"]);
  expect(result.words.map(({ deps, misc }) => [deps, misc])).toEqual([
    ["_", "_"],
    ["_", "SpaceAfter=No|Entity=(1)|Header=Yes"],
    ["_", "Gloss=head|bare"],
  ]);
  expect(enhanced).toEqual(original);
});

test("withHeads keeps multiword tokens", () => {
  expect(withHeads(enhanced, [-1, 0, 1, 1]).ranges).toEqual(enhanced.ranges);
});

test("projectivize keeps the annotation of a projective tree", () => {
  const [sentence] = parseConll(formatRows("1 a _ X _ _ 0 root 0:root Cxn=X", formatRow("1.1")));
  expect(projectivize(sentence)).toEqual({ sentence, lifted: 0 });
});

test.each([
  ["conllx", formatRows("1 Ja ja I ITJ a|b~c 0 _ _ _", "2 komm kommen V VVIMP _ 1 _ _ _", "")],
  [
    "conll2009",
    formatRows(
      "1 Owls owl owls NNS NN pl sg 0 _ _ _ _ _ _",
      "2 hunt hunt hunt VBP NN _ _ 1 _ _ _ Y hunt.01 _",
      "",
    ),
  ],
] as const)("withHeads clears the other tree columns of %s", (format, expected) => {
  const [sentence] = parseConll(DIALECT_SAMPLES[format], { format });
  expect(formatConll([withHeads(sentence, [-1, 0, 1])], { format })).toBe(expected);
});

test("withHeads clears only the tree-dependent columns of CoNLL-U Plus", () => {
  const extra = { "PARSEME:MWE": "1:VID", "UP:ARGHEADS": "A0:2", "SUD:DEPREL": "subj" };
  expect(withHeads(sentenceOf([{ form: "a", extra }]), [-1, 0]).words[0].extra).toEqual({
    "PARSEME:MWE": "1:VID",
    "UP:ARGHEADS": "_",
    "SUD:DEPREL": "_",
  });
});

test("removePunctuation keeps predicted tags, and one APRED column per remaining predicate", () => {
  const format = "conll2009";
  const text = formatRows(
    "1 $ _ _ $ $ _ _ 2 2 X X Y $.01 _ A1",
    "2 go _ _ VB NN _ _ 0 0 R R Y go.01 A0 _",
  );
  const [sentence] = parseConll(text, { format });
  expect(formatConll([removePunctuation(sentence)], { format })).toBe(
    formatRows("1 go _ _ VB NN _ _ 0 _ R _ Y go.01 _", ""),
  );
});
