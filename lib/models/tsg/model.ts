import { yieldToEventLoop } from "../../platform/event-loop";
import * as option from "../../validation/schema";
import type { Tree } from "../../treebank";
import { type ModelFile, SavedModel } from "../../training/model-file";
import { createEmptySentenceError, isStringArray } from "../sentences";
import type { Epoch } from "../../training/loop";
import { DECODERS, type TsgDecoder } from "./decoders";
import { type Hyperparameters, sortByHeight } from "./grammar";
import { Parser, SEARCH_SCHEMA, type TsgData, type TsgParse } from "./parser";
import type { SweepMeasures } from "./sampler";
import { decodeFragment } from "./symbols";

const PARSE_SCHEMA = {
  ...SEARCH_SCHEMA,
  /** Default "max-rule". */
  decoder: option.oneOf(Object.keys(DECODERS) as TsgDecoder[]).default("max-rule"),
  signal: option.unchecked<AbortSignal>(),
};

export type TsgSearchOptions = option.Options<typeof SEARCH_SCHEMA>;
export type TsgParseOptions = option.Options<typeof PARSE_SCHEMA>;

function assertWordLists(sentences: readonly (readonly string[])[]): void {
  const invalidIndex = Array.isArray(sentences)
    ? sentences.findIndex((words) => !isStringArray(words))
    : 0;
  if (invalidIndex >= 0) {
    throw new TypeError(
      `sentence ${invalidIndex + 1} must be a list of words, such as ["We", "parse"].`,
    );
  }
  const emptyIndex = sentences.findIndex((words) => words.length === 0);
  if (emptyIndex >= 0) throw createEmptySentenceError(`sentence ${emptyIndex + 1}`);
}

/** A trained tree substitution grammar. */
export class Tsg extends SavedModel {
  readonly history: Epoch<SweepMeasures>[];
  private readonly parser: Parser;

  constructor(private readonly data: TsgData) {
    super();
    this.history = data.history;
    this.parser = new Parser(data);
  }

  static restore(file: ModelFile): Tsg {
    return new Tsg(file.data as TsgData);
  }

  /** Returns an unbinarized tree, rooted at `TOP`, for each list of words. */
  async parse(
    sentences: readonly (readonly string[])[],
    options: TsgParseOptions = {},
  ): Promise<TsgParse[]> {
    assertWordLists(sentences);
    const { decoder, signal, ...search } = option.parseOptions("parse", PARSE_SCHEMA, options);
    const pause = (): Promise<void> => yieldToEventLoop().then(() => signal?.throwIfAborted());
    const parses: TsgParse[] = [];
    for (const words of sentences)
      parses.push(await this.parser.parse(words, search, decoder, pause));
    return parses;
  }

  /** The fragments, in preorder, of the most frequent sampled derivation of `words`. */
  derive(words: readonly string[], options: TsgSearchOptions = {}): Tree[] {
    assertWordLists([words]);
    return this.parser.derive(words, option.parseOptions("derive", SEARCH_SCHEMA, options));
  }

  /**
   * The last sample's fragments, most frequent first. They are binarized, a substitution site has no
   * children, and "" stands for any rare word.
   */
  fragments(): { tree: Tree; count: number }[] {
    const { last, symbols } = this.data;
    const { count } = last.fragments;
    return [...sortByHeight(last)]
      .filter((fragmentId) => count[fragmentId] > 0)
      .sort((a, b) => count[b] - count[a])
      .map((fragmentId) => ({
        tree: decodeFragment(last, symbols, fragmentId),
        count: count[fragmentId],
      }));
  }

  /** The last sample's hyperparameters for each category, and its number of fragments. */
  categories(): (Hyperparameters & { label: string; count: number })[] {
    const { count, concentration, discount, stop } = this.data.last;
    return this.data.symbols.labels.map((label, c) => ({
      label,
      count: count[c],
      concentration: concentration[c],
      discount: discount[c],
      stop: stop[c],
    }));
  }

  protected toFile(): ModelFile {
    return { kind: "tsg", data: this.data };
  }
}
