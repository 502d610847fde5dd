import { yieldToEventLoop } from "../../platform/event-loop";
import { checkChoice, checkOptions } from "../../validation/options";
import { type Sentence, withHeads } from "../../treebank";
import { formatCitation, formatOrigin } from "../../treebank/errors";
import {
  checkRequirement,
  type ColumnRequirement,
  createRequirements,
} from "../column-requirement";
import { type ModelFile, SavedModel } from "../../training/model-file";
import { checkSentenceStructure } from "../sentences";
import type { Epoch } from "../../training/loop";
import { Vocabulary } from "../../training/vocabulary";
import { getContentWordIndices, type PreprocessingOptions } from "./corpus";

/** The mean log-likelihood of a training sentence, before the iteration's update. */
export type Likelihood = { logLikelihood: number };

/** "mbr" (minimum Bayes risk) maximizes the expected correct arcs, "viterbi" the probability. */
export type Decoder = "mbr" | "viterbi";

/** A trained model as plain data, stored in the model file. */
export interface InducedModelData<Grammar> {
  reading: PreprocessingOptions;
  tags: readonly string[];
  grammar: Grammar;
  history: Epoch<Likelihood>[];
}

/**
 * Extends a projective tree over the words at `indices` to all n. Each other word is attached to
 * the head of the shortest arc above it, or else to the root word, which preserves projectivity.
 */
function withPunctuation(
  heads: readonly number[],
  indices: readonly number[],
  n: number,
): number[] {
  const allHeads = new Array<number>(n + 1).fill(-1);
  indices.forEach((word, i) => (allHeads[word] = heads[i + 1] && indices[heads[i + 1] - 1]));
  const rootWord = indices[heads.indexOf(0) - 1];
  const longestFirst = indices
    .filter((word) => word !== rootWord)
    .sort((a, b) => Math.abs(allHeads[b] - b) - Math.abs(allHeads[a] - a));
  const coveringHeads = allHeads.map(() => rootWord);
  for (const dep of longestFirst) {
    coveringHeads.fill(allHeads[dep], Math.min(dep, allHeads[dep]), Math.max(dep, allHeads[dep]));
  }
  return allHeads.map((head, word) => (word > 0 && head < 0 ? coveringHeads[word] : head));
}

/** The base class of the induced models, which parse from tags. */
export abstract class TagParser<Grammar> extends SavedModel implements InducedModelData<Grammar> {
  readonly reading: PreprocessingOptions;
  /** The tags seen in training, indexed by their ids in `grammar`. */
  readonly tags: readonly string[];
  readonly grammar: Grammar;
  readonly history: Epoch<Likelihood>[];
  private readonly vocabulary: Vocabulary;
  private readonly requirements: ColumnRequirement[];

  constructor({ reading, tags, grammar, history }: InducedModelData<Grammar>) {
    super();
    this.reading = reading;
    this.tags = tags;
    this.grammar = grammar;
    this.history = history;
    this.vocabulary = new Vocabulary(tags);
    this.requirements = createRequirements([reading.column], tags);
  }

  protected abstract decode(tags: readonly number[], decoder: Decoder): number[];

  protected abstract describeFile(): Omit<ModelFile, "data">;

  /** Copies of the sentences, each with a projective tree over all its words, and no labels. */
  async parse(
    sentences: readonly Sentence[],
    options: { decoder?: Decoder; signal?: AbortSignal } = {},
  ): Promise<Sentence[]> {
    this.checkInput(sentences);
    checkOptions("parse", options, ["decoder", "signal"]);
    const { decoder = "mbr", signal } = options;
    checkChoice("decoder", decoder, ["mbr", "viterbi"]);
    const parsed = new Array<Sentence>(sentences.length);
    // A chart is compiled for each length, so sort by length. Descending order rejects a
    // sentence that exceeds the memory limit before any other work.
    const queue = sentences
      .map((sentence, index) => ({ index, indices: getContentWordIndices(sentence, this.reading) }))
      .sort((a, b) => b.indices.length - a.indices.length);
    let length = 0;
    for (const { index, indices } of queue) {
      const sentence = sentences[index];
      if (indices.length !== length) await yieldToEventLoop();
      signal?.throwIfAborted();
      length = indices.length;
      const n = sentence.words.length;
      try {
        const heads = length
          ? withPunctuation(this.decode(this.encodeWords(sentence, indices), decoder), indices, n)
          : withPunctuation([-1, 0], [1], n);
        parsed[index] = withHeads(sentence, heads);
      } catch (cause) {
        const citation = formatCitation("sentence", index, sentence);
        throw new Error(`Cannot parse ${citation}. ${(cause as Error).message}`, { cause });
      }
    }
    return parsed;
  }

  /** The tag ids of a sentence's words, excluding punctuation. */
  protected encodeSentence(sentence: Sentence): number[] {
    this.checkInput([sentence]);
    const indices = getContentWordIndices(sentence, this.reading);
    if (indices.length === 0) {
      throw new Error(`The sentence${formatOrigin(sentence)} has no words other than punctuation.`);
    }
    return this.encodeWords(sentence, indices);
  }

  /** The tag ids of the words at `indices`. Every unseen tag has the id `tags.length`. */
  protected encodeWords({ words }: Sentence, indices: readonly number[]): number[] {
    const ids = this.vocabulary.encode(
      indices.map((index) => words[index - 1][this.reading.column]),
    );
    return ids.map((id) => (id < 0 ? this.tags.length : id));
  }

  private checkInput(sentences: readonly Sentence[]): void {
    checkSentenceStructure(sentences, "sentence");
    for (const requirement of this.requirements) {
      checkRequirement(sentences, "sentence", requirement, (sentence) =>
        getContentWordIndices(sentence, this.reading).map((id) => sentence.words[id - 1]),
      );
    }
  }

  protected toFile(): ModelFile<InducedModelData<Grammar>> {
    const { reading, tags, grammar, history } = this;
    return { ...this.describeFile(), data: { reading, tags, grammar, history } };
  }
}
