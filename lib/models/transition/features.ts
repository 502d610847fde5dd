import type { Configuration, StackNode } from "../../inference/beam/configuration";
import type { Word } from "../../treebank/sentence";
import { WORD_PROPERTIES, type WordProperty } from "../word-properties";

/** A feature of a whole state. A template names it without a position, as in `distance`. */
export type StateProperty = (state: Configuration, words: readonly Word[]) => string | number;

/**
 * Each template is one input of the network: a position and a property, such as `s0.form`.
 * Positions are s0, s1, … down the stack and b0, b1, … along the buffer; `.l1` and `.r2` select the
 * outermost dependent on the left and the second on the right; `+1` and `-1` select adjacent words.
 * The property `label` is the arc label, tag or decision that the model assigned to the word.
 */
export interface TransitionFeatures {
  templates: readonly string[];
  wordProperties?: Record<string, WordProperty>;
  stateProperties?: Record<string, StateProperty>;
}

/** The names and functions of the user-defined properties. */
export function getCustomProperties(features: TransitionFeatures): [string, unknown][] {
  return Object.entries({ ...features.wordProperties, ...features.stateProperties });
}

/** The word shape: "McDonald's" becomes "XxXx'x". */
const getCasePattern: WordProperty = ({ form }) =>
  form
    .replace(/[\p{Ll}\p{Lo}\p{M}]+/gu, "x")
    .replace(/\p{Lu}{2,}/gu, "XX")
    .replace(/\p{Lu}/gu, "X")
    .replace(/\p{N}+/gu, "0")
    .slice(0, 6);

const AFFIX_PROPERTIES = [1, 2, 3, 4].flatMap((length): [string, WordProperty][] => [
  [`prefix${length}`, ({ form }) => form.slice(0, length).toLowerCase()],
  [`suffix${length}`, ({ form }) => form.slice(-length).toLowerCase()],
]);

export const BUILT_IN_WORD_PROPERTIES: Record<string, WordProperty> = {
  ...WORD_PROPERTIES,
  ...Object.fromEntries(AFFIX_PROPERTIES),
  pattern: getCasePattern,
  deprel: (word) => word.deprel,
};

/** The number of dependents on one side, capped at 4. */
function countDependents(outermost: StackNode | null | undefined): number {
  let count = 0;
  for (let node = outermost; node && count < 4; node = node.next) count++;
  return count;
}

const encodeValency = (node: StackNode | null): number =>
  5 * countDependents(node?.left) + countDependents(node?.right);

/** One bucket for each distance up to 4, and then one for each power of two. */
function bucketDistance(distance: number): number {
  const size = Math.abs(distance);
  const rounded = size <= 4 ? size : 34 - Math.clz32(size - 1);
  return distance < 0 ? -rounded : rounded;
}

export const BUILT_IN_STATE_PROPERTIES: Record<string, StateProperty> = {
  distance: ({ stack }) => (stack.next?.word ? bucketDistance(stack.word - stack.next.word) : 0),
  gap: ({ stack, read }) => bucketDistance(read - stack.word),
  valency0: ({ stack }) => encodeValency(stack),
  valency1: ({ stack }) => encodeValency(stack.next),
};

/** One template of `property` for each of the space-separated `positions`. */
function createTemplates(positions: string, property: string): string[] {
  return positions.split(" ").map((position) => `${position}.${property}`);
}

const CHILDREN = "s0.l1 s0.r1 s1.l1 s1.r1";
const DESCENDANTS = `${CHILDREN} s0.l2 s0.r2 s1.l2 s1.r2 s0.l1.l1 s0.r1.r1 s1.l1.l1 s1.r1.r1`;
const PAPER_POSITIONS = `s0 s1 s2 s3 b0 b1 b2 b3 ${DESCENDANTS}`;

/** The features of Andor et al. (2016): forms and tags at 20 positions, and labels at 12. */
export const paperParserFeatures: TransitionFeatures = {
  templates: [
    ...createTemplates(PAPER_POSITIONS, "form"),
    ...createTemplates(PAPER_POSITIONS, "tag"),
    ...createTemplates(DESCENDANTS, "label"),
  ],
};

export const defaultParserFeatures: TransitionFeatures = {
  templates: [
    ...createTemplates(`s0 s1 s2 b0 b1 ${CHILDREN} s0.l2`, "form"),
    ...createTemplates("s0 s1 b0", "lemma"),
    ...createTemplates(`s0 s1 s2 b0 b1 b2 ${CHILDREN}`, "tag"),
    ...createTemplates("s0 s1 s2 s3 b0 b1 b2 b3 s0.l1 s0.r1 s1.r1 s0-1 s1+1", "coarse"),
    ...createTemplates("s0 s1 b0", "feats"),
    ...createTemplates("s0 s1 s2 b0 b1", "case"),
    ...createTemplates(`${DESCENDANTS} s0.l3 s1.l3 s2.l1 s2.r1`, "label"),
    "distance",
    "valency0",
    "valency1",
  ],
};

/** For a tagger or compressor, b0 is the current word and s0 the previous one. */
export const defaultTaggerFeatures: TransitionFeatures = {
  templates: [
    ...createTemplates("s1 s0 b0 b1 b2", "form"),
    ...createTemplates("s0 b0 b1", "pattern"),
    ...createTemplates("s0 b0 b1 b2", "suffix2"),
    ...createTemplates("s0 b0 b1", "suffix3"),
    ...["suffix1", "suffix4", "prefix1", "prefix2", "prefix3", "prefix"].map(
      (name) => `b0.${name}`,
    ),
    ...createTemplates("s0 s1 s2 s3", "label"),
  ],
};

export const defaultCompressorFeatures: TransitionFeatures = {
  templates: [
    ...["form", "tag", "deprel"].flatMap((property) =>
      createTemplates("s2 s1 s0 b0 b1 b2 b3", property),
    ),
    ...createTemplates("s0 s1 s2 s3", "label"),
  ],
};
