// The data of the structured-BP notebook, and its size at each scale.
import type { Sentence } from "treelab";
import { parseTokens, selectExamples } from "../shared/examples";
import { CONLL_2006_2007 } from "../shared/languages";
import { createScaleLookup, selectDataset, selectTreebanks } from "../shared/scale";
import { limitWords, loadSource, type Source, UNLIMITED, type WordLimits } from "../shared/splits";

interface Budget {
  main: WordLimits;
  others: WordLimits;
  defaultParser: WordLimits;
  epochs: number;
  seeds: number[];
  /** The values of K on the main treebank. */
  iterations: number[];
  /** The values of K that are tuned, and compared across languages. */
  tunedIterations: number[];
  learningRates: number[];
  regularizations: number[];
  /** The base-2 logarithm of the number of hashed weights. */
  hashBits: number;
}

const SMALL_GRID = { epochs: 2, seeds: [1], tunedIterations: [1, 4], regularizations: [0] };
const FULL_GRID = {
  seeds: [1, 2, 3],
  iterations: [1, 2, 3, 4, 5, 6, 7, 8],
  tunedIterations: [1, 2, 4, 8],
  learningRates: [0.02, 0.05, 0.12, 0.3],
  regularizations: [0, 10],
  defaultParser: UNLIMITED,
};

export const getBudget = createScaleLookup<Budget>({
  sample: {
    ...SMALL_GRID,
    main: limitWords(200, 60, 100),
    others: limitWords(120, 40, 80),
    defaultParser: limitWords(250, 50, 150),
    iterations: [1, 2, 4],
    learningRates: [0.1, 0.2],
    hashBits: 14,
  },
  quick: {
    ...SMALL_GRID,
    main: limitWords(2500, 600, 2000),
    others: limitWords(600, 150, 400),
    defaultParser: limitWords(3000, 300, 1500),
    iterations: [1, 2, 4, 8],
    learningRates: [0.05, 0.1, 0.2],
    hashBits: 16,
  },
  full: {
    ...FULL_GRID,
    main: limitWords(16_000, 4000, 12_000),
    others: limitWords(8000, 1500, 5000),
    epochs: 4,
    hashBits: 19,
  },
  paper: { ...FULL_GRID, main: UNLIMITED, others: UNLIMITED, epochs: 10, hashBits: 24 },
});

const DEFAULT_PARSER_TREEBANKS = "en-ewt el-gdt hu-szeged it-partut sv-lines tr-imst"
  .split(" ")
  .map((name) => `ud-${name}`);

/** Converts the notebook's parameters to sources. `sample` scale uses generated corpora instead. */
export function getSources(
  treebank: string,
  languages: string[],
): { main: Source; others: Source[]; benchmarks: Source[] } {
  const budget = getBudget();
  const others = selectTreebanks(languages, CONLL_2006_2007);
  const benchmarks = selectTreebanks(languages, DEFAULT_PARSER_TREEBANKS, ["sample"]);
  return {
    main: { treebank: selectDataset(treebank), ...budget.main },
    others: others.map((name) => ({ treebank: name, ...budget.others })),
    benchmarks: benchmarks.map((name) => ({ treebank: name, ...budget.defaultParser })),
  };
}

/** Annotated in the style of the English Web Treebank. */
const TELESCOPE = parseTokens(
  `She/she/PRON/PRP/Case=Nom|Gender=Fem|Number=Sing|Person=3|PronType=Prs
  saw/see/VERB/VBD/Mood=Ind|Number=Sing|Person=3|Tense=Past|VerbForm=Fin
  stars/star/NOUN/NNS/Number=Plur with/with/ADP/IN/_ a/a/DET/DT/Definite=Ind|PronType=Art
  telescope/telescope/NOUN/NN/Number=Sing`,
  ["lemma", "upos", "xpos", "feats"],
);

/** Returns a sentence that a parser trained on `source` accepts. */
export async function loadExample(source: Source): Promise<Sentence> {
  return selectExamples([TELESCOPE], (await loadSource(source)).train)[0];
}
