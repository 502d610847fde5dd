// The data of the concave-DMV notebook, and its size at each scale.
import countBy from "lodash/countBy";
import maxBy from "lodash/maxBy";
import { removePunctuation, type Sentence, type Word } from "treelab";
import { type CorpusOptions, tagCorpus } from "treelab/models";
import { currentScale, loadSplits, loadTreebank, withDev } from "treelab/study";
import { parseTokens, selectExamples } from "../shared/examples";
import { CONLL_2006_2007, withoutEnglish } from "../shared/languages";
import { createScaleLookup, selectTreebanks } from "../shared/scale";
import { assertNonEmpty, detectTagColumn, getWords } from "../shared/splits";

/** The default maximum number of words in a training sentence. */
export const MAX_SHORT_LENGTH = 10;

/** The number of sentences to take from the start of the training and test sets. */
type Size = { trainSize: number; testSize: number };

/** A treebank and its preprocessing. `loadCorpus` detects each setting that is absent or empty. */
export interface Source extends Size {
  treebank: string;
  column?: string;
  verbs?: string[];
  punctuation?: string[];
}

const limit = (trainSize: number, testSize: number): Size => ({ trainSize, testSize });
const UNLIMITED = limit(Infinity, Infinity);

export const getBudget = createScaleLookup({
  sample: { iterations: 15, restartCount: 8, main: limit(200, 60), others: limit(100, 40) },
  quick: { iterations: 60, restartCount: 50, main: limit(3500, 600), others: limit(700, 100) },
  full: { iterations: 200, restartCount: 50, main: UNLIMITED, others: UNLIMITED },
  paper: { iterations: 200, restartCount: 50, main: UNLIMITED, others: UNLIMITED },
});

/** Converts the notebook's parameters to sources. `sample` scale uses generated corpora instead. */
export function getSources(
  main: Omit<Source, keyof Size>,
  languages: string[],
): { main: Source; others: Source[] } {
  const budget = getBudget();
  const others = selectTreebanks(languages, withoutEnglish(CONLL_2006_2007));
  return {
    main: { ...(currentScale() === "sample" ? { treebank: "sample" } : main), ...budget.main },
    others: others.map((treebank) => ({ treebank, ...budget.others })),
  };
}

/** Sentences without punctuation, and the trainer options that describe their tags. */
export interface Corpus {
  train: Sentence[];
  /** The sentences of `train` that have at most `MAX_SHORT_LENGTH` words. */
  short: Sentence[];
  test: Sentence[];
  options: CorpusOptions & { column: "upos" | "xpos"; verbs: readonly string[] };
  /** Whether no verb tag was recognized, so that `verbs` is the most frequent tag of a root. */
  hasGuessedVerbs: boolean;
}

/** Returns the training and the evaluation sentences. Only `split` "dev" downloads the dev set. */
async function loadSentences(
  { treebank, trainSize, testSize }: Source,
  split: "dev" | "test",
): Promise<Sentence[][]> {
  if (split === "test") {
    const { train, test } = await loadSplits(treebank, { train: trainSize, test: testSize });
    return [train, test];
  }
  const { train, dev } = withDev(await loadTreebank(treebank));
  return [train.slice(0, trainSize), dev.slice(0, testSize)];
}

/** With `split` "dev", the returned `test` holds development sentences. */
export async function loadCorpus(source: Source, split: "dev" | "test" = "test"): Promise<Corpus> {
  const splits = await loadSentences(source, split);
  const column = (source.column || detectTagColumn(splits[0])) as "upos" | "xpos";
  const isPunctuation = source.punctuation?.length
    ? (word: Word): boolean => source.punctuation!.includes(word[column])
    : undefined;
  const [train, test] = splits.map((sentences) =>
    sentences
      .map((sentence) => removePunctuation(sentence, { isPunctuation }))
      .filter(({ words }) => words.length > 0),
  );
  assertNonEmpty(`Without its punctuation, ${source.treebank}`, { train, [split]: test });
  const short = train.filter(({ words }) => words.length <= MAX_SHORT_LENGTH);
  if (short.length === 0) {
    throw new Error(
      `The DMV trains on sentences of at most ${MAX_SHORT_LENGTH} words, excluding punctuation, ` +
        `and ${source.treebank} has none among its ${train.length} training sentences.`,
    );
  }

  const options = { column, punctuation: [] };
  const knownVerbs = source.verbs?.length ? source.verbs : tagCorpus(train, options).verbs;
  const hasGuessedVerbs = knownVerbs.length === 0;
  const roots = getWords(short).filter(({ head }) => head === 0);
  const rootTag = maxBy(Object.entries(countBy(roots, column)), 1)?.[0];
  const verbs = hasGuessedVerbs && rootTag ? [rootTag] : knownVerbs;
  return { train, short, test, options: { ...options, verbs }, hasGuessedVerbs };
}

const WHALES = parseTokens(
  `The/DET/DT old/ADJ/JJ sailors/NOUN/NNS told/VERB/VBD stories/NOUN/NNS about/ADP/IN
  whales/NOUN/NNS`,
);

export const getExample = ({ train, options }: Corpus): Sentence =>
  selectExamples([WHALES], train, options.column)[0];
