import { assertInteger } from "../../validation/numbers";
import { checkOptions } from "../../validation/options";
import type { DependencyTrees } from "../../inference";
import type { Random } from "../../math/random";
import { type Sentence, sentenceOf } from "../../treebank";
import { listCustomComponents, type ModelFile, restoreComponents } from "../../training/model-file";
import { dmvChart, type DmvChart } from "./chart";
import { createPosteriorFunction } from "./expectation";
import { type DmvGrammar, addUnseenTag } from "./grammar";
import { sampleTree } from "./sample";
import { type Decoder, type InducedModelData, TagParser } from "./tag-parser";

const MAX_SAMPLING_ATTEMPTS = 10_000;

/** A trained dependency model with valence. */
export class Dmv extends TagParser<DmvGrammar> {
  private readonly computePosterior: (tags: readonly number[]) => DependencyTrees;

  constructor(
    data: InducedModelData<DmvGrammar>,
    readonly chart: DmvChart,
  ) {
    super(data);
    this.computePosterior = createPosteriorFunction(addUnseenTag(this.grammar), chart);
  }

  static restore(file: ModelFile, components: { chart?: DmvChart }): Dmv {
    const { chart } = restoreComponents(file, { chart: dmvChart }, components);
    return new Dmv(file.data as InducedModelData<DmvGrammar>, chart);
  }

  /** The posterior over a sentence's trees, excluding punctuation. Its log Z is log p(tags). */
  trees(sentence: Sentence): DependencyTrees {
    return this.computePosterior(this.encodeSentence(sentence));
  }

  /** Samples tags and their tree from the grammar, conditioned on at most `maxLength` words. */
  sample(random: Random, options: { maxLength?: number } = {}): Sentence {
    checkOptions("sample", options, ["maxLength"]);
    const { maxLength = 100 } = options;
    if (!random?.state) throw new TypeError("random must be a generator, such as seededRandom(1).");
    assertInteger({ maxLength }, { min: 1 });
    for (let attempt = 0; attempt < MAX_SAMPLING_ATTEMPTS; attempt++) {
      const tree = sampleTree(this.grammar, random, maxLength);
      if (!tree) continue;
      return sentenceOf(
        tree.tags.map((tag, i) => ({
          form: this.tags[tag],
          [this.reading.column]: this.tags[tag],
          head: tree.heads[i + 1],
        })),
      );
    }
    throw new Error(`All ${MAX_SAMPLING_ATTEMPTS} samples exceeded maxLength, ${maxLength}.`);
  }

  protected decode(tags: readonly number[], decoder: Decoder): number[] {
    const trees = this.computePosterior(tags);
    return (decoder === "mbr" ? trees.minimumRisk() : trees.argmax()).heads;
  }

  protected describeFile(): Omit<ModelFile, "data"> {
    const ownParts = listCustomComponents({ chart: this.chart }, { chart: dmvChart });
    return { kind: "dmv", ownParts };
  }
}
