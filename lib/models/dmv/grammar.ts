import { LEFT, RIGHT } from "./chart";

/** The parameters that generate a dependent's tag. Tag ids index a model's `tags`. */
export interface Attachments {
  /** `root[tag]` */
  root: number[];
  /** `child[head][side][tag]`, where side 0 is the left. */
  child: number[][][];
}

/** The parameters of a DMV, as probabilities or as expected counts. */
export interface DmvGrammar extends Attachments {
  /** `stop[head][side][valence]`, where valence is 0 before the first child on that side, then 1. */
  stop: number[][][];
  /** Indexed like `stop`: generating another child instead. */
  proceed: number[][][];
}

/** Added to expected counts, so that unseen events stay possible and no parameter is subnormal. */
export const SMOOTHING = 1e-6;

/** A grammar over `tagCount` tags, with each parameter from `createValue`. */
export function createGrammar(tagCount: number, createValue: () => number): DmvGrammar {
  const createRow = (length: number): number[] => Array.from({ length }, createValue);
  const createRows = (length: number): number[][][] =>
    Array.from({ length: tagCount }, () => [createRow(length), createRow(length)]);
  const root = createRow(tagCount);
  const [child, stop, proceed] = [tagCount, 2, 2].map(createRows);
  return { root, child, stop, proceed };
}

/** A grammar with `transform` applied to every parameter. */
export function mapGrammar(grammar: DmvGrammar, transform: (value: number) => number): DmvGrammar {
  const mapRows = (family: number[][][]): number[][][] =>
    family.map((sides) => sides.map((row) => row.map((value) => transform(value))));
  return {
    root: grammar.root.map((value) => transform(value)),
    child: mapRows(grammar.child),
    stop: mapRows(grammar.stop),
    proceed: mapRows(grammar.proceed),
  };
}

/** Converts counts to probabilities. If the total is 0, returns the uniform distribution. */
export function normalizeRow(counts: readonly number[], smoothing: number): number[] {
  const total = counts.reduce((sum, count) => sum + count + smoothing, 0);
  return counts.map((count) => (total === 0 ? 1 / counts.length : (count + smoothing) / total));
}

/** The M-step: relative frequencies, after `smoothing` is added to every count. */
export function normalizeCounts(counts: DmvGrammar, smoothing: number = SMOOTHING): DmvGrammar {
  const normalizeDecision = (chosen: number[][][], other: number[][][]): number[][][] =>
    chosen.map((sides, head) =>
      sides.map((row, side) =>
        row.map((count, i) => normalizeRow([count, other[head][side][i]], smoothing)[0]),
      ),
    );
  return {
    root: normalizeRow(counts.root, smoothing),
    child: counts.child.map((sides) => sides.map((row) => normalizeRow(row, smoothing))),
    stop: normalizeDecision(counts.stop, counts.proceed),
    proceed: normalizeDecision(counts.proceed, counts.stop),
  };
}

/** A DMV with these attachments, and a stop probability of ½ everywhere. */
export function withUniformStops({ root, child }: Attachments): DmvGrammar {
  const createHalves = (): number[][][] => child.map((sides) => sides.map(() => [0.5, 0.5]));
  return { root, child, stop: createHalves(), proceed: createHalves() };
}

/** Appends a tag for unseen tags. It is equally likely under each head, and has uniform rows. */
export function addUnseenTag({ root, child, stop, proceed }: DmvGrammar): DmvGrammar {
  const probability = 1 / root.length;
  const unseen = normalizeCounts(createGrammar(root.length, () => 1));
  return {
    root: [...root, probability],
    child: [...child, unseen.child[0]].map((sides) => sides.map((row) => [...row, probability])),
    stop: [...stop, unseen.stop[0]],
    proceed: [...proceed, unseen.proceed[0]],
  };
}

/** Throws unless the grammar that the component `source` returned has every parameter. */
export function checkGrammar(grammar: DmvGrammar, tagCount: number, source: string): DmvGrammar {
  const checkRow = (row: number[] | undefined, length: number, name: string): void => {
    if (row?.length === length && row.every((value) => value >= 0 && value < Infinity)) return;
    throw new RangeError(`${source} must return ${length} probabilities as ${name}.`);
  };
  checkRow(grammar?.root, tagCount, "root");
  for (const family of ["child", "stop", "proceed"] as const) {
    for (let head = 0; head < tagCount; head++) {
      for (const side of [LEFT, RIGHT]) {
        const length = family === "child" ? tagCount : 2;
        checkRow(grammar[family]?.[head]?.[side], length, `${family}[${head}][${side}]`);
      }
    }
  }
  return grammar;
}
