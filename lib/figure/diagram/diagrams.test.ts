import fc from "fast-check";
import { expect, test } from "vitest";
import { alignmentDiagram, arcDiagram, chartDiagram, graphDiagram, toSvg, treeDiagram } from "..";
import { bracketCounts, parseBrackets, sentenceOf } from "../../treebank";
import { parseSvg, getTexts } from "../svg.testing";

const sentence = sentenceOf([
  { form: "dogs", upos: "NOUN", head: 2, deprel: "nsubj" },
  { form: "bark", upos: "VERB", head: 0, deprel: "root" },
]);
const summarizeArcs = (diagram) => diagram.rows.map((arc) => [arc.head, arc.dependent, arc.error]);

test("a sentence supplies its heads, labels and tags", () => {
  const diagram = arcDiagram(sentence, { title: "Gold" });
  expect(getTexts(toSvg(diagram)).sort()).toEqual(
    ["Gold", "ROOT", "dogs", "bark", "NOUN", "VERB", "nsubj", "root"].sort(),
  );
});

test("explicit heads do not use the sentence's labels", () => {
  expect(toSvg(arcDiagram(sentence, { heads: [-1, 0, 1] }))).not.toContain("nsubj");
});

test("wrong heads and wrong labels are marked against the gold tree", () => {
  const expected = [
    [2, 1, "missed"],
    [0, 2, null],
  ];
  expect(summarizeArcs(arcDiagram(sentence, [-1, 0, 0], { gold: sentence }))).toEqual([
    [0, 1, "wrong"],
    expected[1],
    expected[0],
  ]);
  const mislabelled = arcDiagram(sentence, { gold: sentence, labels: ["obj", "root"] });
  expect(summarizeArcs(mislabelled)).toEqual([[2, 1, "wrong"], expected[1], expected[0]]);
});

test("weights are indexed head first, and small and forbidden weights are omitted", () => {
  const weights = [
    [0, 0.01, 0.9],
    [0, -Infinity, 0],
    [0, 0.25, 0],
  ];
  const diagram = arcDiagram(["a", "b"], { shape: [3, 3], at: (h, d) => weights[h][d] });
  expect(diagram.rows).toMatchObject([
    { head: 2, dependent: 1, weight: 0.25 },
    { head: 0, dependent: 2, weight: 0.9 },
  ]);
});

test("a chart labels only its finite cells", () => {
  const at = (i, j) => (j > i ? i + j / 4 : -Infinity);
  const texts = getTexts(toSvg(chartDiagram({ shape: [3, 3], at }, { words: ["a", "b"] })));
  expect(texts.filter((text) => text.includes("."))).toEqual(["0.25", "0.50", "1.50"]);
  expect(texts).toContain("ROOT");
});

test("a very deep tree does not exhaust the stack", () => {
  let tree = { label: "X", children: ["word"] };
  for (let i = 0; i < 20_000; i++) tree = { label: "X", children: [tree] };
  expect(toSvg(treeDiagram(tree))).toContain(">word<");
});

test("wrong and missed constituents and tags are marked", () => {
  const [gold, predicted] = parseBrackets(`
    ( (S (NP-SBJ (-NONE- *)) (VP (VB see) (NP (NNS stars)) (ADVP (RB now))) (. .)))
    (S (VP (VB see) (NP (NN stars) (RB now)) (. .)))`);
  const errors = treeDiagram(predicted, { gold }).rows.filter((row) => row.error);
  expect(errors.map(({ error, label }) => `${error} ${label}`).join()).toBe(
    "wrong NP,wrong NN,missed NP,missed NNS,missed ADVP",
  );
});

test.each([
  [
    "SPMRL features",
    "( (SENT (NP##n=s## (NC##lem=hibou## hibou)) (VN (V##t=p## dort) (.##lem=.## .))))",
    "(ROOT (SENT (NP (NC hibou)) (VN (ADJ dort)) (. .)))",
    "wrong ADJ,missed V##t=p##",
  ],
  [
    "Penn-Helsinki metadata and empty categories",
    "( (IP-MAT (CODE so) (NP-SBJ *con*) (ADVP (ADV so)) (VBD went) (CP-THT (C 0) (VB *))) (ID A,1))",
    "(TOP (IP (NP (N so)) (VBD went)))",
    "wrong NP,wrong N,missed ADVP,missed ADV",
  ],
  [
    "nested wrappers and escaped parentheses",
    "(ROOT (S1 (S (-LRB- -LRB-) (NP (NN a)))))",
    {
      label: "S",
      children: [
        ["(", "("],
        ["NN", "a"],
      ].map(([label, word]) => ({ label, children: [word] })),
    },
    "missed NP",
  ],
])("tree errors agree with bracket scoring on %s", (_, goldText, prediction, expected) => {
  const [gold] = parseBrackets(goldText);
  const predicted = typeof prediction === "string" ? parseBrackets(prediction)[0] : prediction;
  const errors = treeDiagram(predicted, { gold }).rows.filter((row) => row.error);
  expect(errors.map(({ error, label }) => `${error} ${label}`).join()).toBe(expected);
  const [counts] = bracketCounts([gold], [predicted]);
  const bracketErrors = counts.goldBrackets + counts.predictedBrackets - 2 * counts.matchedBrackets;
  expect(errors).toHaveLength(bracketErrors + 2 * (counts.words - counts.correctTags));
});

test("trees with untagged words are compared by their constituents", () => {
  const gold = { label: "S", children: [{ label: "NP", children: ["a", "b"] }, "c"] };
  const predicted = { label: "S", children: ["a", { label: "VP", children: ["b", "c"] }] };
  const errors = treeDiagram(predicted, { gold }).rows.filter((row) => row.error);
  expect(errors.map(({ error, label }) => `${error} ${label}`)).toEqual(["wrong VP", "missed NP"]);
});

test("as many constituents are marked as bracket scoring counts wrong and missed", () => {
  const tags = ["N", ",", "V", "N", "N", "."];
  const labels = ["NP", "NP-SBJ", "VP", "PRT", "ADVP"];
  const buildTree = (steps) => {
    const nodes = tags.map((label, i) => ({ label, children: [`w${i}`] }));
    for (const [at, size, label] of steps) {
      const start = at % nodes.length;
      nodes.splice(start, 0, { label, children: nodes.splice(start, size) });
    }
    return { label: "TOP", children: nodes };
  };
  const step = fc.tuple(fc.nat(5), fc.integer({ min: 1, max: 3 }), fc.constantFrom(...labels));
  const tree = fc.array(step, { maxLength: 6 }).map(buildTree);
  fc.assert(
    fc.property(tree, tree, (gold, predicted) => {
      const [counts] = bracketCounts([gold], [predicted]);
      const { rows } = treeDiagram(predicted, { gold });
      const countErrors = (error) => rows.filter((row) => row.error === error).length;
      expect(countErrors("wrong")).toBe(counts.predictedBrackets - counts.matchedBrackets);
      expect(countErrors("missed")).toBe(counts.goldBrackets - counts.matchedBrackets);
    }),
    { seed: 1 },
  );
});

/** Returns `texts` in their left-to-right order in the diagram. */
function sortTextsByX(diagram, texts) {
  return [...parseSvg(toSvg(diagram)).querySelectorAll("text")]
    .filter((text) => texts.includes(text.textContent))
    .sort((a, b) => a.getAttribute("x") - b.getAttribute("x"))
    .map((text) => text.textContent);
}

test("an Arabic sentence is right-to-left unless direction is set", () => {
  const words = ["قرأ", "الطالب", "PDF"];
  const reversed = [...words].reverse();
  expect(sortTextsByX(arcDiagram(words, [-1, 0, 1, 1]), words)).toEqual(reversed);
  expect(sortTextsByX(treeDiagram({ label: "S", children: words }), words)).toEqual(reversed);
  expect(
    sortTextsByX(
      alignmentDiagram(words, ["a"], () => 1),
      words,
    ),
  ).toEqual(reversed);
  expect(sortTextsByX(arcDiagram(words, { direction: "ltr" }), words)).toEqual(words);
});

test("several trees are drawn side by side", () => {
  const trees = ["A", "B", "C"].map((label) => ({
    label,
    children: [{ label: "X", children: [] }],
  }));
  expect(sortTextsByX(treeDiagram(trees), ["C", "B", "A"])).toEqual(["A", "B", "C"]);
});

const node = { id: "a", x: 0, y: 0 };

test.each([
  [() => arcDiagram(["a", "b"], [2, 0]), "2 words need 3 heads"],
  [() => arcDiagram(["a"], [-1, 5]), "The head of word 1 must be an integer from 0 to 1, got 5"],
  [() => arcDiagram(["a"], [-1, 0], { tags: ["x", "y"] }), "2 tags for 1 words"],
  [() => arcDiagram(["a"], { shape: [4, 4], at: () => 1 }), "need a 2 × 2 table"],
  [() => alignmentDiagram(["a"], ["b", "c"], [[1], [1]]), "need a 1 × 2 table, got 2 × 1"],
  [() => chartDiagram({ shape: [2, 2, 2], at: () => 0 }), "two indices"],
  [() => arcDiagram(["cats", "bark"], { gold: sentence }), 'word 1 is "cats", but "dogs"'],
  [
    () =>
      treeDiagram({ label: "S", children: ["a"] }, { gold: { label: "S", children: ["a", "b"] } }),
    "2 gold words for 1",
  ],
  [() => treeDiagram([]), "needs one tree"],
  [() => graphDiagram([node, node], []), 'two nodes have the id "a"'],
  [() => graphDiagram([node], [{ from: "a", to: "b" }]), 'no node has the id "b"'],
])("invalid input %# throws an error that names the cause", (createDiagram, message) => {
  expect(createDiagram).toThrow(message);
});
