import { tagging } from "../../inference/beam/tagging";
import { formatCitation } from "../../treebank/errors";
import {
  type Columns,
  createWord,
  type Sentence,
  sentenceOf,
  type Word,
} from "../../treebank/sentence";
import * as option from "../../validation/schema";
import { hasColumn } from "../input-schema";
import type { ModelFile } from "../../training/model-file";
import { checkSentences, isStringArray } from "../sentences";
import { defaultTaggerFeatures } from "./features";
import {
  type CustomComponents,
  type DecodingOptions,
  restoreModelData,
  TransitionModel,
} from "./model";
import { TAG_COLUMNS, type TagColumn, taggingAccuracy } from "./metrics";
import { resolveSettings, type TrainerSpec, type TransitionOptions } from "./settings";
import type { Task } from "./task";
import { trainTask } from "./train";

const KIND = "tagger";

interface Scheme {
  columns: readonly TagColumn[];
  /** For each action name, the values of `columns`. */
  tags: Map<string, Partial<Word>>;
}

type DevMetrics = { devAccuracy: number };

const TAGGER_SCHEMA = {
  /** The jointly predicted columns. Default UPOS and XPOS, or UPOS if they form over 256 pairs. */
  columns: option
    .array(option.oneOf(TAG_COLUMNS))
    .check((columns) => columns.length > 0, "a non-empty array"),
};

export interface TaggerOptions
  extends TransitionOptions<Sentence, DevMetrics, Tagger>, option.Options<typeof TAGGER_SCHEMA> {}

const TRAINER_SPEC: TrainerSpec = {
  functionName: "trainTagger",
  kind: KIND,
  schema: TAGGER_SCHEMA,
  features: defaultTaggerFeatures,
  vocabulary: 30_000,
  localEpochs: 4,
  globalEpochs: 2,
  dropout: 0.3,
};

const MAX_JOINT_TAG_COUNT = 256;

const getJointTag = (word: Word, columns: readonly TagColumn[]): string =>
  columns.map((column) => word[column]).join(" ");

function createScheme(sentences: readonly Sentence[], columns: readonly TagColumn[]): Scheme {
  const tags: Scheme["tags"] = new Map();
  for (const { words } of sentences) {
    for (const word of words) {
      const name = getJointTag(word, columns);
      if (!tags.has(name)) tags.set(name, Object.fromEntries(columns.map((c) => [c, word[c]])));
    }
  }
  return { columns, tags };
}

function selectScheme(sentences: readonly Sentence[], columns?: readonly TagColumn[]): Scheme {
  const isFilled = (column: TagColumn): boolean => hasColumn(sentences, column);
  if (columns) {
    const missing = columns.find((column) => !isFilled(column));
    if (missing) throw new RangeError(`No training word has a value for ${missing}.`);
    return createScheme(sentences, columns);
  }
  const filled = (["upos", "xpos"] as const).filter(isFilled);
  if (filled.length === 0) throw new RangeError("No training word has a tag, in upos or in xpos.");
  const joint = createScheme(sentences, filled);
  return joint.tags.size > MAX_JOINT_TAG_COUNT ? createScheme(sentences, [filled[0]]) : joint;
}

/** Some treebanks leave a few words without a tag, so only a sentence with none is rejected. */
function checkTagged(sentences: readonly Sentence[], kind: string, { columns }: Scheme): void {
  const required = columns.filter((column) => column !== "feats");
  const isUntagged = (word: Word): boolean => required.every((column) => word[column] === "_");
  const index = sentences.findIndex(({ words }) => words.every(isUntagged));
  if (required.length > 0 && index >= 0) {
    const citation = formatCitation(kind, index, sentences[index]);
    throw new RangeError(`There is no ${required.join(" or ")} in ${citation}.`);
  }
}

const EMPTY_TAGS = { lemma: "_", upos: "_", xpos: "_", feats: "_" };

/** Returns a copy in which no token has a lemma, tag or features, in any of their columns. */
function removeTags(sentence: Sentence): Sentence {
  const { words, ranges, emptyNodes } = sentence;
  const clearToken = <Token extends Columns>(token: Token): Token => ({ ...token, ...EMPTY_TAGS });
  const clearWord = (word: Word): Word => {
    const copy = clearToken(word);
    if (word.predicted) copy.predicted = { ...word.predicted, lemma: "_", xpos: "_", feats: "_" };
    return copy;
  };
  return {
    ...sentence,
    words: words.map(clearWord),
    ...(ranges && { ranges: ranges.map(clearToken) }),
    ...(emptyNodes && { emptyNodes: emptyNodes.map(clearToken) }),
  };
}

function createTaggingTask(scheme: Scheme): Task<Sentence, DevMetrics> {
  const { columns, tags } = scheme;
  return {
    kind: KIND,
    scheme,
    system: tagging([...tags.keys()]),
    getOracleActions: ({ words }) => words.map((word) => getJointTag(word, columns)),
    filterInput: (words) => words.map(({ form, misc }) => createWord({ form, misc })),
    createOutput(sentence, { labels }) {
      const tagged = removeTags(sentence);
      tagged.words.forEach((word, i) => Object.assign(word, tags.get(labels[i + 1])));
      return tagged;
    },
    evaluate: (gold, predicted) => ({
      devAccuracy: taggingAccuracy(gold, predicted, { column: columns[0] }),
    }),
  };
}

export class Tagger extends TransitionModel<Sentence, DevMetrics> {
  readonly kind = KIND;

  static async restore(file: ModelFile, components?: CustomComponents): Promise<Tagger> {
    const data = await restoreModelData<Scheme, DevMetrics>(file, components);
    return new Tagger(createTaggingTask(data.scheme), data);
  }

  /**
   * Returns tagged sentences, ready to parse. A `Sentence` input is copied with its tree, but with
   * no lemma, tag or features other than the predicted ones.
   */
  async tag(
    inputs: readonly (readonly string[] | Sentence)[],
    options: DecodingOptions = {},
  ): Promise<Sentence[]> {
    const isInput = (input: unknown): boolean =>
      Array.isArray(input) ? isStringArray(input) : typeof input === "object";
    if (!Array.isArray(inputs) || !inputs.every(isInput)) {
      throw new TypeError('inputs must be an array of word arrays, such as [["Birds", "sing"]].');
    }
    const sentences = inputs.map((input) => (Array.isArray(input) ? sentenceOf(input) : input));
    return this.predict("tag", sentences, options);
  }
}

/**
 * Trains a tagger that reads only word forms (Andor et al. 2016).
 *
 * @example
 * const tagger = await trainTagger(treebank.train);
 * await parser.parse(await tagger.tag([["Birds", "sing", "."]]));
 */
export async function trainTagger(
  sentences: readonly Sentence[],
  options: TaggerOptions = {},
): Promise<Tagger> {
  checkSentences(sentences, "training sentence");
  const settings = resolveSettings(TRAINER_SPEC, sentences, options);
  const { dev = [], start } = options;
  checkSentences(dev, "development sentence");
  const task = start?.task ?? createTaggingTask(selectScheme(sentences, options.columns));
  checkTagged(sentences, "training sentence", task.scheme as Scheme);
  checkTagged(dev, "development sentence", task.scheme as Scheme);
  return new Tagger(task, await trainTask(task, sentences, settings, options));
}
