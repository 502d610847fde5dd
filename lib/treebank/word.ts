/** The CoNLL-U columns after ID. An absent string is "_". */
export interface Columns {
  form: string;
  lemma: string;
  /** The universal tag, or CoNLL-X's coarse tag. */
  upos: string;
  /** The treebank-specific tag: the only tag of CoNLL-2009 and Malt-TAB. */
  xpos: string;
  feats: string;
  /** 0 is the root; null is unannotated. */
  head: number | null;
  deprel: string;
  deps: string;
  misc: string;
  /** The project-specific columns of CoNLL-U Plus, by name. */
  extra?: Record<string, string>;
}

export interface Word extends Columns {
  /** CoNLL-X's PHEAD and PDEPREL, if the file has values for them. */
  projective?: Pick<Columns, "head" | "deprel">;
  /** CoNLL-2009's PLEMMA, PPOS, PFEAT, PHEAD and PDEPREL. */
  predicted?: Pick<Columns, "lemma" | "xpos" | "feats" | "head" | "deprel">;
  /** CoNLL-2009's FILLPRED, PRED and APRED columns; none in a syntax-only file. */
  semantics?: string[];
}
