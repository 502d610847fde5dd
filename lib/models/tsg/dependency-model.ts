import { arcScores, projectiveTrees } from "../../inference";
import { seededRandom } from "../../math/random";
import type { Sentence } from "../../treebank";
import { type Decoder, type InducedModelData, TagParser } from "../dmv/tag-parser";
import type { ModelFile } from "../../training/model-file";
import type { Epoch } from "../../training/loop";
import { Vocabulary } from "../../training/vocabulary";
import { Chart } from "./chart";
import { DECODERS, sampleDerivations, DEFAULT_SAMPLE_COUNT } from "./decoders";
import type { Grammar } from "./grammar";
import type { SweepMeasures } from "./sampler";
import { type EdgeArc, type Head, SplitHeadGrammar } from "./split-head";

export interface TsgDmvGrammar {
  /** Indexed by symbol: the tags, then one symbol for unseen tags, then the lexicalized words. */
  heads: Head[];
  mean: Grammar;
}

/** The chart is not pruned, and at this length it has over two million edges. */
export const MAX_LENGTH = 150;

export const getWordKey = (tag: number, form: string): string => `${tag} ${form.toLowerCase()}`;

/** Returns a function from a word to its symbol, which is its tag's id unless it is lexicalized. */
export function createSymbolLookup(heads: readonly Head[]): (tag: number, form: string) => number {
  const keys = new Vocabulary(
    heads.map(({ tag, word }) => (word === null ? tag : getWordKey(tag, word))),
  );
  // A word's symbol exceeds every tag's, and the id of an unknown key is −1.
  return (tag, form) => Math.max(tag, keys.getId(getWordKey(tag, form)));
}

/** A trained TSG-DMV. */
export class TsgDmv extends TagParser<TsgDmvGrammar> {
  declare readonly history: Epoch<SweepMeasures>[];
  private readonly splitHead = new SplitHeadGrammar(this.grammar.heads);
  private readonly getSymbol = createSymbolLookup(this.grammar.heads);
  private readonly chart = new Chart();

  static restore(file: ModelFile): TsgDmv {
    return new TsgDmv(file.data as InducedModelData<TsgDmvGrammar>);
  }

  protected override encodeWords(sentence: Sentence, indices: readonly number[]): number[] {
    const tags = super.encodeWords(sentence, indices);
    return tags.map((tag, i) => this.getSymbol(tag, sentence.words[indices[i] - 1].form));
  }

  /** The most probable tree is intractable, so "viterbi" returns the most frequent sampled tree. */
  protected decode(symbols: readonly number[], decoder: Decoder): number[] {
    const { chart } = this;
    const { mean } = this.grammar;
    const n = symbols.length;
    if (n > MAX_LENGTH) throw new RangeError(`It has ${n} words, and the limit is ${MAX_LENGTH}.`);
    const arcs: EdgeArc[] = [];
    this.splitHead.fillForest(chart.forest, symbols, arcs);
    chart.computeInside(mean);
    const edgeScores =
      decoder === "mbr" ? chart.computePosteriors() : new Float64Array(chart.forest.edgeCount);
    if (decoder === "viterbi") {
      const tree = DECODERS.mpt(chart, () =>
        sampleDerivations(chart, DEFAULT_SAMPLE_COUNT, seededRandom(1), mean),
      );
      for (const edge of tree) edgeScores[edge] = 1;
    }
    const arcTotals = new Float64Array((n + 1) * (n + 1));
    for (const { edge, head, dependent } of arcs)
      arcTotals[head * (n + 1) + dependent] += edgeScores[edge];
    const expected = arcScores(n, (head, dependent) => arcTotals[head * (n + 1) + dependent]);
    return projectiveTrees(expected, { roots: "one" }).argmax().heads;
  }

  protected describeFile(): Omit<ModelFile, "data"> {
    return { kind: "tsg-dmv" };
  }
}
