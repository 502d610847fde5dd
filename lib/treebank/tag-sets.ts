/** The Penn tags that scorers ignore: comma, colon, period and the two quotes. */
export const PENN_PUNCTUATION: ReadonlySet<string> = new Set([",", ":", ".", "``", "''"]);

/** The Penn Treebank's tags, with those that the web and biomedical treebanks added. */
export const PENN_TAGS: ReadonlySet<string> = new Set([
  ...PENN_PUNCTUATION,
  ..."CC CD DT EX FW IN JJ JJR JJS LS MD NN NNP NNPS NNS PDT POS PRP PRP$ RB RBR RBS RP".split(" "),
  ..."SYM TO UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB # $ ( ) -LRB- -RRB- -NONE-".split(" "),
  ..."ADD AFX GW HYPH NFP XX".split(" "),
]);

/** UD's universal tags, with version 1's `CONJ`. */
export const UNIVERSAL_TAGS: ReadonlySet<string> = new Set(
  "ADJ ADP ADV AUX CCONJ CONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split(" "),
);
