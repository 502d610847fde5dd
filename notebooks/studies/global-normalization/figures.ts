// The diagrams and plots of the global-normalization notebook.
import { meanBy, pick } from "lodash";
import type { LatticeNode, StateDescription } from "treelab";
import { type Figure, forestPlot, graphDiagram, linePlot, table } from "treelab/notebook";
import { getBudget } from "./data";
import type { DefaultParserResult, Result, Run } from "./jobs";
import type { Trial } from "./tuning";

type RunRow = Run & Result;

const SPEED_TITLE = "Words per second, on one thread";
const TEST_UAS_TITLE = "Test UAS (%)";
const DEV_UAS_TITLE = "Development UAS (%)";

/** Each state, with the action that is taken from it. */
export function drawTransitions(
  words: string[],
  states: StateDescription[],
  actions: string[],
): Figure {
  const formatWords = (positions: number[]): string =>
    positions.map((i) => ["root", ...words][i]).join(" ");
  const rows = states.map(({ stack, buffer, heads }, step) => {
    const dep = states[step + 1]?.heads.findIndex((head, word) => head !== heads[word]) ?? -1;
    return {
      Stack: formatWords(stack),
      Buffer: formatWords(buffer),
      Action: actions[step] ?? "",
      "New arc":
        dep < 0 ? "" : `${formatWords([states[step + 1].heads[dep]])} → ${formatWords([dep])}`,
    };
  });
  return table(rows, { name: "stepped-parse" });
}

/** x is the step and y the rank in the beam. A node shows its action's initial, and its score. */
export function drawLattice(lattice: LatticeNode[], name: string, title: string): Figure {
  const nodes = lattice.map(({ id, step, rank, action, score, gold }) => ({
    id: String(id),
    x: step,
    y: 0.9 * rank,
    label: action.slice(0, 1),
    filled: gold,
    note: step > 0 ? score.toFixed(1).replace("-", "−") : "",
  }));
  const edges = lattice
    .slice(1)
    .map(({ id, parent, best }) => ({ from: String(parent), to: String(id), dashed: !best }));
  return graphDiagram(nodes, edges, { name, title, arrows: true });
}

/** A panel for each task, with a curve for each of its three main systems. */
export function plotTuning(trials: Trial[]): Figure {
  const points = trials
    .filter(({ isVariant }) => !isVariant)
    .map((trial) => pick(trial, "task", "training", "learningRate", "devScore"));
  const columns = { x: "learningRate", y: "devScore", series: "training", facet: "task" };
  const titles = { xTitle: "Learning rate", yTitle: "Development score (%)" };
  return linePlot(points, { name: "tuning", ...columns, ...titles, independent: true, logX: true });
}

/** A thin line for each run, through both stages. */
export function plotLearningCurves(runs: RunRow[]): Figure {
  const points = runs.flatMap(({ training, seed, curve, seconds }) =>
    curve.map((uas, i) => ({ training, seed, uas, seconds: seconds[i] })),
  );
  const columns = { x: "seconds", y: "uas", series: "training", group: "seed" };
  const titles = { xTitle: "CPU time (s)", yTitle: DEV_UAS_TITLE };
  return linePlot(points, { name: "learning-curves", preset: "full", ...columns, ...titles });
}

export function plotByLookahead(runs: RunRow[], lstmRuns: RunRow[]): Figure {
  const points = runs.map((run) => pick(run, "system", "seed", "lookahead", "score"));
  return linePlot(points, {
    name: "lookahead",
    preset: "full",
    ...{ x: "lookahead", y: "score", series: "system", average: true },
    ...{ xTitle: "Lookahead (words)", yTitle: TEST_UAS_TITLE },
    references: [{ y: meanBy(lstmRuns, "score"), label: "BiLSTM, greedy" }],
  });
}

/** A parser's score or survival in each global epoch: the mean over seeds, with their range. */
export function plotByGlobalEpoch(
  name: string,
  runs: RunRow[],
  { y, series }: { y: "curve" | "survived"; series: "loss" | "update" },
): Figure {
  const points = runs.flatMap((run) =>
    run[y]
      .slice(-getBudget().epochs.Parsing[1])
      .map((percent, i) => ({ ...pick(run, series, "seed"), epoch: i + 1, percent })),
  );
  const yTitle = y === "curve" ? DEV_UAS_TITLE : "Gold steps in the beam (%)";
  const columns = { x: "epoch", y: "percent", series };
  return linePlot(points, { name, ...columns, average: true, xTitle: "Global epoch", yTitle });
}

export function plotThroughput(
  trained: RunRow[],
  untrained: { units: number; wordsPerSecond: number }[],
): Figure {
  const points = [
    ...trained,
    ...untrained.map((run) => ({ ...run, system: `Untrained LSTM, 3 × ${run.units}` })),
  ].map((run) => pick(run, "system", "wordsPerSecond"));
  const columns = { x: "wordsPerSecond", y: "system", average: true, logX: true };
  return forestPlot(points, {
    name: "throughput",
    preset: "full",
    ...columns,
    xTitle: SPEED_TITLE,
  });
}

export function plotSpeedAgainstAccuracy(runs: DefaultParserResult[]): Figure {
  const points = runs.map((run) => pick(run, "training", "beam", "wordsPerSecond", "score"));
  const columns = { x: "wordsPerSecond", y: "score", series: "training", logX: true };
  const titles = { xTitle: SPEED_TITLE, yTitle: TEST_UAS_TITLE };
  return linePlot(points, { name: "speed-accuracy", preset: "full", ...columns, ...titles });
}
