import type { Random } from "../../math/random";
import { TRAINING_SCHEMA, type TrainingOptions } from "../../training/loop";
import { countTokens, Vocabulary } from "../../training/vocabulary";
import type { Sentence } from "../../treebank";
import { assertInteger, assertValid } from "../../validation/numbers";
import * as option from "../../validation/schema";
import { CORPUS_SCHEMA, getContentWordIndices, tagCorpus } from "../dmv/corpus";
import { addUnseenTag, mapGrammar, normalizeCounts } from "../dmv/grammar";
import { DMV_SCHEMA, trainDmv } from "../dmv/train";
import { resampleBlocked } from "./blocked";
import { Chart } from "./chart";
import { createSymbolLookup, getWordKey, MAX_LENGTH, TsgDmv } from "./dependency-model";
import { cutUniformly } from "./derivation";
import { sampleGamma } from "./gamma";
import { PRIOR_SCHEMA, resolveDiscount } from "./priors";
import type { ChainSampler, SweepMeasures } from "./sampler";
import { CHAIN_SCHEMA, createChain, trainChain } from "./sampler";
import type { Chain } from "./seating";
import { type EdgeArc, type Head, SplitHeadGrammar } from "./split-head";

const TSG_DMV_SCHEMA = {
  ...CHAIN_SCHEMA,
  sweeps: CHAIN_SCHEMA.sweeps.default(100),
  /** `init` and `iterations` configure the DMV whose Viterbi trees initialize the chain. */
  init: DMV_SCHEMA.init,
  iterations: DMV_SCHEMA.iterations,
  /** Words that occur more often than this are lexicalized. Default 100. Infinity disables it. */
  frequent: option.number((count) => count >= 0, "0 or more").default(100),
  ...CORPUS_SCHEMA,
  ...PRIOR_SCHEMA,
};

export interface TsgDmvOptions
  extends option.Options<typeof TSG_DMV_SCHEMA>, TrainingOptions<SweepMeasures> {}

/** The grammar has 4 × symbols² rules, and each sweep resamples them all. */
const MAX_TAGS = 200;
const MAX_WORDS = 100;

type Token = { tag: number; form: string };

function selectHeads(tokens: readonly Token[], tagCount: number, frequent: number): Head[] {
  const tagTotals = new Array<number>(tagCount).fill(1);
  for (const { tag } of tokens) tagTotals[tag]++;
  const getKey = ({ tag, form }: Token): string => getWordKey(tag, form);
  const tokensByKey = Object.fromEntries(tokens.map((token) => [getKey(token), token]));
  const words = countTokens(tokens.map(getKey))
    .filter(([, count]) => count > frequent)
    .slice(0, MAX_WORDS)
    .map(([key, count]) => {
      const { tag, form } = tokensByKey[key];
      return { tag, word: form.toLowerCase(), share: count / tagTotals[tag] };
    });
  const tagHeads = tagTotals.map((_, tag) => ({ tag, word: null, share: 1 }));
  for (const { tag, share } of words) tagHeads[tag].share -= share;
  return [...tagHeads, ...words];
}

/**
 * Induces a tree substitution grammar over the DMV's decisions, from the tags and frequent words of
 * the short sentences (Blunsom and Cohn 2010). Heads are never read. The blocked sampler samples
 * each tree with its cuts. P_C is a DMV with flat Dirichlet priors, resampled after every sweep.
 */
export async function trainTsgDmv(
  sentences: readonly Sentence[],
  options: TsgDmvOptions = {},
): Promise<TsgDmv> {
  const schema = { ...TSG_DMV_SCHEMA, ...TRAINING_SCHEMA };
  const parsed = option.parseOptions("trainTsgDmv", schema, options);
  const { sweeps, average, frequent, init, maxLength, verbs, seed, signal } = parsed;
  const { iterations } = options;
  assertValid(maxLength <= MAX_LENGTH, "maxLength", maxLength, `at most ${MAX_LENGTH}`);
  const settings = resolveDiscount(option.pickSettings(PRIOR_SCHEMA, parsed));
  const { reading, tags } = tagCorpus(sentences, options);
  assertInteger({ "The number of tags": tags.length }, { min: 1, max: MAX_TAGS });

  const short = sentences.filter((sentence) => {
    const { length } = getContentWordIndices(sentence, reading);
    return length > 0 && length <= maxLength;
  });
  const tagVocabulary = new Vocabulary(tags);
  const tokens = short.map((sentence) =>
    getContentWordIndices(sentence, reading).map((id) => {
      const word = sentence.words[id - 1];
      return { tag: tagVocabulary.getId(word[reading.column]), form: word.form };
    }),
  );
  const heads = selectHeads(tokens.flat(), tags.length + 1, frequent);
  const getSymbol = createSymbolLookup(heads);
  const corpus = tokens.map((sentence) => sentence.map(({ tag, form }) => getSymbol(tag, form)));
  const splitHead = new SplitHeadGrammar(heads);
  const chart = new Chart();
  const { forest } = chart;

  async function initialize(random: Random): Promise<Chain> {
    const dmvOptions = { ...reading, maxLength, verbs, init, iterations, seed, signal };
    const dmv = await trainDmv(short, dmvOptions);
    const trees = corpus.map((symbols, i) => {
      const viterbi = dmv.trees(short[i]).argmax().heads;
      const arcs: EdgeArc[] = [];
      splitHead.fillForest(forest, symbols, arcs);
      const scores = new Float64Array(forest.edgeCount);
      for (const { edge, head, dependent } of arcs)
        scores[edge] = Number(viterbi[dependent] === head);
      const rules = forest.findBestTree(scores).map((edge) => forest.rule[edge]);
      return cutUniformly(rules, true);
    });
    const probability = splitHead.getRuleProbabilities(normalizeCounts(addUnseenTag(dmv.grammar)));
    return createChain({ rules: splitHead.rules, probability }, trees, settings, random);
  }
  const sampler: ChainSampler = {
    settings,
    resample(chain, sentence, random) {
      splitHead.fillForest(forest, corpus[sentence]);
      return resampleBlocked(chain, sentence, chart, random, true);
    },
    sampleRules(ruleCounts, random) {
      const counts = splitHead.countDecisions(ruleCounts, tags.length + 1);
      const sampled = mapGrammar(counts, (count) => sampleGamma(1 + count, random));
      return splitHead.getRuleProbabilities(normalizeCounts(sampled));
    },
  };
  const inputs = [corpus, heads, tags, verbs, settings, sweeps, average, String(init), iterations];
  const model = { kind: "tsg-dmv", inputs: () => inputs };
  const chainOptions = { ...options, sweeps, average };
  const { mean, history } = await trainChain(model, initialize, sampler, chainOptions);
  return new TsgDmv({ reading, tags, grammar: { heads, mean }, history });
}
