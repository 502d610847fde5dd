import sum from "lodash/sum";
import type { Random } from "../../math/random";
import { train } from "../../training/loop";
import { parseOptions } from "../../validation/schema";
import { LEFT, RIGHT } from "./chart";
import { CONCAVE_SCHEMA, createConcaveTrainer } from "./concave";
import type { TagCorpus } from "./corpus";
import { type DmvGrammar, createGrammar, normalizeCounts } from "./grammar";

/** Returns the initial grammar for EM. */
export type DmvInitializer = (
  corpus: TagCorpus,
  context: { random: Random; signal?: AbortSignal },
) => DmvGrammar | Promise<DmvGrammar>;

export type DmvInit = "uniform" | "random" | "harmonic" | "concave-a" | "concave-b";

const HARMONIC_SMOOTHING = 0.1;

/**
 * Klein and Manning's (2004) initializer: each arc has weight 1 / distance. The paper omits the
 * constants, so these are from Cohen's implementation, jdageem.
 */
function createHarmonicGrammar(corpus: TagCorpus): DmvGrammar {
  const counts = createGrammar(corpus.tags.length, () => 0);
  /** For each tag and side: the number of tokens with a word there, and their expected children. */
  const sideCounts = corpus.tags.map(() => [LEFT, RIGHT].map(() => ({ words: 0, children: 0 })));
  for (const { tags, count } of corpus.sentences) {
    const n = tags.length;
    tags.forEach((tag, dep) => {
      const proximity = tags.map((_, head) => (head === dep ? 0 : 1 / Math.abs(head - dep)));
      const total = sum(proximity);
      counts.root[tag] += count / n;
      tags.forEach((headTag, head) => {
        if (head === dep) return;
        const side = dep < head ? LEFT : RIGHT;
        const weight = (count * ((n - 1) / n) * proximity[head]) / total;
        counts.child[headTag][side][tag] += weight;
        sideCounts[headTag][side].children += weight;
      });
      for (const side of [LEFT, RIGHT]) {
        if (dep === (side === LEFT ? 0 : n - 1)) counts.stop[tag][side][0] += count;
        else sideCounts[tag][side].words += count;
      }
    });
  }

  // The probability of a first child: 0.9 of the maximum that keeps smoothed counts positive.
  const bounds = sideCounts.flat().map((side) => (HARMONIC_SMOOTHING + side.children) / side.words);
  const kappa = 0.9 * Math.min(1, ...bounds);
  sideCounts.forEach((sides, tag) =>
    sides.forEach(({ words, children }, side) => {
      counts.stop[tag][side][0] += (1 - kappa) * words;
      counts.stop[tag][side][1] = kappa * words;
      counts.proceed[tag][side] = [kappa * words, children - kappa * words];
    }),
  );
  return normalizeCounts(counts, HARMONIC_SMOOTHING);
}

function createConcaveInitializer(model: "a" | "b"): DmvInitializer {
  return async (corpus, { signal }) => {
    const settings = parseOptions("trainConcave", CONCAVE_SCHEMA, { model });
    return (await train(createConcaveTrainer(corpus, settings), { signal })).toDmv();
  };
}

/** The named initializers. "random" samples each distribution from a flat Dirichlet. */
export const dmvInitializers: Readonly<Record<DmvInit, DmvInitializer>> = {
  uniform: ({ tags }) => normalizeCounts(createGrammar(tags.length, () => 1)),
  random: ({ tags }, { random }) =>
    normalizeCounts(createGrammar(tags.length, () => random.exponential())),
  harmonic: createHarmonicGrammar,
  "concave-a": createConcaveInitializer("a"),
  "concave-b": createConcaveInitializer("b"),
};
