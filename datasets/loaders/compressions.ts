import { quote } from "../../lib/validation/quote";
import * as option from "../../lib/validation/schema";
import { type Sentence, sentenceOf } from "../../lib/treebank";
import { getDataset } from "../catalog/catalog";
import { readDataText } from "../catalog/data-files";
import { loadSample } from "./treebanks";
import { isSampleName } from "../sample/corpus";
import { SPLITS, type Split, type Treebank, createTreebank } from "../splits";

/** A sentence, and for each word whether its compression keeps it. */
export type CompressionItem = Sentence & { keep: boolean[] };

const GOOGLE_ID = "google-compression";
const COLUMNS = ["word", "pos", "dep", "label"];

const COMPRESSION_SCHEMA = {
  /** The maximum number of sentences in each split. */
  most: option.integer({ min: 1, max: Infinity }).default(Infinity),
};

const readText = (name: string): Promise<string> => readDataText(GOOGLE_ID, name);

/** Returns at most `maxCount` evenly spaced items: the training files are sorted by length. */
function subsampleEvenly<Item>(items: Item[], maxCount: number): Item[] {
  const length = Math.min(items.length, maxCount);
  return Array.from({ length }, (_, i) => items[Math.floor(((i + 0.5) * items.length) / length)]);
}

/** Returns, for each sentence of `split`, its line in each column's file. */
async function readLines(split: Split): Promise<string[][]> {
  const { files } = getDataset(GOOGLE_ID);
  const shards = files.filter((file) => file.split === split && file.name.includes("-word_vector"));
  const sentences: string[][] = [];
  for (const { name } of shards) {
    const names = COLUMNS.map((column) => name.replace("word", column));
    const texts = await Promise.all(names.map(readText));
    const columns = texts.map((text) => text.trimEnd().split("\n"));
    columns[0].forEach((_, line) => sentences.push(columns.map((lines) => lines[line])));
  }
  return sentences;
}

async function readVocabulary(column: string): Promise<Map<string, string>> {
  const ids: Record<string, number> = JSON.parse(await readText(`${column}_dict.json`));
  return new Map(Object.entries(ids).map(([name, id]) => [String(id), name]));
}

async function loadGoogle(maxCount: number): Promise<Treebank<CompressionItem>> {
  const [forms, tags, relations] = await Promise.all(COLUMNS.slice(0, 3).map(readVocabulary));
  function parseItem(lines: string[]): CompressionItem {
    // Each line is wrapped in <bos> and <eos>. The label of a word that is dropped is 0.
    const [word, pos, dep, label] = lines.map((line) => line.trim().split(" ").slice(1, -1));
    const words = word.map((id, i) => ({
      form: forms.get(id) ?? "<unk>",
      xpos: tags.get(pos[i]),
      deprel: relations.get(dep[i]),
    }));
    return { ...sentenceOf(words), keep: label.map((id) => id !== "0") };
  }
  const lines = await Promise.all(
    SPLITS.map(async (split) => subsampleEvenly(await readLines(split), maxCount)),
  );
  const note = "Lower-cased, with numbers as ## and no heads. The last token is always kept.";
  return createTreebank(GOOGLE_ID, (split) => lines[SPLITS.indexOf(split)].map(parseItem), note);
}

/** Loads "google-compression" or a sample. Each word has `form`, `xpos` and `deprel`. */
export async function loadCompressions(
  name: string = GOOGLE_ID,
  options: option.Options<typeof COMPRESSION_SCHEMA> = {},
): Promise<Treebank<CompressionItem>> {
  const { most } = option.parseOptions("loadCompressions", COMPRESSION_SCHEMA, options);
  if (name === GOOGLE_ID) return loadGoogle(most);
  if (!isSampleName(name)) {
    throw new Error(`name must be "${GOOGLE_ID}" or "sample", got ${quote(name)}.`);
  }
  const sample = loadSample(name);
  const getSplit = (split: Split): CompressionItem[] =>
    subsampleEvenly(sample[split], most).map(({ sentence, keep }) => ({ ...sentence, keep }));
  return createTreebank(name, getSplit, sample.note);
}
