// The example sentences of the global-normalization notebook.
import { type Sentence, sentenceOf } from "treelab";
import { parseTokens, selectExamples } from "../shared/examples";

/** The sentence of the authors' slides, and two more with the same first three words. */
const ALICE_SAW_BOB = [
  "eat/VERB/VB pizza/NOUN/NN with/ADP/IN Charlie/PROPN/NNP",
  "in/ADP/IN the/DET/DT park/NOUN/NN",
  "'s/PART/POS new/ADJ/JJ dog/NOUN/NN",
].map((suffix) => parseTokens(`Alice/PROPN/NNP saw/VERB/VBD Bob/PROPN/NNP ${suffix}`));

/** Returns three sentences in the tag set of `train` that share their first three words. */
export function getSamePrefixExamples(train: Sentence[]): Sentence[] {
  const examples = selectExamples(ALICE_SAW_BOB, train);
  const prefix = examples[0].words.slice(0, 3);
  return examples.map(({ words }) => sentenceOf([...prefix, ...words.slice(3)]));
}

/** Annotated in the style of the compression corpus. */
export const BRIDGE = parseTokens(
  `in/IN/prep lisbon/NNP/pobj ,/,/p former/JJ/amod mayor/NN/nn ana/NNP/nn costa/NNP/nsubj
  has/VBZ/aux opened/VBN/ROOT a/DT/det new/JJ/amod bridge/NN/dobj over/IN/prep the/DT/det
  river/NN/pobj ,/,/p after/IN/prep years/NNS/pobj of/IN/prep delays/NNS/pobj ././p`,
  ["xpos", "deprel"],
);
