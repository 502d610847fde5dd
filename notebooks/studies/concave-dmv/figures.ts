// The tables and plots of the concave-DMV notebook. The paper's results are from the authors'
// slides: accuracy in percent on test sentences of all lengths.
import { groupBy, meanBy, pick, sortBy, sumBy } from "lodash";
import type { DmvInit } from "treelab/models";
import { barPlot, type Figure, forestPlot, linePlot, type Row, table } from "treelab/notebook";
import type { Baseline, Result, Score } from "./jobs";

type System = DmvInit | Baseline;
type SystemSettings = { init: DmvInit } | { parser: Baseline };
type RunRow = SystemSettings & Score & Partial<Result> & { language: string; maxLength?: number };
type PaperResults = Partial<Record<System, number>>;

const SYSTEM_NAMES: Record<System, string> = {
  left: "Left neighbour",
  right: "Right neighbour",
  a: "Model A alone",
  b: "Model B alone",
  uniform: "Uniform",
  random: "Random",
  harmonic: "Harmonic",
  "concave-a": "Model A",
  "concave-b": "Model B",
};

/** On the Wall Street Journal, by the maximum length of a training sentence. */
const PAPER_ENGLISH: Record<number, PaperResults> = {
  10: {
    right: 31.7,
    a: 25.6,
    b: 28.6,
    uniform: 17.6,
    harmonic: 32.9,
    "concave-a": 34.4,
    "concave-b": 43.0,
  },
  20: { "concave-b": 53.1 },
};

/** Means over the eighteen other languages. */
const PAPER_LANGUAGES: Record<"accuracy" | "logLikelihood", PaperResults> = {
  accuracy: { uniform: 25.7, harmonic: 29.4, "concave-a": 30.9, "concave-b": 35.5 },
  logLikelihood: { uniform: -15.05, harmonic: -14.84, "concave-a": -14.93, "concave-b": -14.45 },
};

const ACCURACY_TITLE = "Accuracy (%)";
const HEADERS = {
  system: "Parser",
  initializer: "Initializer",
  paper: "Paper",
  accuracy: "Ours",
  viterbiAccuracy: "Ours, Viterbi",
  shortAccuracy: "Ours, test ≤ 10",
  logLikelihood: "Log-likelihood",
  paperLogLikelihood: "Paper's log-likelihood",
};
const DECIMALS = {
  ...{ paper: 1, accuracy: 1, viterbiAccuracy: 1, shortAccuracy: 1 },
  ...{ logLikelihood: 2, paperLogLikelihood: 2 },
};

const getSystem = (run: SystemSettings): System => ("init" in run ? run.init : run.parser);
export const getSystemName = (run: SystemSettings): string => SYSTEM_NAMES[getSystem(run)];

/** `rows` may have any of the columns of `HEADERS`. The best value of each metric is bold. */
export function tabulateResults(rows: Row[], name?: string): Figure {
  const columns = Object.keys(rows[0]);
  const [headers, decimals] = [pick(HEADERS, columns), pick(DECIMALS, columns)];
  if (!columns.includes("paper")) headers.accuracy = ACCURACY_TITLE;
  const metrics = rows.length > 1 ? Object.keys(decimals) : [];
  const best = Object.fromEntries(metrics.map((column) => [column, "max" as const]));
  return table(rows, { name, headers, decimals, best });
}

function plotAccuracy(name: string, rows: Row[]): Figure {
  const columns = { x: "system", y: "accuracy", series: "source" };
  return barPlot(rows, { name, ...columns, yTitle: ACCURACY_TITLE, decimals: 1 });
}

function createTableAndPlot(name: string, rows: Row[]): Figure[] {
  const bars = rows
    .filter(({ paper }) => paper !== null)
    .flatMap(({ initializer, system = initializer, paper, accuracy }) => [
      { system, source: "Paper", accuracy: paper },
      { system, source: "Ours", accuracy },
    ]);
  return [tabulateResults(rows, name), plotAccuracy(`${name}-plot`, bars)];
}

/** Returns a table and a plot of results on the main treebank. */
export function compareWithPaper(name: string, runs: RunRow[]): Figure[] {
  const rows = runs.map((run) => ({
    ["init" in run ? "initializer" : "system"]: getSystemName(run),
    paper: PAPER_ENGLISH[run.maxLength ?? 10]?.[getSystem(run)] ?? null,
    accuracy: run.accuracy,
    viterbiAccuracy: run.viterbiAccuracy ?? null,
    shortAccuracy: run.shortAccuracy,
    ...(run.logLikelihood !== undefined && { logLikelihood: run.logLikelihood }),
  }));
  return createTableAndPlot(name, rows);
}

/** Accuracy is averaged over languages, and log-likelihood over all their training sentences. */
export function compareMeansWithPaper(name: string, allRuns: RunRow[]): Figure[] {
  const rows = Object.values(groupBy<RunRow>(allRuns, getSystem)).map((runs) => {
    const system = getSystem(runs[0]);
    const sentenceCount = sumBy(runs, (run) => run.sentenceCount ?? 0);
    const total = sumBy(runs, (run) => (run.logLikelihood ?? 0) * (run.sentenceCount ?? 0));
    return {
      initializer: SYSTEM_NAMES[system],
      paper: PAPER_LANGUAGES.accuracy[system] ?? null,
      accuracy: meanBy(runs, "accuracy"),
      paperLogLikelihood: PAPER_LANGUAGES.logLikelihood[system] ?? null,
      logLikelihood: sentenceCount > 0 ? total / sentenceCount : null,
    };
  });
  return createTableAndPlot(name, rows);
}

function flattenGroups(groups: Record<string, RunRow[]>, getLabel: (run: RunRow) => string): Row[] {
  return Object.entries(groups).flatMap(([source, runs]) =>
    runs.map((run) => ({ system: getLabel(run), source, accuracy: run.accuracy })),
  );
}

/** The accuracy from each initializer, with a bar for each of `groups`. */
export function plotByInitializer(name: string, groups: Record<string, RunRow[]>): Figure {
  return plotAccuracy(name, flattenGroups(groups, getSystemName));
}

/** The accuracy in each language, with a point for each of `groups`. */
export function plotByLanguage(name: string, groups: Record<string, RunRow[]>): Figure {
  const points = flattenGroups(groups, (run) => run.language);
  const columns = { x: "accuracy", y: "system", series: "source" };
  return forestPlot(sortBy(points, "system"), { name, ...columns, xTitle: ACCURACY_TITLE });
}

export function tabulateLanguages(name: string, runs: RunRow[]): Figure {
  const cells = sortBy(runs, "language").map((run) => ({
    Language: run.language,
    system: getSystemName(run),
    accuracy: run.accuracy,
  }));
  const pivot = { rows: "Language", columns: "system", values: "accuracy" };
  return table(cells, { name, pivot, decimals: 1, best: "max", bestIn: "row" });
}

/** The DMV's log-likelihood by iteration. It omits the first, which is far below the rest. */
export function plotEmCurves(name: string, runs: (SystemSettings & Result)[]): Figure {
  const points = runs.flatMap((run) =>
    run.curve.map((y, i) => ({ initializer: getSystemName(run), iteration: i + 1, y })).slice(1),
  );
  const columns = { x: "iteration", y: "y", series: "initializer" };
  const titles = { xTitle: "EM iteration", yTitle: "Log-likelihood (nats/sentence)" };
  return linePlot(points, { name, ...columns, logX: true, ...titles });
}

/** A panel for each model, with the first 25 iterations of each of its runs. */
export function plotRestarts(name: string, models: Record<string, { curve: number[] }[]>): Figure {
  const points = Object.entries(models).flatMap(([model, runs]) =>
    runs.flatMap(({ curve }, run) =>
      curve.slice(0, 25).map((y, i) => ({ model, run, iteration: i + 1, y })),
    ),
  );
  const columns = { x: "iteration", y: "y", facet: "model", group: "run" };
  const titles = { xTitle: "EM iteration", yTitle: "Log-likelihood (nats)" };
  return linePlot(points, { name, ...columns, ...titles, independent: true });
}

/** A panel for each model: log-likelihoods at evenly spaced points, and their chord. */
export function plotChords(name: string, models: Record<string, number[]>): Figure {
  const points = Object.entries(models).flatMap(([model, values]) =>
    values.flatMap((y, i) => {
      const s = i / (values.length - 1);
      const chord = (1 - s) * values[0] + s * values[values.length - 1];
      return [
        { model, line: "Log-likelihood", s, y },
        { model, line: "Chord", s, y: chord },
      ];
    }),
  );
  const columns = { x: "s", y: "y", facet: "model", series: "line" };
  const titles = { xTitle: "Position on the chord, s", yTitle: "Log-likelihood (nats)" };
  return linePlot(points, { name, ...columns, ...titles, independent: true });
}
