// The diagrams, plots and tables of the Bayesian TSG notebook.
import { groupBy, meanBy, range, sumBy, uniq, upperFirst } from "lodash";
import type { Tree } from "treelab";
import { type Figure, forestPlot, linePlot, scatterPlot, table } from "treelab/notebook";
import { treeDiagram } from "treelab/notebook";
import type { Score } from "../concave-dmv/jobs";
import type { ChainResult, ChainRun, InductionRun, ParserResult, ParserRun } from "./jobs";

type ChainRow = ChainRun & ChainResult;
type ParserRow = ParserRun & ParserResult;
type SetUp = Partial<Pick<InductionRun, "init" | "maxLength">>;

const F1_TITLE = "Bracket F1 (%)";
const LIKELIHOOD_TITLE = "Log-likelihood (nats per tree)";
const POINTS_PER_CURVE = 40;

function markSites({ label, children }: Tree): Tree {
  if (children.length === 0) return { label: `${label}↓`, children };
  const markedChildren = children.map((child) =>
    typeof child === "string" ? child || "‹rare›" : markSites(child),
  );
  return { label, children: markedChildren };
}

/** Fragments side by side, with an arrow at each substitution site. */
export function drawFragments(name: string, trees: Tree[]): Figure {
  return treeDiagram(trees.map(markSites), { name });
}

/** Fragments, each with its count at its root. */
export function drawCounts(name: string, fragments: { tree: Tree; count: number }[]): Figure {
  const trees = fragments.map(({ tree, count }) =>
    markSites({ ...tree, label: `${tree.label} ×${count}` }),
  );
  return treeDiagram(trees, { name, preset: "full" });
}

/** A fragment's leaves: its words, and its substitution sites as nodes. */
export function getLeaves(tree: Tree): (Tree | string)[] {
  if (tree.children.length === 0) return [tree];
  return tree.children.flatMap((child) => (typeof child === "string" ? child : getLeaves(child)));
}

/** A panel for each sampler, with the exact posterior in descending order. */
export function plotPosteriors(
  name: string,
  exact: number[],
  sampled: Record<string, number[]>,
): Figure {
  const order = range(exact.length).sort((a, b) => exact[b] - exact[a]);
  const points = Object.entries(sampled).flatMap(([sampler, frequencies]) =>
    order.flatMap((state, i) => [
      { sampler, source: "Enumerated", rank: i + 1, probability: exact[state] },
      { sampler, source: "Sampled", rank: i + 1, probability: frequencies[state] },
    ]),
  );
  const columns = { x: "rank", y: "probability", series: "source", facet: "sampler" };
  const titles = { xTitle: "Segmentation, by rank", yTitle: "Probability" };
  return linePlot(points, { name, ...columns, ...titles, facetColumns: 3, logY: true });
}

export const getChainName = ({ sampler, start }: ChainRun): string =>
  `${upperFirst(sampler)}, ${start}`;

/** A curve for each sampler and initialization: the mean and the range over seeds. */
export function plotCurves(
  name: string,
  runs: ChainRow[],
  { x, y }: { x: "sweep" | "seconds"; y: "curve" | "acceptance" },
): Figure {
  const points = Object.entries(groupBy<ChainRow>(runs, getChainName)).flatMap(([chain, seeds]) => {
    const lastSweep = seeds[0].sweeps;
    const logSpaced = range(POINTS_PER_CURVE + 1).map((i) =>
      Math.round(lastSweep ** (i / POINTS_PER_CURVE)),
    );
    // The first sweeps are far below the rest, and would flatten the likelihood's curves.
    const firstSweep = y === "curve" ? Math.ceil(Math.sqrt(lastSweep) / 4) : 1;
    return uniq(logSpaced.filter((sweep) => sweep >= firstSweep)).flatMap((sweep) => {
      const seconds = meanBy(seeds, (run) => run.seconds[sweep - 1]);
      return seeds.map((run) => ({
        chain,
        [x]: x === "sweep" ? sweep : seconds,
        y: run[y][sweep - 1],
      }));
    });
  });
  const xTitle = x === "sweep" ? "Sweeps" : "CPU seconds";
  const titles = { xTitle, yTitle: y === "curve" ? LIKELIHOOD_TITLE : "Acceptance rate" };
  const references = y === "curve" ? [] : [{ y: 0.99, label: "99%" }];
  const columns = { x, y: "y", series: "chain" };
  return linePlot(points, { name, ...columns, ...titles, references, average: true, logX: true });
}

export function plotLikelihoodAgainstF1(name: string, results: ParserRow[]): Figure {
  const points = results.map(({ logLikelihood, f1, ...run }) => ({
    chain: getChainName(run),
    logLikelihood,
    f1,
  }));
  const columns = { x: "logLikelihood", y: "f1", series: "chain" };
  return scatterPlot(points, { name, ...columns, xTitle: LIKELIHOOD_TITLE, yTitle: F1_TITLE });
}

/** The paper's Table 2: mean F1 by sampler and initialization, and by parser. */
export function tabulatePairings(name: string, results: ParserRow[]): Figure {
  const cells = results.map((run) => ({
    "Sampler, initialization": getChainName(run),
    parser: `${upperFirst(run.grammar)} grammar`,
    f1: run.f1,
  }));
  const pivot = { rows: "Sampler, initialization", columns: "parser", values: "f1" };
  return table(cells, { name, pivot, average: true, decimals: 1, best: "max" });
}

/** A row for each system: means over its seeds, and the range of their F1. */
export function tabulateSystems(
  name: string | undefined,
  systems: Record<string, ParserRow[]>,
): Figure {
  const rows = Object.entries(systems).map(([system, runs]) => ({
    system,
    f1: meanBy(runs, "f1"),
    range: [Math.min, Math.max].map((select) => select(...runs.map(({ f1 }) => f1))),
    speed: runs.length / sumBy(runs, (run) => 1 / run.sentencesPerSecond),
    fallbacks: meanBy(runs, "fallbacks"),
    unscored: meanBy(runs, "unscored"),
  }));
  return table(rows, {
    name,
    columns: ["system", "f1", "speed", "fallbacks", "unscored"],
    headers: {
      system: "Parser",
      f1: F1_TITLE,
      speed: "Sentences/s",
      fallbacks: "Fallbacks",
      unscored: "Unscored",
    },
    intervals: { f1: "range" },
    decimals: { f1: 1, speed: 0, fallbacks: 1, unscored: 1 },
    best: { f1: "max" },
  });
}

export function plotSystems(name: string, systems: Record<string, ParserRow[]>): Figure {
  const points = Object.entries(systems).flatMap(([system, runs]) =>
    runs.map(({ f1 }) => ({ system, f1 })),
  );
  return forestPlot(points, { name, x: "f1", y: "system", xTitle: F1_TITLE, average: true });
}

export function getSetUpName({ init, maxLength }: SetUp): string {
  return `${init === "harmonic" ? "Harmonic" : "Model B"}, up to ${maxLength} words`;
}

export function plotInduction(name: string, models: Record<string, (SetUp & Score)[]>): Figure {
  const points = Object.entries(models).flatMap(([model, runs]) =>
    runs.map((run) => ({ setUp: getSetUpName(run), model, accuracy: run.accuracy })),
  );
  const columns = { x: "accuracy", y: "setUp", series: "model" };
  return forestPlot(points, { name, ...columns, xTitle: "Accuracy (%)", average: true });
}
