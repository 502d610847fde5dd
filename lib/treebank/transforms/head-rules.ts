/**
 * How a phrase finds its head child. The searches are tried in order; each scans the children from
 * one side for the first whose category is in `categories`. If all fail, the head is the first child
 * from the `otherwise` side that is not punctuation.
 */
export interface HeadRule {
  searches: { from: Side; categories: string[] }[];
  otherwise: Side;
}

export type Side = "left" | "right";

/** A rule for each phrase category. Without a rule, the leftmost child is the head. */
export type HeadRules = Readonly<Record<string, HeadRule>>;

/** Spaces separate ranks, best first, and `|` joins categories of equal rank. */
function createRule(from: Side, ranks: string): HeadRule {
  const groups = ranks.match(/\S+/g) ?? [];
  const searches = groups.map((group) => ({ from, categories: group.split("|") }));
  return { searches, otherwise: from };
}

/** The two tables share these ranks, and scan the children from opposite sides. */
const SHARED_RANKS: [category: string, collins: Side, ranks: string][] = [
  ["ADJP", "left", "NNS QP NN $ ADVP JJ VBN VBG ADJP JJR NP JJS DT FW RBR RBS SBAR RB"],
  ["ADVP", "right", "RB RBR RBS FW ADVP TO CD JJR JJ IN NP JJS NN"],
  ["CONJP", "right", "CC RB IN"],
  ["FRAG", "right", ""],
  ["INTJ", "left", ""],
  ["LST", "right", "LS :"],
  ["PP", "right", "IN TO VBG VBN RP FW"],
  ["PRN", "left", ""],
  ["PRT", "right", "RP"],
  ["QP", "left", "$ IN NNS NN JJ RB DT CD NCD QP JJR JJS"],
  ["RRC", "right", "VP NP ADVP ADJP PP"],
  ["S", "left", "TO IN VP S SBAR ADJP UCP NP"],
  ["SBAR", "left", "WHNP WHPP WHADVP WHADJP IN DT S SQ SINV SBAR FRAG"],
  ["SBARQ", "left", "SQ S SINV SBARQ FRAG"],
  ["SINV", "left", "VBZ VBD VBP VB MD VP S SINV ADJP NP"],
  ["SQ", "left", "VBZ VBD VBP VB MD VP SQ"],
  ["UCP", "right", ""],
  ["WHADJP", "left", "CC WRB JJ ADJP"],
  ["WHADVP", "right", "CC WRB"],
  ["WHNP", "left", "WDT WP WP$ WHADJP WHPP WHNP"],
  ["WHPP", "right", "IN TO FW"],
];
const VERB_RANKS = "VBD VBN MD VBZ VB VBG VBP VP ADJP NN NNS NP";
const NAC_RANKS = "NP NAC EX $ CD QP PRP VBG JJ JJS JJR ADJP FW";

function createSharedRules(side: (collins: Side) => Side): HeadRules {
  return Object.fromEntries(
    SHARED_RANKS.map(([category, from, ranks]) => [category, createRule(side(from), ranks)]),
  );
}

/** NML, the later treebanks' nominal inside an NP, is newer than either table and counts as NP. */
function createNominalRules(rule: HeadRule): HeadRules {
  return { NP: rule, NX: rule, NML: rule };
}

export const HEAD_RULES: Record<"collins" | "yamada-matsumoto", HeadRules> = {
  // Collins (1999), without the adjustment for coordination.
  collins: {
    ...createSharedRules((side) => side),
    ...createNominalRules({
      searches: [
        createRule("right", "POS|NN|NNP|NNPS|NNS|NX|NML|JJR"),
        createRule("left", "NP"),
        createRule("right", "$|ADJP|PRN CD JJ|JJS|RB|QP"),
      ].flatMap(({ searches }) => searches),
      otherwise: "right",
    }),
    NAC: createRule("left", `NN NNS NNP NNPS ${NAC_RANKS}`),
    VP: createRule("left", `TO ${VERB_RANKS}`),
  },
  // Yamada and Matsumoto (2003).
  "yamada-matsumoto": {
    ...createSharedRules((side) => (side === "left" ? "right" : "left")),
    ...createNominalRules(createRule("right", "POS|NN|NNP|NNPS|NNS NX|NML JJR CD JJ JJS RB QP NP")),
    NAC: createRule("right", `NN|NNS|NNP|NNPS ${NAC_RANKS}`),
    VP: createRule("left", VERB_RANKS),
    X: createRule("right", ""),
  },
};
