import { getTreebankTag, type Word } from "../treebank/sentence";

/** A feature of `word`, which is `words[index]`. A template names it as `dep.lemma`. */
export type WordProperty = (word: Word, index: number, words: readonly Word[]) => string;

export const getLowerCaseForm = (word: Word): string => word.form.toLowerCase();
export const getLemma = (word: Word): string =>
  word.lemma === "_" ? getLowerCaseForm(word) : word.lemma;
export const getCoarseTag = (word: Word): string =>
  word.upos === "_" ? word.xpos.slice(0, 2) : word.upos;

export const VERB_TAGS = new Set(["VERB", "AUX", "VB", "MD"]);
export const CONJUNCTION_TAGS = new Set(["CCONJ", "CONJ", "CC"]);
export const MARKER_TAGS = new Set([
  "ADP",
  "SCONJ",
  "PART",
  "PUNCT",
  "IN",
  "TO",
  ",",
  ...CONJUNCTION_TAGS,
]);

function getShape({ form }: Word): string {
  if (/\d/.test(form)) return "digits";
  if (form === form.toLowerCase()) return "lower";
  return form === form.toUpperCase() ? "upper" : "mixed";
}

/** The nearest adposition, conjunction or punctuation mark to the left, unless a verb is nearer. */
const findMarker: WordProperty = (_, index, words) => {
  for (let i = index - 1; i >= 0; i--) {
    const tag = getCoarseTag(words[i]);
    if (MARKER_TAGS.has(tag)) return getLowerCaseForm(words[i]);
    if (VERB_TAGS.has(tag)) return tag;
  }
  return "";
};

export const WORD_PROPERTIES: Record<string, WordProperty> = {
  form: getLowerCaseForm,
  lemma: getLemma,
  prefix: (word) => getLowerCaseForm(word).slice(0, 5),
  suffix: (word) => getLowerCaseForm(word).slice(-3),
  shape: getShape,
  coarse: getCoarseTag,
  tag: getTreebankTag,
  feats: (word) => `${getTreebankTag(word)} ${word.feats}`,
  case: (word) =>
    getCoarseTag(word) + (/(?:^|\|)(?:Case|VerbForm)=[^|]*/.exec(word.feats)?.[0] ?? ""),
  marker: findMarker,
};
