/** Where a sentence or tree begins in its file. */
export interface Origin {
  source: string;
  line: number;
}

/** Invalid content in a data file. The message has the form `file:line: cause`. */
export class FormatError extends Error {
  override name = "FormatError";

  constructor(
    readonly reason: string,
    readonly line: number,
    readonly source?: string,
  ) {
    super(`${source === undefined ? "line " : `${source}:`}${line}: ${reason}`);
  }
}

/** Returns text such as ` (dev.conllu:41)`, or "" for an item without an `origin`. */
export function formatOrigin({ origin }: { origin?: Origin }): string {
  return origin ? ` (${origin.source}:${origin.line})` : "";
}

/** Returns text such as `gold sentence 3 (dev.conllu:41)` for the item at `index` 2. */
export function formatCitation(kind: string, index: number, item: { origin?: Origin }): string {
  return `${kind} ${index + 1}${formatOrigin(item)}`;
}

/** Returns an error message that names both files if the corpora differ in length. */
export function findCountDifference(
  kind: string,
  gold: readonly { origin?: Origin }[],
  predicted: readonly { origin?: Origin }[],
): string | undefined {
  if (gold.length === predicted.length) return undefined;
  const [goldFile, predictedFile] = [gold, predicted].map((items) => {
    const source = items.at(-1)?.origin?.source;
    return source === undefined ? "" : ` (${source})`;
  });
  return `There are ${gold.length} gold ${kind}${goldFile}, but ${predicted.length} predicted${predictedFile}.`;
}
