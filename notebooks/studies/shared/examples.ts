// Example sentences that a model trained on any treebank accepts.
import meanBy from "lodash/meanBy";
import sortBy from "lodash/sortBy";
import { type Sentence, sentenceOf } from "treelab";
import { detectTagColumn, getWords } from "./splits";

type Column = "upos" | "xpos" | "deprel" | "lemma" | "feats";

/** Parses tokens such as "Alice/PROPN/NNP": a form, and then a value for each of `columns`. */
export function parseTokens(text: string, columns: Column[] = ["upos", "xpos"]): Sentence {
  return sentenceOf(
    text.split(/\s+/).map((token) => {
      const [form, ...values] = token.split("/");
      return { form, ...Object.fromEntries(columns.map((column, i) => [column, values[i]])) };
    }),
  );
}

/**
 * Returns `examples`, with their UD or Penn tags in `column`, if most of those occur in `train`.
 * Otherwise returns as many training sentences of similar length, with tags in place of forms so
 * that a published figure contains no licensed text.
 */
export function selectExamples(
  examples: Sentence[],
  train: Sentence[],
  column = detectTagColumn(train),
): Sentence[] {
  const knownTags = new Set(getWords(train).map((word) => word[column]));
  const source = ([column, "upos", "xpos"] as const).find(
    (name) => meanBy(getWords(examples), (word) => Number(knownTags.has(word[name]))) > 0.5,
  );
  const nearest = sortBy(train, ({ words }) => Math.abs(words.length - examples[0].words.length));
  return examples.map(({ words }, i) =>
    sentenceOf(
      source
        ? words.map((word) => ({ ...word, [column]: word[source] }))
        : nearest[i % nearest.length].words.map(({ upos, xpos, feats }) => {
            return { form: { upos, xpos }[column], upos, xpos, feats };
          }),
    ),
  );
}
