// The tables, plots and diagrams of the latent-TreeLSTM notebook.
import { clamp, groupBy, meanBy, pick } from "lodash";
import type { TreeChoice } from "treelab/models";
import { forestPlot, graphDiagram, linePlot, table } from "treelab/notebook";
import type { Figure, GraphEdge, GraphNode } from "treelab/notebook";
import { createClaimEvaluator } from "../shared/claims";
import type { CapResult, DictionaryResult, Result } from "./jobs";
import type { Accuracy, Shape } from "./metrics";

export const SYSTEM_NAMES: Record<TreeChoice, string> = {
  "left-to-right": "Left to right",
  flat: "Flat",
  given: "Off-line",
  latent: "Latent",
  attention: "Attention",
};
export const LOSS_NAMES = { expected: "Expected loss", marginal: "−log p(y | x)" };

/** Test accuracy on binary SST, as the ACL 2019 tutorial on latent structure reports it. */
export const PAPER_SST: Partial<Record<string, number>> = { "Off-line": 83.2, Latent: 84.7 };

export type SystemRow = Accuracy & { system: string; seed: number };

export function toSystemRow(run: Accuracy & { seed?: number }, system: string): SystemRow {
  return { system, seed: run.seed ?? 1, ...pick(run, "accuracy", "points", "total") };
}

export const labelByTrees = (run: Accuracy & { trees: TreeChoice; seed: number }): SystemRow =>
  toSystemRow(run, SYSTEM_NAMES[run.trees]);

/** The mean accuracy, its 95% interval over seeds and test items, and its range over seeds. */
export type Summary = { system: string; accuracy: number; interval: number[]; seeds: number[] };

export function summarizeSystems(rows: SystemRow[]): Summary[] {
  return Object.entries(groupBy(rows, "system")).map(([system, runs]) => {
    const { ours, interval } = createClaimEvaluator(rows)(system, { system }, 0);
    const accuracies = runs.map(({ accuracy }) => accuracy);
    return {
      system,
      accuracy: ours,
      interval: interval.map((bound) => clamp(bound, 0, 100)),
      seeds: [Math.min(...accuracies), Math.max(...accuracies)],
    };
  });
}

export function tabulateAccuracy(
  name: string,
  summaries: Summary[],
  paper?: typeof PAPER_SST,
): Figure {
  const rows = summaries.map(({ system, accuracy, interval, seeds }) => ({
    System: system,
    "Test accuracy (%)": accuracy,
    interval,
    "Worst seed": seeds[0],
    "Best seed": seeds[1],
    ...(paper && { Paper: paper[system] ?? null }),
  }));
  return table(rows, { name, decimals: 1, intervals: { "Test accuracy (%)": "interval" } });
}

export function tabulateDictionary(results: (DictionaryResult & { trees: TreeChoice })[]): Figure {
  const sets = Object.values(groupBy(results, "set"));
  const rows = sets
    .flatMap((runs) => Object.values(groupBy(runs, "trees")))
    .map((runs) => ({
      "Test set": runs[0].set,
      System: SYSTEM_NAMES[runs[0].trees],
      "Median rank": Math.round(meanBy(runs, "medianRank")),
      "In top 10 (%)": meanBy(runs, "top10"),
      "In top 100 (%)": meanBy(runs, "accuracy"),
    }));
  return table(rows, { name: "reverse-dictionary", decimals: 1 });
}

export function tabulateShapes(name: string, results: Shape[], referenceName: string): Figure {
  const rows = Object.entries(groupBy(results, "kind")).map(([kind, runs]) => ({
    Trees: kind === "Reference" ? referenceName : kind,
    Support: meanBy(runs, "support"),
    Depth: meanBy(runs, "depth"),
    "Under root (%)": meanBy(runs, "underRoot"),
    "p(flat) (%)": meanBy(runs, "flat"),
    "Directed (%)": meanBy(runs, "directed"),
    "Undirected (%)": meanBy(runs, "undirected"),
  }));
  return table(rows, { name, decimals: 1 });
}

export function tabulateCosts(results: (Result & { trees: TreeChoice })[]): Figure {
  const rows = Object.values(groupBy(results, "trees")).map((runs) => ({
    System: SYSTEM_NAMES[runs[0].trees],
    "Trees per sentence": meanBy(runs, ({ supportCurve }) => supportCurve[supportCurve.length - 1]),
    "Nodes per word": meanBy(runs, "subtrees"),
    "Epoch (CPU s)": meanBy(runs, "epochSeconds"),
  }));
  return table(rows, { name: "epoch-cost", decimals: 1 });
}

const AXIS_TITLES = {
  devCurve: "Development accuracy (%)",
  supportCurve: "Trees per sentence",
  accuracy: "Development accuracy (%)",
  microseconds: "CPU time per sentence (µs)",
};

/** A line for each system: the mean over seeds, with a band for their range. */
export function plotByEpoch(
  name: string,
  runs: (Result & { system: string })[],
  y: "devCurve" | "supportCurve",
): Figure {
  const points = runs.flatMap((run) =>
    run[y].map((value, i) => ({ system: run.system, epoch: i + 1, value })),
  );
  const columns = { x: "epoch", y: "value", series: "system", average: true };
  return linePlot(points, { name, ...columns, xTitle: "Epoch", yTitle: AXIS_TITLES[y] });
}

/** The mean and the range over seeds, against `maxTrees`. */
export function plotByCap(name: string, runs: CapResult[], y: "accuracy" | "microseconds"): Figure {
  const points = runs.map((run) => ({ cap: run.cap, [y]: run[y] }));
  const titles = { xTitle: "Maximum number of trees", yTitle: AXIS_TITLES[y] };
  return linePlot(points, { name, x: "cap", y, ...titles, logX: true, average: true });
}

export function plotTasks(tasks: Record<string, Summary[]>): Figure {
  const rows = Object.entries(tasks).flatMap(([task, summaries]) =>
    summaries.map((summary) => ({ task, ...summary })),
  );
  return forestPlot(rows, {
    name: "three-tasks",
    x: "accuracy",
    y: "system",
    interval: "interval",
    facet: "task",
    facetColumns: 3,
    independent: true,
    xTitle: "Test accuracy (%)",
  });
}

/** The network over each tree, side by side, and the weighted sum that joins them. */
export function drawComputationGraphs(
  words: string[],
  support: { heads: number[]; weight: number }[],
): Figure {
  const span = words.length + 0.3;
  const nodes: GraphNode[] = [
    {
      id: "sum",
      label: "p(y | x)",
      shape: "square",
      x: (span * support.length - 1.3) / 2,
      y: -0.9,
    },
  ];
  const edges: GraphEdge[] = [];
  support.forEach(({ heads, weight }, tree) => {
    const getId = (word: number): string => `${tree} ${word}`;
    const getDepth = (word: number): number => (word === 0 ? 0 : 1 + getDepth(heads[word]));
    nodes.push({
      id: getId(0),
      label: "r₀",
      filled: true,
      x: span * tree + (words.length - 1) / 2,
      y: 0,
    });
    edges.push({ from: getId(0), to: "sum", label: `× ${weight.toFixed(2)}` });
    words.forEach((word, i) => {
      const x = span * tree + i;
      nodes.push({ id: getId(i + 1), label: `r${"₁₂₃₄₅₆₇₈₉"[i]}`, x, y: 0.8 * getDepth(i + 1) });
      nodes.push({
        id: `${getId(i + 1)} input`,
        label: word,
        shape: "none",
        x,
        y: 0.8 * (words.length + 1),
      });
      edges.push(
        { from: `${getId(i + 1)} input`, to: getId(i + 1), dashed: true },
        { from: getId(i + 1), to: getId(heads[i + 1]) },
      );
    });
  });
  return graphDiagram(nodes, edges, { name: "computation-graphs", arrows: true });
}
