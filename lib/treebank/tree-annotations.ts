import type { Word } from "./word";

/** MISC keys, in lower case, that are derived from the tree or annotate one of its arcs. */
const TREE_DEPENDENT_KEYS = new Set(
  [
    // Constructions (UCxn), which are matched on the tree.
    "Cxn CxnElt",
    // Ellipsis and the enhanced graph.
    "CopyOf Promoted Enhanced",
    // Refinements and reviews of an arc.
    "Depictive Exclamative FlatType Subject TemporalNPAdjunct CheckAttachment CheckReln",
    // Semantic roles, which are marked on the syntactic head of each argument.
    "ArgTem Functor SRL",
  ].flatMap((keys) => keys.toLowerCase().split(" ")),
);

/** A component of a name such as `orig_deprel`, `srl_head`, `FixTigerDep` or `UP:ARGHEADS`. */
const ARC_COMPONENT = /^(?:(?:p|e|arg)?(?:heads?|deps?|deprels?)|apreds?|args?\d*)$/i;

/** Whether a MISC key or the name of a CoNLL-U Plus column denotes tree-dependent annotation. */
function isTreeDependent(name: string): boolean {
  return (
    TREE_DEPENDENT_KEYS.has(name.slice(name.indexOf(":") + 1).toLowerCase()) ||
    name.split(/[_:.-]|(?<=[a-z])(?=[A-Z])/).some((component) => ARC_COMPONENT.test(component))
  );
}

function filterMisc(misc: string): string {
  if (misc === "_" || misc === "SpaceAfter=No") return misc;
  const attributes = misc.split("|").filter((attribute) => {
    const keyEnd = attribute.indexOf("=");
    return keyEnd < 0 || !isTreeDependent(attribute.slice(0, keyEnd));
  });
  return attributes.join("|") || "_";
}

/** Returns a copy of `word` with a new arc, without the annotation that depends on the old tree. */
export function replaceArc(word: Word, head: number | null, deprel: string): Word {
  const copy = { ...word, head, deprel, deps: "_", misc: filterMisc(word.misc ?? "_") };
  const { projective, predicted, semantics, extra } = word;
  if (projective) delete copy.projective;
  if (predicted) copy.predicted = { ...predicted, head: null, deprel: "_" };
  // FILLPRED and PRED describe the word itself; the APRED columns after them mark argument heads.
  if (semantics) copy.semantics = semantics.map((value, index) => (index < 2 ? value : "_"));
  if (extra) {
    copy.extra = Object.fromEntries(
      Object.entries(extra).map(([name, value]) => [name, isTreeDependent(name) ? "_" : value]),
    );
  }
  return copy;
}
