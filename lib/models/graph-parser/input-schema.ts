// The graph parser's input schema: the columns that its feature templates read.
import { headsOf, type Sentence, type Word } from "../../treebank/sentence";
import {
  createInputSchema,
  inferInputSchema,
  type InputSchema,
  PROBE_SENTENCE_COUNT,
  removeTree,
} from "../input-schema";
import { type GraphFeatures, TEMPLATE_KINDS } from "./features";
import { getLabelledTags, type LabelSet } from "./labeller";
import { parseTemplate } from "./templates";

type PropertyValues = (string | number)[];

/** Returns a function that evaluates each property that the templates name on one sentence. */
function createEvaluator(
  features: GraphFeatures,
): (words: readonly Word[], heads: readonly number[]) => PropertyValues {
  const templates = TEMPLATE_KINDS.flatMap((kind) =>
    features[kind].map((text) => ({ kind, ...parseTemplate(text, kind, features) })),
  );
  const properties = new Set(templates.flatMap(({ atoms }) => atoms.map((atom) => atom.property)));
  const [labelLinks, otherLinks] = [true, false].map((isLabel) => {
    const group = templates.filter(({ kind }) => (kind === "label") === isLabel);
    return new Set(group.flatMap(({ link }) => link ?? []));
  });
  return (words, heads) => {
    const values: PropertyValues = [...properties].flatMap((property) =>
      words.map((word, index) => String(property(word, index, words))),
    );
    const add = (value: string | number): void => void values.push(value);
    for (const link of labelLinks) {
      const evaluate = link(words, heads);
      for (let dep = 1; dep <= words.length; dep++) evaluate(heads[dep], dep, add);
    }
    for (const link of otherLinks) {
      const evaluate = link(words, []);
      for (let dep = 2; dep <= words.length; dep++) {
        for (const from of new Set([1, dep - 1])) evaluate(from, dep, add);
      }
    }
    return values;
  };
}

export function createGraphSchema(
  sentences: readonly Sentence[],
  features: GraphFeatures,
): InputSchema {
  const evaluate = createEvaluator(features);
  return createInputSchema(sentences, removeTree, (words, index) =>
    evaluate(words, headsOf(sentences[index])),
  );
}

/** The properties' values on the first sentences. They distinguish closures with the same source. */
export function samplePropertyValues(
  sentences: readonly Sentence[],
  features: GraphFeatures,
): PropertyValues[] {
  const evaluate = createEvaluator(features);
  return sentences
    .slice(0, PROBE_SENTENCE_COUNT)
    .map((sentence) => evaluate(removeTree(sentence.words), headsOf(sentence)));
}

/** For a file without a schema. Its label set stores the training tags, if training had labels. */
export function inferGraphSchema(features: GraphFeatures, labels: LabelSet): InputSchema {
  const templates = TEMPLATE_KINDS.flatMap((kind) => features[kind]).join(" ");
  const tags = getLabelledTags(labels);
  return inferInputSchema({
    coarse: /\.(coarse|case|marker)\b/.test(templates) ? tags : [],
    tag: /\.(coarse|case|marker|tag|feats)\b/.test(templates) ? tags : [],
  });
}
