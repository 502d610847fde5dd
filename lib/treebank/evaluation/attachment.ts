import { checkOptions, selectChoice } from "../../validation/options";
import { quote } from "../../validation/quote";
import { alignByCharacters, alignByPosition, type WordSpan } from "./alignment";
import { computeF1, sumCounts } from "./counts";
import { formatCitation } from "../errors";
import { hasPunctuationForm, isPunctuationByDefault } from "../transforms/punctuation";
import { type Sentence, getTreebankTag, type Word } from "../sentence";
import { PENN_PUNCTUATION, PENN_TAGS, UNIVERSAL_TAGS } from "../tag-sets";

export type Convention = "conll2018" | "conllx" | "conll2007" | "conll2009" | "ptb" | "ud-no-punct";

/** "universal" truncates labels at the first colon, so that `obl:tmod` matches `obl`. */
export type LabelMatch = "whole" | "universal";

interface ConventionRules {
  labels: LabelMatch;
  isExcluded?: (gold: Word) => boolean;
  /** For a convention that excludes by tag: whether the word's tag is in its tag set. */
  hasKnownTag?: (gold: Word) => boolean;
}

const CONVENTIONS: Record<Convention, ConventionRules> = {
  conll2018: { labels: "universal" },
  conllx: { labels: "whole", isExcluded: hasPunctuationForm },
  conll2007: { labels: "whole" },
  conll2009: { labels: "whole" },
  ptb: {
    labels: "whole",
    isExcluded: (word) => PENN_PUNCTUATION.has(getTreebankTag(word)),
    hasKnownTag: (word) => PENN_TAGS.has(getTreebankTag(word)),
  },
  "ud-no-punct": {
    labels: "universal",
    isExcluded: (word) => word.upos === "PUNCT",
    hasKnownTag: (word) => UNIVERSAL_TAGS.has(word.upos),
  },
};

/** A period or comma, or a non-ASCII mark that ends a clause, such as `。`, `،` or `।`. */
const CLAUSE_DELIMITER = /^(?![!:;?])\p{Terminal_Punctuation}$/u;

const LABEL_NORMALIZERS: Record<LabelMatch, (label: string) => string> = {
  whole: (label) => label,
  universal: (label) => label.split(":", 1)[0],
};

export interface AttachmentOptions {
  /** Default "conll2018". */
  convention?: Convention;
  /** Overrides the convention's label matching. */
  labels?: LabelMatch;
}

export const ATTACHMENT_OPTIONS = ["convention", "labels"] as const;

/** The counts for one gold sentence. Scores pool them over the corpus. */
export interface AttachmentCounts {
  /** The gold words that the convention scores. */
  words: number;
  /** Equal to `words`, unless the prediction has a different tokenization. */
  predictedWords: number;
  correctHeads: number;
  /** Words whose head and label are both correct. */
  correctLabelled: number;
}

export interface AttachmentScore extends AttachmentCounts, Required<AttachmentOptions> {
  uas: number;
  las: number;
}

/** Returns the options with their defaults. */
export function resolveConvention(options: AttachmentOptions): Required<AttachmentOptions> {
  const { convention = "conll2018" } = options;
  const defaults = selectChoice("convention", convention, CONVENTIONS);
  return { convention, labels: options.labels ?? defaults.labels };
}

/** Throws if `convention` expects another tag set, and so would silently score punctuation. */
function checkTagSet(convention: Convention, gold: readonly Sentence[], words: WordSpan[]): void {
  const { isExcluded, hasKnownTag } = CONVENTIONS[convention];
  if (!isExcluded || !hasKnownTag) return;
  const excludesAny = words.some(({ word }) => isExcluded(word));
  // Tag sets can overlap: TreeTagger's has Penn's comma, but `SENT` for a period.
  const isUnrecognized = (word: Word): boolean =>
    excludesAny
      ? !hasKnownTag(word) && CLAUSE_DELIMITER.test(word.form)
      : CLAUSE_DELIMITER.test(word.form) || (!hasKnownTag(word) && isPunctuationByDefault(word));
  const { word, sentence } = words.find(({ word }) => isUnrecognized(word)) ?? {};
  if (!word || sentence === undefined) return;
  const citation = formatCitation("gold sentence", sentence, gold[sentence]);
  throw new Error(
    `The convention "${convention}" cannot identify punctuation in this tag set: ${quote(word.form)} ` +
      `is tagged ${word.upos} and ${word.xpos} in ${citation}. "conllx" finds punctuation by its form.`,
  );
}

/** Returns the counts of each gold sentence, for resampling or for a breakdown of the score. */
export function attachmentCounts(
  gold: readonly Sentence[],
  predicted: readonly Sentence[],
  options: AttachmentOptions = {},
): AttachmentCounts[] {
  checkOptions("An attachment score", options, ATTACHMENT_OPTIONS);
  const { convention, labels } = resolveConvention(options);
  const { isExcluded } = CONVENTIONS[convention];
  const normalizeLabel = selectChoice("labels", labels, LABEL_NORMALIZERS);
  const alignWords = convention === "conll2018" ? alignByCharacters : alignByPosition;
  const aligned = alignWords(gold, predicted);
  checkTagSet(convention, gold, aligned.gold);

  const counts = gold.map(() => ({
    words: 0,
    predictedWords: 0,
    correctHeads: 0,
    correctLabelled: 0,
  }));
  for (const { word, sentence } of aligned.gold) {
    if (word.head === null) {
      const citation = formatCitation("gold sentence", sentence, gold[sentence]);
      throw new Error(`${quote(word.form)} has no head in ${citation}.`);
    }
    if (!isExcluded?.(word)) counts[sentence].words++;
  }
  if (!counts.some(({ words }) => words > 0)) {
    throw new Error(`Nothing to score: no gold word counts under "${convention}".`);
  }

  let nearestIndex = 0;
  aligned.predicted.forEach(({ word, sentence, offset, start }, index) => {
    // A word that matches no gold word counts towards the gold sentence in which it starts.
    while (nearestIndex < aligned.gold.length - 1 && aligned.gold[nearestIndex].end <= start)
      nearestIndex++;
    const goldSpan: WordSpan | undefined = aligned.gold[aligned.goldIndices[index]];
    if (goldSpan && isExcluded?.(goldSpan.word)) return;
    const sentenceCounts = counts[(goldSpan ?? aligned.gold[nearestIndex]).sentence];
    sentenceCounts.predictedWords++;
    const { head } = word;
    if (!goldSpan || head === null) return;
    if (!(Number.isInteger(head) && head >= 0 && head <= predicted[sentence].words.length)) {
      const citation = formatCitation("predicted sentence", sentence, predicted[sentence]);
      throw new RangeError(`Head ${head} of ${quote(word.form)} is out of range in ${citation}.`);
    }
    const goldHead = goldSpan.word.head!;
    const isHeadCorrect =
      head === 0 || goldHead === 0
        ? head === goldHead
        : aligned.goldIndices[offset + head - 1] === goldSpan.offset + goldHead - 1;
    if (!isHeadCorrect) return;
    sentenceCounts.correctHeads++;
    if (normalizeLabel(word.deprel) === normalizeLabel(goldSpan.word.deprel))
      sentenceCounts.correctLabelled++;
  });
  return counts;
}

/**
 * Returns UAS and LAS as fractions, pooled over words, root attachments included. Under CoNLL 2018 they
 * are F1 over aligned words, which is accuracy when the tokenisations agree.
 */
export function attachmentScore(
  gold: readonly Sentence[],
  predicted: readonly Sentence[],
  options: AttachmentOptions = {},
): AttachmentScore {
  const counts = attachmentCounts(gold, predicted, options);
  const totals = sumCounts(counts, "words", "predictedWords", "correctHeads", "correctLabelled");
  return {
    uas: computeF1(totals.correctHeads, totals.words, totals.predictedWords),
    las: computeF1(totals.correctLabelled, totals.words, totals.predictedWords),
    ...totals,
    ...resolveConvention(options),
  };
}
