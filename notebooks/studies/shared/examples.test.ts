import { map, uniq } from "lodash";
import { sentenceOf } from "treelab";
import { trainGraphParser, trainTransitionParser } from "treelab/models";
import { loadTreebank } from "treelab/study";
import { expect, test } from "vitest";
import { getSamePrefixExamples } from "../global-normalization/examples";

const sample = (await loadTreebank("sample")).train.slice(0, 40);
const PENN_TAGS = { DET: "DT", NOUN: "NN", PROPN: "NNP", VERB: "VBD", ADP: "IN", ADJ: "JJ" };
const getPennTag = ({ upos }) => PENN_TAGS[upos] ?? "RB";
const getForeignTag = ({ upos }) => `x-${upos.toLowerCase()}`;

test.each([
  ["UD tags", true, ({ upos }) => ({ upos })],
  ["Penn tags in XPOS", true, (word) => ({ upos: "_", xpos: getPennTag(word) })],
  ["Penn tags in UPOS", true, (word) => ({ upos: getPennTag(word), xpos: "_" })],
  ["other tags in XPOS", false, (word) => ({ upos: "_", xpos: getForeignTag(word) })],
  ["other tags in UPOS", false, (word) => ({ upos: getForeignTag(word), xpos: "_" })],
])("parsers trained on %s accept the examples", async (_name, isEnglish, getTags) => {
  const train = sample.map(({ words }) =>
    sentenceOf(words.map((word) => ({ ...word, ...getTags(word) }))),
  );
  const examples = getSamePrefixExamples(train);
  const prefixes = examples.map(({ words }) => map(words.slice(0, 3), "form").join(" "));
  expect(uniq(prefixes)).toEqual([isEnglish ? "Alice saw Bob" : expect.stringMatching(/^x-/)]);

  const parsers = [
    await trainGraphParser(train, { epochs: 1, hashBits: 12 }),
    await trainTransitionParser(train, { localEpochs: 1, globalEpochs: 0, hidden: [16] }),
  ];
  for (const parser of parsers) expect(await parser.parse(examples)).toHaveLength(3);
});
