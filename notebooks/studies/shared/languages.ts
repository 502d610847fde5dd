// Universal Dependencies treebanks that substitute for the licensed data of the CoNLL shared tasks.

/** One for each of the nineteen languages of 2006 and 2007. */
export const CONLL_2006_2007 = [
  ...["ar-padt", "bg-btb", "ca-ancora", "cs-cltt", "da-ddt", "de-gsd", "el-gdt", "en-ewt"],
  ...["es-ancora", "eu-bdt", "hu-szeged", "it-partut", "ja-gsd", "nl-lassysmall", "pt-bosque"],
  ...["sl-ssj", "sv-lines", "tr-imst", "zh-gsd"],
].map((name) => `ud-${name}`);

/** One for each of the seven languages of 2009. */
export const CONLL_2009 = "ca-ancora zh-gsd cs-fictree en-ewt de-gsd ja-gsd es-ancora"
  .split(" ")
  .map((name) => `ud-${name}`);

export const withoutEnglish = (treebanks: string[]): string[] =>
  treebanks.filter((name) => !name.startsWith("ud-en-"));

/** Returns "Basque" for ud-eu-bdt. A treebank outside `defaults` keeps its name, which is unique. */
export function getLanguageName(treebank: string, defaults = CONLL_2006_2007): string {
  if (!defaults.includes(treebank)) return treebank;
  return new Intl.DisplayNames("en", { type: "language" }).of(treebank.split("-")[1])!;
}
