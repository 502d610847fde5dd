// Builds the splits of a labelled dataset from a user's tables.
import defaults from "lodash/defaults";
import mapValues from "lodash/mapValues";
import memoize from "lodash/memoize";
import { seededRandom } from "../../lib/math";
import { quote } from "../../lib/validation/quote";
import { parseOptions } from "../../lib/validation/schema";
import { createFileMerger } from "./duplicate-files";
import { readCustomFiles } from "./read-source";
import { type LabelledSentence, readLabelledFile } from "./labelled-file";
import { assertValidLabels, findMissingLabel } from "./labels";
import { recordSource } from "../recording";
import { formatSource, LABELLED_SCHEMA, type LabelledColumns, type TreebankSource } from "./source";
import { completeSplits, type Split, type Treebank, createTreebank } from "../splits";

export async function loadCustomLabelled(
  source: TreebankSource,
  defaultColumns: LabelledColumns,
): Promise<Treebank<LabelledSentence>> {
  const kind = "own labelled";
  const { splits, hash, columns } = await readCustomFiles(source, kind);
  recordSource({ kind, name: source, hash });
  const options = parseOptions("loadLabelled", LABELLED_SCHEMA, defaults(columns, defaultColumns));
  const filesBySplit = mapValues(splits, (all) =>
    all!.map((file) => readLabelledFile(file, options)),
  );
  const files = Object.values(filesBySplit).flat();
  const missingLabel = String(options.missing ?? findMissingLabel(files));
  assertValidLabels(files, missingLabel, options.missing === undefined);

  // Tables are often sorted by label, so the split that is partitioned is shuffled first.
  const partitioned =
    splits.train && splits.test ? undefined : (splits.dev ?? splits.train ?? splits.test);
  const mergeFiles = createFileMerger<LabelledSentence>();
  let skippedCount = 0;
  const getters = Object.entries(splits).map(([split, textFiles]) => {
    const rows = mergeFiles(split, filesBySplit[split as Split]!);
    const examples = rows.filter(({ label }) => label !== missingLabel);
    if (examples.length === 0) {
      throw new Error(`${textFiles[0].source} has no label other than ${quote(missingLabel)}.`);
    }
    skippedCount += rows.length - examples.length;
    const getShuffled = memoize(() => seededRandom(1).shuffled(examples));
    return [split, textFiles === partitioned ? getShuffled : () => examples];
  });
  const completed = completeSplits<LabelledSentence>(Object.fromEntries(getters));
  const skippedRows = `${skippedCount} ${skippedCount === 1 ? "row" : "rows"}`;
  const notes = [
    skippedCount > 0 && `Skipped ${skippedRows} with the label ${quote(missingLabel)}.`,
    partitioned && "Shuffled with a fixed seed.",
    completed.note,
  ];
  const note = notes.filter(Boolean).join(" ");
  return createTreebank(formatSource(source), (split) => completed[split](), note);
}
