// The tables of the global-normalization notebook, with the paper's results to compare.
import { groupBy, max, maxBy, mean, meanBy, min, round } from "lodash";
import { type Figure, table } from "treelab/notebook";
import type { DefaultParserResult, Result, Run } from "./jobs";
import type { Trial } from "./tuning";

type RunRow = Run & Result;
type PaperResults = Record<string, number[]>;

const LANGUAGES = ["Catalan", "Chinese", "Czech", "English", "German", "Japanese", "Spanish"];

/** The CoNLL 2009 columns of the paper's Tables 1 and 3, in the order of `LANGUAGES`. */
const PAPER_LANGUAGES: Record<"Tagging" | "Parsing", PaperResults> = {
  Tagging: {
    "Linear CRF": [98.81, 94.45, 98.9, 97.5, 97.14, 97.9, 98.79],
    "Local, greedy": [98.91, 94.56, 98.96, 97.36, 97.35, 98.02, 98.88],
    "Local, beam": [98.88, 94.56, 98.96, 97.4, 97.35, 98.02, 98.89],
    "Global, beam": [99.03, 94.72, 99.02, 97.65, 97.52, 98.37, 98.97],
  },
  Parsing: {
    "Local, greedy": [91.24, 81.29, 85.78, 91.44, 89.12, 93.71, 91.01],
    "Local, beam": [91.91, 82.22, 86.25, 92.16, 89.53, 93.61, 91.64],
    "Global, beam": [92.67, 84.72, 88.94, 93.22, 90.91, 93.65, 92.62],
  },
};

/** Table 2's WSJ column, UAS and LAS; and Table 4, exact sentences and token F1. */
const PAPER_ENGLISH: PaperResults = {
  "Local, greedy": [92.95, 91.02],
  "Local, beam": [93.59, 91.7],
  "Global, beam": [94.61, 92.79],
};
const PAPER_COMPRESSION: PaperResults = {
  LSTM: [35.36, 82.83],
  "Local, greedy": [30.51, 78.72],
  "Local, beam": [31.19, 75.69],
  "Global, beam": [35.16, 81.41],
};

/** Table 5's UAS, by the number of layers that global training reaches. */
const PAPER_LAYERS = [93.32, 93.45, 94.01, 94.09, 94.38];
const LAYERS = ["None: local", "Output", "+ second hidden", "+ first hidden", "+ embeddings"];

/** The paper's mean gain of `system` over `baseline`, across its seven languages. */
export function getPaperGain(
  task: "Tagging" | "Parsing",
  system: string,
  baseline: string,
): number {
  return round(mean(PAPER_LANGUAGES[task][system]) - mean(PAPER_LANGUAGES[task][baseline]), 2);
}

export function tabulateLanguages(task: "Tagging" | "Parsing", allRuns: RunRow[]): Figure {
  const paper = PAPER_LANGUAGES[task];
  const createRow = (Language: string, runs: RunRow[], paperIndices: number[]) => {
    const bySystem = groupBy(runs, "system");
    const scores = Object.keys(paper).map((system) => [system, meanBy(bySystem[system], "score")]);
    const gains = paperIndices.map((i) => paper["Global, beam"][i] - paper["Local, beam"][i]);
    return {
      Language,
      ...Object.fromEntries(scores),
      "Our gain":
        meanBy(bySystem["Global, beam"], "score") - meanBy(bySystem["Local, beam"], "score"),
      "Paper's gain": paperIndices.includes(-1) ? null : mean(gains),
    };
  };
  const names = [...new Set(allRuns.map(({ language }) => language))].sort();
  const rows = names.map((name) =>
    createRow(
      name,
      allRuns.filter(({ language }) => language === name),
      [LANGUAGES.indexOf(name)],
    ),
  );
  return table([...rows, createRow("Mean", allRuns, [...LANGUAGES.keys()])], {
    name: `${task.toLowerCase()}-languages`,
    title: `${task === "Tagging" ? "Tagging accuracy" : "UAS"} (%), and the gain of global over local with a beam`,
    decimals: 2,
  });
}

export function tabulateEnglish(allRuns: RunRow[]): Figure {
  const bySystem = groupBy(allRuns, "system");
  const rows = Object.entries(PAPER_ENGLISH).map(([System, [uas, las]]) => ({
    System,
    "Paper's UAS": uas,
    "Paper's LAS": las,
    "Our UAS": meanBy(bySystem[System], "score"),
    "Our LAS": meanBy(bySystem[System], "las"),
  }));
  return table(rows, { name: "parsing", decimals: 2 });
}

export function tabulateLayers(allRuns: (RunRow & { globalLayers: number })[]): Figure {
  const rows = LAYERS.map((layer, globalLayers) => {
    const scores = allRuns
      .filter((row) => row.globalLayers === globalLayers)
      .map(({ score }) => score);
    return {
      "Global training reaches": layer,
      "Paper's UAS": PAPER_LAYERS[globalLayers],
      "Our UAS": mean(scores),
      range: [min(scores), max(scores)],
    };
  });
  return table(rows, { name: "layers", decimals: 2, intervals: { "Our UAS": "range" } });
}

/** Test UAS by system, for each named amount of training. */
export function tabulateTrainingSizes(sizes: Record<string, RunRow[]>): Figure {
  const cells = Object.entries(sizes).flatMap(([Training, runs]) =>
    runs.map(({ system, score }) => ({ Training, system, score })),
  );
  const pivot = { rows: "Training", columns: "system", values: "score" };
  return table(cells, { name: "more-training", title: "Test UAS (%)", pivot, decimals: 2 });
}

export function tabulateBeamWidths(allRuns: DefaultParserResult[]): Figure {
  const rows = allRuns.map((run) => ({
    "Last stage": run.training,
    Beam: run.beam,
    "Words per second": round(run.wordsPerSecond, -2),
    UAS: run.score,
    LAS: run.las,
  }));
  return table(rows, { name: "beam-width", decimals: { UAS: 2, LAS: 2 } });
}

export function tabulateCompression(allRuns: RunRow[]): Figure {
  const bySystem = groupBy(allRuns, "system");
  const rows = Object.entries(PAPER_COMPRESSION).map(([System, [exact, f1]]) => ({
    System,
    "Paper's exact": exact,
    "Paper's F1": f1,
    "Our exact": meanBy(bySystem[System], (run) => mean(run.exact)),
    "Our F1": meanBy(bySystem[System], "score"),
    "Empty outputs": meanBy(bySystem[System], (run) => mean(run.empty)),
  }));
  return table(rows, { name: "compression", decimals: 2, title: "Compression, in percent" });
}

/** The range of learning rates that each configuration tried, and the selected one. */
export function tabulateTuning(trials: Trial[]): Figure {
  const groups = Object.values(groupBy(trials, (trial) => trial.task + trial.configuration));
  const rows = groups.map((group) => {
    const { task, configuration, learningRate, devScore } = maxBy(group, "devScore")!;
    const rates = group.map((trial) => trial.learningRate);
    return {
      Task: task,
      System: configuration,
      "Min. learning rate": min(rates),
      "Max.": max(rates),
      Selected: learningRate,
      "Development score": devScore,
    };
  });
  const decimals = { "Min. learning rate": 4, "Max.": 4, Selected: 4, "Development score": 1 };
  return table(rows, { name: "step-sizes", decimals });
}
