// The grammar has one terminal for all rare words, whose tags are predicted from their spelling.
import sum from "lodash/sum";
import { escapeParentheses } from "../../treebank/formats/bracket-writer";
import type { Rules } from "./grammar";
import type { Symbols } from "./symbols";

/** The terminal that stands for any rare word. No treebank has an empty word. */
export const RARE = "";

/** For each word, how often each tag had it at the start of a sentence, and how often later. */
export type WordCounts = Map<string, Map<string, [initial: number, later: number]>>;

/** A lexical rule that may cover a word, and a factor for its probability. */
export interface LexicalRule {
  rule: number;
  weight: number;
}

const MAX_SUFFIX_LENGTH = 4;
/** More frequent words are poor evidence about unseen ones, and get the weight 0.01. */
const MAX_INFREQUENT_COUNT = 10;
/** The weight of a wider class's distribution in that of a narrower class. */
const BACKOFF_PSEUDOCOUNT = 4;
/** The weight of the spelling's tag distribution, relative to a word's observed tag counts. */
const SPELLING_PSEUDOCOUNT = 0.5;
/** The weight of the lowercased word's tags, relative to 1 for the spelling. */
const LOWERCASE_WEIGHTS = { initial: 3, later: 0.3 };
const MIN_PROBABILITY = 1e-3;

function getWordShape(word: string, isInitial: boolean): string {
  const lower = /\p{Ll}/u.test(word) ? "a" : "";
  const capital = /^\p{Lu}/u.test(word) ? (isInitial ? "I" : "C") : /\p{Lu}/u.test(word) ? "c" : "";
  const digit = /\p{N}/u.test(word) ? "9" : "";
  const marks = /[\p{L}\p{N}]/u.test(word) ? (word.includes("-") ? "-" : "") : "!";
  return capital + lower + digit + marks;
}

/** A word's classes, widest first: all words, its shape, then its shape with each suffix. */
function getWordClasses(word: string, isInitial: boolean): string[] {
  const shape = getWordShape(word, isInitial);
  const normalized = word.toLowerCase().replace(/\p{N}/gu, "9");
  const classes = ["", `${shape} `];
  for (let length = 1; length <= Math.min(MAX_SUFFIX_LENGTH, normalized.length); length++) {
    classes.push(`${shape} ${normalized.slice(-length)}`);
  }
  return classes;
}

export function sumCounts(tags: Map<string, [number, number]> | undefined): number {
  let total = 0;
  for (const [initial, later] of tags?.values() ?? []) total += initial + later;
  return total;
}

export class Lexicon {
  /** For each class, the weighted number of word types under each tag. */
  private readonly classes = new Map<string, Map<string, number>>();
  /** For each terminal, its rule under each tag. */
  private readonly rules = new Map<string, Map<string, number>>();

  /** `ruleCounts` are the training counts of the rules. */
  constructor(
    private readonly counts: WordCounts,
    { parent }: Rules,
    { labels, words }: Symbols,
    private readonly ruleCounts: readonly number[],
  ) {
    words.forEach((word, rule) => {
      if (word === null) return;
      this.rules.set(word, (this.rules.get(word) ?? new Map()).set(labels[parent[rule]], rule));
    });
    for (const [word, tags] of counts) {
      const weight = sumCounts(tags) <= MAX_INFREQUENT_COUNT ? 1 : 0.01;
      for (const [tag, positions] of tags) {
        const names = positions.flatMap((seen, i) => (seen ? getWordClasses(word, i === 0) : []));
        for (const name of new Set(names)) {
          const classCounts = this.classes.get(name) ?? new Map<string, number>();
          this.classes.set(name, classCounts.set(tag, (classCounts.get(tag) ?? 0) + weight));
        }
      }
    }
  }

  /**
   * The lexical rules of a word, and the rare-word rule of each other likely tag, or of every other
   * tag with `allowsAnyTag`. The weights are correct up to a common factor.
   */
  getRules(form: string, isInitial: boolean, allowsAnyTag: boolean): LexicalRule[] {
    const word = this.counts.has(form) ? form : escapeParentheses(form);
    const seen = this.counts.get(word);
    const wordRules = word === RARE ? undefined : this.rules.get(word);
    const minCount = allowsAnyTag ? 0 : MIN_PROBABILITY * (sumCounts(seen) + SPELLING_PSEUDOCOUNT);
    const rules: LexicalRule[] = [];
    for (const [tag, probability] of this.estimateTags(word, isInitial)) {
      const [initial, later] = seen?.get(tag) ?? [0, 0];
      const count = initial + later + SPELLING_PSEUDOCOUNT * probability;
      const rule = wordRules?.get(tag) ?? this.rules.get(RARE)!.get(tag)!;
      // The rule's probability times this weight is count / count(tag), a smoothed p(word | tag).
      if (count >= minCount || initial + later > 0)
        rules.push({ rule, weight: count / this.ruleCounts[rule] });
    }
    return rules;
  }

  /** p(tag | spelling). Each class is smoothed towards the wider one before it (Brants 2000). */
  private estimateTags(word: string, isInitial: boolean): Map<string, number> {
    const estimates = new Map([...this.rules.get(RARE)!.keys()].map((tag) => [tag, 0]));
    function refineEstimates(getCount: (tag: string) => number, smoothing: number): void {
      let total = smoothing;
      for (const tag of estimates.keys()) total += getCount(tag);
      for (const [tag, backoff] of estimates)
        estimates.set(tag, (getCount(tag) + smoothing * backoff) / total);
    }
    getWordClasses(word, isInitial).forEach((name, i) => {
      const classCounts = this.classes.get(name);
      if (classCounts)
        refineEstimates((tag) => classCounts.get(tag) ?? 0, i === 0 ? 0 : BACKOFF_PSEUDOCOUNT);
    });
    const lower = word.toLowerCase();
    const lowerCounts = lower === word ? undefined : this.counts.get(lower);
    if (lowerCounts) {
      const scale = LOWERCASE_WEIGHTS[isInitial ? "initial" : "later"] / sumCounts(lowerCounts);
      refineEstimates((tag) => scale * sum(lowerCounts.get(tag)), 1);
    }
    return estimates;
  }
}
