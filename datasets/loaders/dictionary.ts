// Definitions, for training and testing a reverse dictionary.
import { seededRandom } from "../../lib/math";
import { checkChoice } from "../../lib/validation/options";
import { readDataText, readPackagedFiles } from "../catalog/data-files";
import { loadSample } from "./treebanks";
import { createDefinition } from "../sample/tasks";
import { splitWords } from "../split-words";

export interface Definition {
  /** The headword. */
  word: string;
  words: string[];
}

export interface Dictionary {
  /** Shuffled. No word of `dev` or of the unseen test set is defined here. */
  train: Definition[];
  dev: Definition[];
  /** Definitions of words in `train`, definitions of other words, and human-written descriptions. */
  tests: Record<"seen" | "unseen" | "concepts", Definition[]>;
}

const DEV_WORD_COUNT = 500;

/** Returns each one-word lemma of a WordNet data file with its gloss, without the quoted examples. */
export function parseGlosses(text: string): Definition[] {
  const synsets = text.matchAll(/^\d{8} \d\d \w (\w\w) (.*?) \| ([^"\n]*)/gm);
  return [...synsets].flatMap(([, hexCount, fields, gloss]) => {
    const words = splitWords(gloss.replace(/[\s;:,]+$/, ""));
    // Lemmas alternate with sense numbers, and an adjective may end in a marker such as (p).
    const lemmas = fields.split(" ", 2 * parseInt(hexCount, 16)).filter((_, i) => i % 2 === 0);
    const headwords = new Set(lemmas.map((lemma) => lemma.replace(/\(\w+\)$/, "").toLowerCase()));
    return [...headwords]
      .filter((word) => !word.includes("_") && words.length > 0)
      .map((word) => ({ word, words: [...words] }));
  });
}

const collectHeadwords = (definitions: Definition[]): Set<string> =>
  new Set(definitions.map(({ word }) => word));

/** Removes the unseen test words from `glosses`, and moves words that are in no test set to dev. */
export function splitDictionary(
  glosses: Definition[],
  tests: Dictionary["tests"],
  devWordCount = DEV_WORD_COUNT,
): Dictionary {
  const unseen = collectHeadwords(tests.unseen);
  const testWords = collectHeadwords(Object.values(tests).flat());
  const candidates = seededRandom(1)
    .shuffled(glosses)
    .filter(({ word }) => !unseen.has(word));
  const dev = new Map<string, Definition>();
  for (const gloss of candidates)
    if (dev.size < devWordCount && !testWords.has(gloss.word)) dev.set(gloss.word, gloss);
  return { train: candidates.filter(({ word }) => !dev.has(word)), dev: [...dev.values()], tests };
}

async function readHillTestSet(name: string): Promise<Definition[]> {
  const json = await readDataText("hill-reverse-dictionary", name);
  const entries: { word: string; definitions: string }[] = JSON.parse(json);
  return entries.map(({ word, definitions }) => ({ word, words: splitWords(definitions) }));
}

/** Loads WordNet's glosses with the three test sets of Hill et al. (2016), or a synthetic sample. */
export async function loadDictionary(
  source: "wordnet" | "sample" = "wordnet",
): Promise<Dictionary> {
  checkChoice("dictionary", source, ["wordnet", "sample"]);
  if (source === "sample") {
    const { train, test } = loadSample();
    const [glosses, testGlosses] = [train, test].map((items) => items.map(createDefinition));
    const isUnseen = ({ word }: Definition): boolean => word.startsWith("l");
    const selectSeen = (items: Definition[]): Definition[] =>
      items.filter((item) => !isUnseen(item)).slice(0, 15);
    const [seen, concepts] = [selectSeen(glosses), selectSeen(testGlosses)];
    return splitDictionary(glosses, { seen, unseen: testGlosses.filter(isUnseen), concepts }, 5);
  }
  const tests = {
    seen: await readHillTestSet("data_test_500_rand1_seen.json"),
    unseen: await readHillTestSet("data_test_500_rand1_unseen.json"),
    concepts: await readHillTestSet("data_desc_c.json"),
  };
  const texts = (await readPackagedFiles("wordnet")).map(String);
  return splitDictionary(texts.flatMap(parseGlosses), tests);
}
