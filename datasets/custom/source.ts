// The `source` argument of the loaders, as a string or an object.
import type { ConllFormat } from "../../lib/treebank";
import * as option from "../../lib/validation/schema";
import { statUserPath } from "./find-files";

/** Each path is a file, a directory or a glob. */
export interface OwnTreebank {
  /** All the data, which is split by file name or else by position. */
  path?: string;
  train?: string;
  dev?: string;
  test?: string;
  format?: ConllFormat;
  /** A `TextDecoder` label, such as "latin1" or "utf-16". Default "utf-8". */
  encoding?: string;
}

export const LABELLED_SCHEMA = {
  /** By default the column named text or sentence, or the first of a known pair of columns. */
  text: option.string(),
  /** By default the second of a known pair of columns, such as sentence2 or hypothesis. */
  second: option.string(),
  /** By default the column named label, class, sentiment, gold_label or is_duplicate. */
  label: option.string(),
  /** By default a tab in a `.tsv` file, and else the comma, semicolon or tab of the header. */
  delimiter: option.string(),
  /** "csv" if fields may be quoted, or "none" if quotation marks are text. Inferred by default. */
  quoting: option.oneOf(["csv", "none"]),
  /** The label of the rows to skip. When it is set, every other label is a class, even "NA". */
  missing: option.unchecked<string>(),
  /** A `TextDecoder` label, such as "latin1" or "utf-16". Default "utf-8". */
  encoding: option.string(),
};

/** How to read a file of labelled sentences. Column names are case-insensitive. */
export type LabelledColumns = option.Options<typeof LABELLED_SCHEMA>;

/** A catalog name, "sample", a path, an `OwnTreebank`, or its string form, "train=a,test=b". */
export type TreebankSource = string | OwnTreebank;

export type SourceOptions = OwnTreebank & LabelledColumns;

export function parseSource(source: TreebankSource): SourceOptions {
  if (typeof source !== "string") return source;
  if (statUserPath(source)) return { path: source };
  const entries = source.split(/,\s*(?=[a-z]+=)/).map((assignment) => {
    const [, key = "path", value] = /^(?:([a-z]+)=)?(.*)$/s.exec(assignment)!;
    return [/^val(id|idation)?$/.test(key) ? "dev" : key, value];
  });
  const duplicate = entries.find(([key], i) => entries.findIndex(([other]) => other === key) < i);
  if (!duplicate) return Object.fromEntries(entries);
  throw new Error(`"${source}" sets ${duplicate[0]} twice. Join paths as {one,another}.`);
}

export function formatSource(source: TreebankSource): string {
  if (source === undefined || source === null) {
    throw new TypeError(`source must be a catalog name, "sample" or a path, got ${source}.`);
  }
  if (typeof source === "string") return source;
  const assignments = Object.entries(source).map((entry) => entry.join("="));
  return assignments.join();
}
