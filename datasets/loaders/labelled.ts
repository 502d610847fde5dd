// Loads sentences, or sentence pairs, with one label each.
import { parse } from "csv-parse/sync";
import { type Tree, taggedWords } from "../../lib/treebank";
import { parseOptions } from "../../lib/validation/schema";
import { readDataText } from "../catalog/data-files";
import type { LabelledSentence } from "../custom/labelled-file";
import { loadCustomLabelled } from "../custom/labelled-splits";
import { loadBracketTreebank, loadSample } from "./treebanks";
import { isSampleName } from "../sample/corpus";
import { getForms, createPairs } from "../sample/tasks";
import {
  formatSource,
  LABELLED_SCHEMA,
  type LabelledColumns,
  type SourceOptions,
} from "../custom/source";
import { splitWords } from "../split-words";
import { mapSplits, type Treebank, createTreebank } from "../splits";

const SST_ESCAPES: Record<string, string> = { "-LRB-": "(", "-RRB-": ")" };

/** Grades 0 and 1 are negative, 3 and 4 positive, and the neutral 2 is skipped. */
export function toBinarySentiment(tree: Tree): LabelledSentence[] {
  if (tree.label === "2") return [];
  const words = taggedWords(tree).map(({ form }) =>
    form.replace(/-[LR]RB-/, (code) => SST_ESCAPES[code]).replaceAll("\\", ""),
  );
  return [{ words, label: Number(tree.label) > 2 ? "positive" : "negative" }];
}

const SNLI_LABELS = ["", "neutral", "contradiction", "entailment"];

async function loadSnli(): Promise<Treebank<LabelledSentence>> {
  const readLines = async (name: string): Promise<string[]> =>
    (await readDataText("snli", name)).trimEnd().split("\n");
  const createPair = (premise: string, hypothesis: string, label: string): LabelledSentence => ({
    words: splitWords(premise),
    second: splitWords(hypothesis),
    label,
  });
  const readParallelFiles = async (split: string): Promise<() => LabelledSentence[]> => {
    const [premises, hypotheses, labels] = await Promise.all(
      ["s1", "s2", "labels"].map((prefix) => readLines(`${prefix}.${split}`)),
    );
    return () => labels.map((label, i) => createPair(premises[i], hypotheses[i], label.trim()));
  };
  // Despite its name, test.csv is also sampled from SNLI's training set.
  const tableNames = ["train.csv", "test.csv"];
  const tables = await Promise.all(tableNames.map((name) => readDataText("snli", name)));
  const parseTrain = (): LabelledSentence[] =>
    tables
      .flatMap((table) => parse(table, { delimiter: "\t", relax_quotes: true }))
      .map(([id, , first, second]) => createPair(first, second, SNLI_LABELS[Number(id)]));
  const note = "Train is a sample of 20,000 of SNLI's 549,367 training pairs.";
  const splits = {
    train: parseTrain,
    dev: await readParallelFiles("dev"),
    test: await readParallelFiles("test"),
  };
  return createTreebank("snli", (split) => splits[split](), note);
}

/**
 * Loads binary "sst", "snli", the synthetic "sample" or "sample-pairs", or custom CSV, TSV or JSONL
 * files, named as for a treebank. Options in `source`, as in "reviews.csv,text=body,label=stars",
 * override `columns`.
 */
export async function loadLabelled(
  source: string | SourceOptions,
  columns: LabelledColumns = {},
): Promise<Treebank<LabelledSentence>> {
  parseOptions("loadLabelled", LABELLED_SCHEMA, columns);
  const name = formatSource(source);
  if (name === "sst") return mapSplits(await loadBracketTreebank(name), toBinarySentiment);
  if (name === "snli") return loadSnli();
  if (name === "sample-pairs") return mapSplits(loadSample(), createPairs);
  if (!isSampleName(name)) return loadCustomLabelled(source, columns);
  return mapSplits(loadSample(name), (item) =>
    item.sentiment === "neutral" ? [] : [{ words: getForms(item), label: item.sentiment }],
  );
}
