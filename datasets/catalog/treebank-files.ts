import { unzipSync } from "fflate";
import type { ConllFormat } from "../../lib/treebank";
import { type Dataset, catalog } from "./catalog";
import { fetchFiles } from "./download";
import { SPLITS, type Split } from "../splits";
import type { TreebankFiles } from "../text-file";

export type TreebankKind = "dependencies" | "brackets";

interface Archive {
  /** Returns the split of an archive member, if it has one. */
  getSplit(member: string): Split | undefined;
  format?: ConllFormat;
  encoding?: "latin1";
  note?: string;
}

const LAST_WSJ_TRAINING_FILE = 159;

function createWsjArchive(members: RegExp, format?: ConllFormat): Archive {
  return {
    getSplit(member) {
      const number = members.exec(member)?.[1];
      if (number === undefined) return undefined;
      return Number(number) <= LAST_WSJ_TRAINING_FILE ? "train" : "test";
    },
    format,
    note: "Files 1–159 are train and 160–199 test. There is no development set.",
  };
}

function createConll2007Archive(prefix: string, encoding?: "latin1"): Archive {
  const getSplit = (member: string): Split | undefined =>
    SPLITS.find((split) => member === `conll2007/${prefix}.${split}`);
  return { getSplit, format: "conllx", encoding };
}

/** The treebanks inside zip archives, by dataset ID or by "ID:language". */
const ARCHIVES: Record<string, Archive> = {
  "ptb-sample": createWsjArchive(/wsj_(\d+)\.mrg$/),
  "ptb-sample-dependency": createWsjArchive(/wsj_(\d+)\.dp$/, "malt"),
  "conll2007-nltk:eu": createConll2007Archive("eus", "latin1"),
  "conll2007-nltk:es": createConll2007Archive("esp"),
};

const KIND_BY_TASK: Partial<Record<string, TreebankKind>> = {
  "dependency-parsing": "dependencies",
  "constituency-parsing": "brackets",
  sentiment: "brackets",
};

export const catalogTreebanks: ReadonlyMap<string, { dataset: Dataset; kind: TreebankKind }> =
  new Map(
    catalog.flatMap((dataset) => {
      const kind = KIND_BY_TASK[dataset.task];
      const memberNames = Object.keys(ARCHIVES).filter((name) => name.startsWith(`${dataset.id}:`));
      const names = memberNames.length > 0 ? memberNames : [dataset.id];
      return kind ? names.map((name) => [name, { dataset, kind }] as const) : [];
    }),
  );

export async function readCatalogFiles(name: string, dataset: Dataset): Promise<TreebankFiles> {
  const files = dataset.files.filter(({ split }) => split !== "doc");
  const contents = await fetchFiles(dataset.id, files);
  const splits: TreebankFiles["splits"] = {};
  const addFile = (split: Split, path: string, bytes: Uint8Array, encoding?: string): void =>
    void (splits[split] ??= []).push({ source: `${dataset.id}/${path}`, bytes, encoding });

  if (!Object.hasOwn(ARCHIVES, name)) {
    files.forEach((file, i) => addFile(file.split as Split, file.name, contents[i]));
    return { splits };
  }
  const { getSplit, format, encoding, note } = ARCHIVES[name];
  const members = unzipSync(contents[0], { filter: (member) => !!getSplit(member.name) });
  for (const path of Object.keys(members).sort())
    addFile(getSplit(path)!, path, members[path], encoding);
  return { splits, format, note };
}
