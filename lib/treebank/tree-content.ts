import { PENN_TAGS } from "./tag-sets";
import {
  getCategory,
  isWrapper,
  stripFeatures,
  type Tree,
  type TreeVisitor,
  walkTree,
} from "./tree";

export const TRACE = "-NONE-";

/** An indexed or bare `*`, or a name between asterisks: `*-1`, `*pro*`, `*T*-2`. */
const STARRED_FORM = /^\*(?:([\w+?]+)\*)?(?:[-=]\d+)*$/;
const EMPTY_CATEGORY_NAME = /^(?:T|ICH|CL|RNR|OP|pro|con|exp|arb)$/i;
const PHRASE_CATEGORY = /^(?:W?(?:N|P|Q|ADJ|ADV)P|CP|IP|VP|CONJP)$/;
/** Null complementizers and null wh-operators. */
const NULL_OPERATOR_CATEGORY = /^(?:C|WH?(?:N|P|Q|ADJ|ADV)P)$/;
/** Numerals, symbols, list markers, foreign words and punctuation, for which `0` and `*` are text. */
const LITERAL_CATEGORY = /^(?:NUM|CD|SYM|LS|FW|PUNC|[^A-Z]+)$/;
const PENN_HELSINKI_CLAUSE = /^IP-(?:MAT|SUB|INF)\b/;

/** `ID` and `VERSION` could be tags in another scheme, so they count only directly under a wrapper. */
function isMetadata(label: string, isUnderWrapper: boolean): boolean {
  return (
    label === "CODE" ||
    label === "METADATA" ||
    (isUnderWrapper && (label === "ID" || label === "VERSION"))
  );
}

function isPennHelsinkiTree(tree: Tree): boolean {
  let isMatch = isWrapper(tree) && tree.children.some((child) => (child as Tree).label === "ID");
  walkTree(tree, {
    word() {},
    enter: ({ label }) => (isMatch ||= PENN_HELSINKI_CLAUSE.test(label)),
  });
  return isMatch;
}

/** Whether a leaf is an empty category of the Penn-Helsinki family, which has no `-NONE-` tag. */
function isEmptyCategory(form: string, tag: string, isPennHelsinki: () => boolean): boolean {
  if (tag === TRACE || (form !== "0" && form[0] !== "*")) return false;
  const match = STARRED_FORM.exec(form);
  if (!match && form !== "0") return false;
  const category = getCategory(tag);
  if ((match ? PHRASE_CATEGORY : NULL_OPERATOR_CATEGORY).test(category)) return true;
  const name = match?.[1];
  if (name) return EMPTY_CATEGORY_NAME.test(name) && (!PENN_TAGS.has(tag) || isPennHelsinki());
  // An elided head, such as `(VB *)` or `(P 0)`. In a Penn tree these are real words.
  return !LITERAL_CATEGORY.test(category) && isPennHelsinki();
}

/**
 * Like `walkTree`, but in the Penn Treebank's conventions whatever the source: metadata nodes are
 * skipped, every empty category has the tag `-NONE-`, and tags have no SPMRL features.
 */
export function walkContent(tree: Tree, visitor: Required<TreeVisitor>): void {
  let isFamilyMatch: boolean | undefined;
  const isPennHelsinki = (): boolean => (isFamilyMatch ??= isPennHelsinkiTree(tree));
  const wrappedDepth = isWrapper(tree) ? 1 : -1;
  let depth = 0;
  /** The depth of the metadata node that is being skipped, or Infinity. */
  let metadataDepth = Infinity;
  walkTree(tree, {
    word(form, label) {
      if (depth > metadataDepth || isMetadata(label, depth === wrappedDepth)) return;
      const tag = stripFeatures(label);
      visitor.word(form, isEmptyCategory(form, tag, isPennHelsinki) ? TRACE : tag);
    },
    enter(phrase) {
      if (depth < metadataDepth) {
        if (isMetadata(phrase.label, depth === wrappedDepth)) metadataDepth = depth;
        else visitor.enter(phrase);
      }
      depth++;
    },
    leave(phrase) {
      depth--;
      if (depth < metadataDepth) visitor.leave(phrase);
      else if (depth === metadataDepth) metadataDepth = Infinity;
    },
  });
}
