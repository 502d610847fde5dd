import groupBy from "lodash/groupBy";
import sum from "lodash/sum";
import zip from "lodash/zip";
import { assertValid } from "../../validation/numbers";
import { type ClaimOptions, getMetricColumns, isCorrelation, type Selector } from "./options";
import { type Row, serializeSettings } from "../job";

/** A ratio's numerator and denominator, or a correlation's x and y. */
export type Observation = [number, number];

/** One system's results, indexed by seed and unit. */
export interface SystemResults {
  rows: Row[];
  /** The columns that were read. */
  columns: string[];
  /** Sorted, so that the order of the rows changes nothing. */
  seeds: string[];
  /** The sorted values of the `over` or `folds` column. */
  unitNames: string[];
  /** `[seed][unit]`. A unit has several observations only in a correlation of array columns. */
  observations: Observation[][][];
}

function serializeCell(row: Selector, column?: string): string {
  const hasColumn = column !== undefined && Object.hasOwn(row, column);
  return serializeSettings(hasColumn ? (row[column] ?? null) : null);
}

function readNumbers(row: Row, column: string): number[] {
  const values: unknown[] = [row[column]].flat();
  const invalidIndex = values.findIndex((value) => !Number.isFinite(value));
  const invalid = values[invalidIndex];
  assertValid(invalidIndex < 0, `The column "${column}"`, invalid, "finite numbers");
  return values as number[];
}

/** The observations of each unit in `row`: of each sentence, or of the row if it is itself a unit. */
function readUnits(row: Row, { measure, over, folds }: ClaimOptions): Observation[][] {
  const columns = getMetricColumns(measure);
  const [xs, ys = xs.map(() => 1)] = columns.map((column) => readNumbers(row, column));
  if (xs.length !== ys.length) {
    throw new Error(`The columns ${columns.join(" and ")} differ in length.`);
  }
  if (!isCorrelation(measure) && !(sum(ys) > 0)) {
    throw new RangeError(`"${columns.at(-1)}" must sum to above 0 in each row, got ${sum(ys)}.`);
  }
  const observations = zip(xs, ys) as Observation[];
  if ((over ?? folds) === undefined) return observations.map((observation) => [observation]);
  if (isCorrelation(measure)) return [observations];
  // Folds are pooled. Languages have equal weight, whatever the size of their test sets.
  return [[over === undefined ? [sum(xs), sum(ys)] : [sum(xs) / sum(ys), 1]]];
}

function createAmbiguityError(system: string, [first, second]: Row[]): Error {
  const differing = Object.keys(first).filter(
    (name) => name !== "cpuSeconds" && serializeCell(first, name) !== serializeCell(second, name),
  );
  return new Error(
    `${system} selects several rows for one unit and seed, which differ in: ` +
      `${differing.join(", ") || "nothing"}. Narrow the selector, or name a column as "over".`,
  );
}

export function selectSystem(
  allRows: readonly Row[],
  selector: Selector,
  options: ClaimOptions,
): SystemResults {
  const { seeds: seedColumn = "seed", measure } = options;
  const system = serializeSettings(selector);
  const unitColumn = options.over ?? options.folds;
  const presentColumns = new Set(allRows.flatMap((row) => Object.keys(row)));
  const requiredColumns = [
    ...Object.keys(selector),
    ...getMetricColumns(measure),
    unitColumn,
    options.seeds,
  ].filter((name) => name !== undefined);
  const missingColumn = requiredColumns.find((name) => !presentColumns.has(name));
  if (missingColumn) {
    throw new Error(
      `The rows have no column "${missingColumn}", only: ${[...presentColumns].join(", ")}.`,
    );
  }

  const getKey = (row: Selector, columns: (string | undefined)[]): string =>
    JSON.stringify(columns.map((column) => serializeCell(row, column)));
  const selectorKey = getKey(selector, Object.keys(selector));
  const rows = allRows.filter((row) => getKey(row, Object.keys(selector)) === selectorKey);
  if (rows.length === 0) throw new Error(`No row has ${system}.`);
  const [seeds, unitNames] = [seedColumn, unitColumn].map((column) =>
    [...new Set(rows.map((row) => serializeCell(row, column)))].sort(),
  );
  const rowsByRun = groupBy(rows, (row) => getKey(row, [seedColumn, unitColumn]));
  const observations = seeds.map((seed) =>
    unitNames.flatMap((unit) => {
      const matches = rowsByRun[JSON.stringify([seed, unit])];
      if (!matches)
        throw new Error(`${system} has no row for ${unitColumn} ${unit} with seed ${seed}.`);
      if (matches.length > 1) throw createAmbiguityError(system, matches);
      return readUnits(matches[0], options);
    }),
  );
  if (observations.some((units) => units.length !== observations[0].length)) {
    throw new Error(`The seeds of ${system} were tested on different sentences.`);
  }
  return { rows, columns: [...requiredColumns, seedColumn], seeds, unitNames, observations };
}

export function assertPaired(
  variant: SystemResults,
  baseline: SystemResults,
  { over, folds }: ClaimOptions,
): void {
  if (variant.rows.some((row) => baseline.rows.includes(row))) {
    throw new Error("The variant and the baseline select some of the same rows.");
  }
  const unpaired = [...variant.unitNames, ...baseline.unitNames].find(
    (unit) => !variant.unitNames.includes(unit) || !baseline.unitNames.includes(unit),
  );
  if (unpaired !== undefined) {
    throw new Error(`Only one side of the claim has ${over ?? folds} ${unpaired}.`);
  }
  const [variantCount, baselineCount] = [variant, baseline].map(
    ({ observations }) => observations[0].length,
  );
  if (variantCount !== baselineCount) {
    throw new Error(
      `The variant was tested on ${variantCount} sentences and the baseline on ${baselineCount}.`,
    );
  }
}

/** Only the columns that a claim reads. Where whole rows are the units, counts are summed. */
export function compactRows(
  systems: readonly SystemResults[],
  { measure, over, folds }: ClaimOptions,
): Row[] {
  const usedColumns = new Set(systems.flatMap((system) => system.columns));
  const isCounts = typeof measure === "object" && !isCorrelation(measure);
  const summed = isCounts && (over ?? folds) !== undefined ? getMetricColumns(measure) : [];
  const compactRow = (row: Row): Row =>
    Object.fromEntries(
      Object.entries(row)
        .filter(([name]) => usedColumns.has(name))
        .map(([name, cell]) => [name, summed.includes(name) ? sum(readNumbers(row, name)) : cell]),
    );
  return systems.flatMap((system) => system.rows.map(compactRow));
}
