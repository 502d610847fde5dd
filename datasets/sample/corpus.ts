import memoize from "lodash/memoize";
import { seededRandom } from "../../lib/math";
import type { Sentence, Tree } from "../../lib/treebank";
import type { Split } from "../splits";
import { RATES, sampleSentence } from "./grammar";
import { NEGATIVE_ADJECTIVES, POSITIVE_ADJECTIVES } from "./lexicon";
import { toTree, toSentence } from "./phrase";

export interface SampleItem {
  sentence: Sentence;
  tree: Tree;
  /** The sign of the adjectives' total polarity. A "not" on one or on its ancestor flips it. */
  sentiment: "negative" | "neutral" | "positive";
  /** Which words a compression keeps: it deletes the subtree of every modifier other than "not". */
  keep: boolean[];
}

const SIZES = { train: 1000, dev: 150, test: 200 };
const MODIFIERS = new Set(["amod", "nmod", "obl", "advmod", "acl:relcl"]);

export function isSampleName(name: string): boolean {
  return /^sample(:|$)/.test(name);
}

function computeLabels({ words }: Sentence): Pick<SampleItem, "sentiment" | "keep"> {
  const negated = new Set(words.filter(({ form }) => form === "not").map(({ head }) => head));
  let total = 0;
  const keep = words.map(({ form }, i) => {
    let polarity =
      Number(POSITIVE_ADJECTIVES.includes(form)) - Number(NEGATIVE_ADJECTIVES.includes(form));
    let isKept = true;
    for (let position = i + 1; position > 0; position = words[position - 1].head!) {
      const word = words[position - 1];
      if (negated.has(position)) polarity = -polarity;
      if (MODIFIERS.has(word.deprel) && word.form !== "not") isKept = false;
    }
    total += polarity;
    return isKept;
  });
  return { sentiment: total === 0 ? "neutral" : total > 0 ? "positive" : "negative", keep };
}

function generateCorpus(variant: number): Record<Split, SampleItem[]> {
  const random = seededRandom(variant);
  const rates = { ...RATES };
  for (const name of Object.keys(rates) as (keyof typeof rates)[]) {
    if (variant !== 1) rates[name] *= 0.5 + random.uniform();
  }

  // Sentences are distinct, so no test sentence is in the training set.
  const items = new Map<string, SampleItem>();
  while (items.size < SIZES.train + SIZES.dev + SIZES.test) {
    const phrase = sampleSentence(rates, random);
    const sentence = toSentence(phrase);
    const tree = { label: "ROOT", children: [toTree(phrase)] };
    const text = sentence.words.map(({ form }) => form).join(" ");
    items.set(text, { sentence, tree, ...computeLabels(sentence) });
  }
  // Deduplication makes later sentences longer on average, so they are shuffled before splitting.
  const train = random.shuffled([...items.values()]);
  return { test: train.splice(0, SIZES.test), dev: train.splice(0, SIZES.dev), train };
}

const getCorpus = memoize(generateCorpus);

/** Returns a lazy getter of splits. "sample" is "sample:1"; other numbers perturb `RATES`. */
export function createSampleGetter(name: string): (split: Split) => SampleItem[] {
  const match = /^sample(?::(\d{1,9}))?$/.exec(name);
  if (!match) throw new Error(`A sample is named "sample" or like "sample:2", not "${name}".`);
  return (split) => getCorpus(Number(match[1] ?? 1))[split];
}
