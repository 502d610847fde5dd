import { type ConllFormat, decodeText } from "../lib/treebank";
import type { Split } from "./splits";

export interface TextFile {
  /** The file's name in error messages. */
  source: string;
  bytes: Uint8Array;
  /** A `TextDecoder` label. Default "utf-8". */
  encoding?: string;
}

export function decodeFile({ bytes, source, encoding }: TextFile): string {
  return decodeText(bytes, source, encoding);
}

/** A treebank's files, read but not yet parsed. */
export interface TreebankFiles {
  splits: Partial<Record<Split, TextFile[]>>;
  format?: ConllFormat;
  note?: string;
}
