import { checkOptions } from "../../validation/options";
import { areArraysEqual } from "../arrays";
import { escapeParentheses } from "../formats/bracket-writer";
import { formatCitation, findCountDifference } from "../errors";
import { PENN_PUNCTUATION } from "../tag-sets";
import { type Tree, getCategory, isFailedParse, isWrapper } from "../tree";
import { TRACE, walkContent } from "../tree-content";

/** EVALB's parameters. The defaults are those of `COLLINS.prm`. */
export interface BracketOptions {
  /** LABELED: false compares spans alone. */
  labelled?: boolean;
  /** DELETE_LABEL: words with these tags and brackets with these labels are deleted. */
  deleteLabels?: readonly string[];
  /** DELETE_LABEL_FOR_LENGTH: the tags that do not count towards `cutoffLength`. */
  deleteLabelsForLength?: readonly string[];
  /** EQ_LABEL: groups of labels that match each other. */
  equalLabels?: readonly (readonly string[])[];
  /** EQ_WORD: groups of words that match each other. */
  equalWords?: readonly (readonly string[])[];
  /** CUTOFF_LEN: the longest sentence in the `short` totals. */
  cutoffLength?: number;
  /** Counts a `ROOT`, `VROOT`, `S1` or unlabelled wrapper as a bracket, as EVALB does. Default false. */
  countWrapper?: boolean;
  /** Counts the gold brackets of failed and skipped sentences as missed. Default false; true in `compare`. */
  penalizeUnscored?: boolean;
}

export const BRACKET_OPTIONS = [
  "labelled",
  "deleteLabels",
  "deleteLabelsForLength",
  "equalLabels",
  "equalWords",
  "cutoffLength",
  "countWrapper",
  "penalizeUnscored",
] as const;

/** The counts for one sentence. Scores pool them over the corpus. */
export interface BracketCounts {
  /**
   * "failed": there is no parse (EVALB's "skip"). "skipped": after deletion the two trees' words
   * differ (EVALB's "error"), or none is left.
   */
  status: "scored" | "skipped" | "failed";
  /** The gold sentence's length, for the cutoff. */
  length: number;
  matchedBrackets: number;
  goldBrackets: number;
  predictedBrackets: number;
  /** Predicted brackets that cross a gold one. */
  crossingBrackets: number;
  words: number;
  correctTags: number;
}

interface Bracket {
  label: string;
  start: number;
  end: number;
}

/** A tree after deletions and label mapping. `brackets` are in preorder. */
interface Bracketing {
  length: number;
  forms: string[];
  tags: string[];
  brackets: Bracket[];
}

/** Maps each member of a group to one representative. Groups that share a member merge. */
function createCanonicalizer(groups: readonly (readonly string[])[]): (name: string) => string {
  const groupsByName = new Map<string, string[]>();
  for (const group of groups) {
    const merged = group.flatMap((name) => groupsByName.get(name) ?? [name]);
    for (const name of merged) groupsByName.set(name, merged);
  }
  return (name) => groupsByName.get(name)?.[0] ?? name;
}

function createBracketExtractor({
  labelled = true,
  deleteLabels = ["TOP", TRACE, ...PENN_PUNCTUATION],
  deleteLabelsForLength = [TRACE],
  equalLabels = [["ADVP", "PRT"]],
  equalWords = [],
  countWrapper = false,
}: BracketOptions): (tree: Tree) => Bracketing {
  const canonicalizeLabel = createCanonicalizer(equalLabels);
  const canonicalizeWord = createCanonicalizer(equalWords);
  return (tree) => {
    const result: Bracketing = { length: 0, forms: [], tags: [], brackets: [] };
    const open: Bracket[] = [];
    /** The next node that can be a wrapper: the root, then the only child of a wrapper. */
    let outermost: Tree | string | undefined = countWrapper ? undefined : tree;
    walkContent(tree, {
      word(form, tag) {
        if (!deleteLabelsForLength.includes(tag)) result.length++;
        if (deleteLabels.includes(tag)) return;
        result.forms.push(escapeParentheses(canonicalizeWord(form)));
        result.tags.push(escapeParentheses(canonicalizeLabel(tag)));
      },
      enter(phrase) {
        const category = getCategory(phrase.label);
        const start = result.forms.length;
        const bracket = { label: labelled ? canonicalizeLabel(category) : "", start, end: start };
        open.push(bracket);
        const isOuterWrapper = phrase === outermost && isWrapper(phrase);
        if (isOuterWrapper && phrase.children.length === 1) outermost = phrase.children[0];
        if (!isOuterWrapper && !deleteLabels.includes(category)) result.brackets.push(bracket);
      },
      leave: () => (open.pop()!.end = result.forms.length),
    });
    return { ...result, brackets: result.brackets.filter(({ start, end }) => start < end) };
  };
}

function countMatches(gold: Bracket[], predicted: Bracket[]): number {
  const getKey = ({ start, end, label }: Bracket): string => `${start} ${end} ${label}`;
  const unmatched = new Map<string, number>();
  for (const key of gold.map(getKey)) unmatched.set(key, (unmatched.get(key) ?? 0) + 1);
  let matchCount = 0;
  for (const key of predicted.map(getKey)) {
    const remainingCount = unmatched.get(key);
    if (!remainingCount) continue;
    unmatched.set(key, remainingCount - 1);
    matchCount++;
  }
  return matchCount;
}

/** Gold brackets nest, so it suffices to test the innermost one around each endpoint. */
function countCrossings(gold: Bracket[], predicted: Bracket[], wordCount: number): number {
  const enclosing: (Bracket | undefined)[] = [];
  const open: Bracket[] = [];
  for (let position = 0, next = 0; position <= wordCount; position++) {
    while (open.at(-1)?.end === position) open.pop();
    enclosing.push(open.at(-1));
    while (gold[next]?.start === position) open.push(gold[next++]);
  }
  return predicted.filter(
    ({ start, end }) =>
      (enclosing[start]?.end ?? end) < end || (enclosing[end]?.start ?? start) > start,
  ).length;
}

/** Returns the counts of each sentence, for resampling or for a breakdown of the score. */
export function bracketCounts(
  gold: readonly Tree[],
  predicted: readonly Tree[],
  options: BracketOptions = {},
): BracketCounts[] {
  checkOptions("A bracket score", options, BRACKET_OPTIONS);
  const difference = findCountDifference("trees", gold, predicted);
  if (difference) {
    const hint = "A failed parse is written (()), or with onePerLine as a blank line.";
    throw new Error(`${difference} ${hint}`);
  }
  const extractBrackets = createBracketExtractor(options);
  const counts = gold.map((tree, index): BracketCounts => {
    const [expected, actual] = [extractBrackets(tree), extractBrackets(predicted[index])];
    const isScored = expected.forms.length > 0 && areArraysEqual(expected.forms, actual.forms);
    // An unscored sentence is counted as if nothing had been predicted.
    const { brackets, tags } = isScored ? actual : { brackets: [], tags: [] };
    return {
      status: isScored ? "scored" : isFailedParse(predicted[index]) ? "failed" : "skipped",
      length: expected.length,
      matchedBrackets: countMatches(expected.brackets, brackets),
      goldBrackets: isScored || options.penalizeUnscored ? expected.brackets.length : 0,
      predictedBrackets: brackets.length,
      crossingBrackets: countCrossings(expected.brackets, brackets, tags.length),
      words: tags.length,
      correctTags: tags.filter((tag, i) => tag === expected.tags[i]).length,
    };
  });
  if (gold.length === 0) throw new Error("Nothing to score: there are no trees.");
  if (counts.every(({ status, goldBrackets }) => status !== "scored" && goldBrackets === 0)) {
    throw new Error(
      "Nothing to score: every parse failed or differs from its gold tree in its words, starting with " +
        `${formatCitation("gold tree", 0, gold[0])} and ${formatCitation("predicted tree", 0, predicted[0])}.`,
    );
  }
  return counts;
}
