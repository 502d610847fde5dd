// Finds labels that are not classes: missing values, and second spellings of a class.
import { quote } from "../../lib/validation/quote";
import { FormatError } from "../../lib/treebank";
import type { LabelledFile } from "./labelled-file";

/** How R, pandas, SQL, Weka and spreadsheets write a missing value. */
const MISSING_VALUE = /^(NA|<NA>|n\/a|nan|null|\\N|\?|#(N\/A|NULL!|REF!|VALUE!|NAME\?|DIV\/0!))$/i;
const NUMERIC_LABEL = /^[+-]?(\d+([.,]\d*)?|\.\d+)(e[+-]?\d+)?$/i;

function collectLabels(files: LabelledFile[]): Set<string> {
  return new Set(files.flatMap(({ items }) => items.map(({ label }) => label)));
}

/**
 * Returns the label of the examples on which SNLI's and MultiNLI's annotators disagreed: "-" in the
 * original files, and "-1" beside 0, 1 and 2 in Hugging Face's. Returns "" for other data.
 */
export function findMissingLabel(files: LabelledFile[]): string {
  const labels = collectLabels(files);
  const hasColumn = (name: string): boolean =>
    files.every(({ columnNames }) => columnNames.includes(name));
  const isPairData = files.every(({ items }) => items[0].second);
  if (labels.has("-") && !labels.has("+") && (isPairData || hasColumn("gold_label"))) return "-";
  const hasClassIndices =
    labels.has("2") && [...labels].every((label) => /^(-1|[012])$/.test(label));
  return hasColumn("hypothesis") && hasClassIndices ? "-1" : "";
}

/** Single letters keep their case, since `a` and `A` can be different codes. */
function canonicalizeLabel(spelling: string): string {
  const label = spelling.normalize("NFKC").replace(/\p{Cf}|(?<=\p{L})\.$/gu, "");
  if (NUMERIC_LABEL.test(label)) return String(Number(label.replace(",", ".")));
  return label.length > 1 ? label.toLowerCase().replace(/\s+/g, " ") : label;
}

/**
 * Throws at the first label, other than `missingLabel`, that is a second spelling of another, or
 * that looks like a missing value if `rejectsMissingValues` is true.
 */
export function assertValidLabels(
  files: LabelledFile[],
  missingLabel: string,
  rejectsMissingValues: boolean,
): void {
  const labels = [...collectLabels(files)].filter((label) => label !== missingLabel);
  const locateLabel = (label: string): [line: number, source: string] => {
    const hasLabel = (item: { label: string }): boolean => item.label === label;
    const { items, lines, source } = files.find((file) => file.items.some(hasLabel))!;
    return [lines[items.findIndex(hasLabel)], source];
  };
  const isMissingValue = (label: string): boolean =>
    MISSING_VALUE.test(label) ||
    (label === "-" && !labels.includes("+")) ||
    (label === "None" && labels.every((other) => other === label || NUMERIC_LABEL.test(other)));

  const spellings = new Map<string, string>();
  for (const label of labels) {
    if (rejectsMissingValues && isMissingValue(label)) {
      throw new FormatError(
        `the label ${quote(label)} looks like a missing value. Set missing=${label} to skip its rows, or missing= to keep it as a class.`,
        ...locateLabel(label),
      );
    }
    const firstSpelling = spellings.get(canonicalizeLabel(label));
    if (firstSpelling !== undefined) {
      const [firstLine, firstSource] = locateLabel(firstSpelling);
      throw new FormatError(
        `the label ${quote(label)} is another spelling of ${quote(firstSpelling)} (${firstSource}:${firstLine}). Use one spelling for each class.`,
        ...locateLabel(label),
      );
    }
    spellings.set(canonicalizeLabel(label), label);
  }
}
