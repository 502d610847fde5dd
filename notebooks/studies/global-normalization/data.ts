// The data of the global-normalization notebook, and its size at each scale.
import type { Sentence } from "treelab";
import { loadCompressions } from "treelab/study";
import { CONLL_2009, withoutEnglish } from "../shared/languages";
import { createScaleLookup, selectDataset, selectTreebanks } from "../shared/scale";
import { countWords, limitWords, loadSource, takeWords, UNLIMITED } from "../shared/splits";
import type { Source, Splits, WordLimits } from "../shared/splits";

export type Task = "Tagging" | "Parsing" | "Compression";

interface Budget {
  treebank: WordLimits;
  compressions: WordLimits;
  /** For the library's default parser and tagger. */
  defaultModels: WordLimits;
  epochs: Record<Task, [firstStage: number, secondStage: number, baseline: number]>;
  /** The parser's hidden layer sizes. The tagger and the compressor have only the first layer. */
  hidden: number[];
  beam: number;
  seeds: number[];
  /** The grid of the second stage. The baselines use multiples of it. */
  learningRates: number[];
  /** The lookaheads to test besides 0 and 4 words. */
  lookaheads: number[];
  /** The beam widths and the LSTM sizes that are timed. */
  beamWidths: number[];
  lstmUnits: number[];
}

const FULL_GRID = {
  seeds: [1, 2, 3],
  learningRates: [0.0008, 0.002, 0.005],
  lookaheads: [1, 2, 3],
  beamWidths: [1, 2, 3, 5, 8, 16, 32],
  lstmUnits: [64, 256, 1024],
  defaultModels: UNLIMITED,
};

export const getBudget = createScaleLookup<Budget>({
  sample: {
    treebank: limitWords(80, 20, 60),
    compressions: limitWords(150, 30, 80),
    defaultModels: limitWords(80, 20, 80),
    epochs: { Tagging: [1, 1, 2], Parsing: [2, 2, 2], Compression: [2, 1, 2] },
    hidden: [16, 16],
    beam: 4,
    seeds: [1],
    learningRates: [0.004],
    lookaheads: [2],
    beamWidths: [1, 5],
    lstmUnits: [16],
  },
  quick: {
    treebank: limitWords(1800, 300, 1200),
    compressions: limitWords(8000, 1000, 2500),
    defaultModels: limitWords(7000, 300, 2000),
    epochs: { Tagging: [3, 2, 5], Parsing: [5, 3, 8], Compression: [2, 2, 3] },
    hidden: [64, 32],
    beam: 4,
    seeds: [1],
    learningRates: [0.002, 0.005],
    lookaheads: [2],
    beamWidths: [1, 2, 5, 16],
    lstmUnits: [64, 256],
  },
  full: {
    ...FULL_GRID,
    treebank: limitWords(12_000, 2500, 8000),
    compressions: limitWords(60_000, 8000, 40_000),
    epochs: { Tagging: [4, 3, 7], Parsing: [4, 5, 8], Compression: [2, 3, 4] },
    hidden: [128, 64],
    beam: 8,
  },
  paper: {
    ...FULL_GRID,
    treebank: UNLIMITED,
    compressions: UNLIMITED,
    epochs: { Tagging: [6, 6, 12], Parsing: [10, 15, 25], Compression: [3, 3, 6] },
    hidden: [1024, 1024],
    beam: 32,
  },
});

/** Converts the notebook's parameters to sources. `sample` scale uses generated corpora instead. */
export function getSources(
  treebank: string,
  languages: string[],
): { main: Source; others: Source[]; news: Source; benchmark: Source } {
  const budget = getBudget();
  const mainName = selectDataset(treebank);
  return {
    main: { treebank: mainName, ...budget.treebank },
    others: selectTreebanks(languages, withoutEnglish(CONLL_2009), ["sample:2", "sample:3"])
      .filter((name) => name !== mainName)
      .map((name) => ({ treebank: name, ...budget.treebank })),
    news: { treebank: selectDataset("google-compression"), ...budget.compressions },
    benchmark: { treebank: mainName, ...budget.defaultModels },
  };
}

/** Compressions are subsampled at a fixed stride, because their files are sorted by length. */
export async function loadTaskData(task: Task, source: Source): Promise<Splits> {
  if (task !== "Compression") return loadSource(source);
  const wordsPerSentence = source.treebank === "sample" ? 10 : 27;
  const maxCount = Math.ceil(Math.max(source.trainWords, source.testWords) / wordsPerSentence);
  const { train, dev, test } = await loadCompressions(source.treebank, { most: maxCount });
  const subsample = (split: Sentence[], wordCount: number): Sentence[] => {
    const stride = Math.max(1, Math.floor(countWords(split) / wordCount));
    const strided = split.filter((_, i) => i % stride === 0);
    return takeWords(strided, wordCount);
  };
  return { train, dev: subsample(dev, source.devWords), test: subsample(test, source.testWords) };
}
