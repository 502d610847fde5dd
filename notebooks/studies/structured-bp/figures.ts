// The tables and diagrams of the structured-BP notebook, with the published results to compare.
import { groupBy, meanBy } from "lodash";
import { type Figure, graphDiagram, type GraphEdge, type GraphNode, table } from "treelab/notebook";
import type { DefaultParserResult, Result, Run } from "./jobs";

/** The paper's Table 1, test UAS with grandparent factors, by objective and inference. */
const PAPER_EXACT: Record<string, Record<string, number>> = {
  CLL: { exact: 91.62, bp: 91.25 },
  L2: { exact: 91.66, bp: 91.63 },
};

/** The last row of the paper's Table 2: mean UAS under CLL, and L2's gain. */
export const PAPER_LANGUAGES: Record<string, { cll: number; gain: number }> = {
  "First order": { cll: 83.98, gain: 0.04 },
  "K = 1": { cll: 82.1, gain: 0.68 },
  "K = 2": { cll: 83.88, gain: 0.41 },
  "K = 4": { cll: 84.41, gain: 0.19 },
  "K = 8": { cll: 84.34, gain: 0.31 },
};

/** The test scores that UDPipe 1 publishes for gold tags, on other releases of these treebanks. */
const UDPIPE_SCORES = new Map([
  ["ud-en-ewt", { uas: 88.1, las: 86.2 }],
  ["ud-el-gdt", { uas: 89.7, las: 87.9 }],
  ["ud-hu-szeged", { uas: 80.5, las: 77.6 }],
  ["ud-it-partut", { uas: 89.7, las: 87.6 }],
  ["ud-sv-rows", { uas: 86.0, las: 82.4 }],
  ["ud-tr-imst", { uas: 66.9, las: 61.4 }],
]);

type RunRow = Pick<Run, "objective" | "inference"> & Result;

export function tabulateExactInference(allRuns: RunRow[]): Figure {
  const systems = Object.values(groupBy(allRuns, (run) => run.objective + run.inference));
  const rows = systems.map((runs) => ({
    Training: runs[0].objective,
    Inference: runs[0].inference === "bp" ? "BP, K = 4" : "Exact",
    "Paper's UAS": PAPER_EXACT[runs[0].objective][runs[0].inference],
    "Our UAS": meanBy(runs, "uas"),
    "Inference (µs per word)": Math.round(meanBy(runs, "inferenceMicroseconds")),
  }));
  return table(rows, { name: "exact-approximate", decimals: 2 });
}

export function tabulateLanguages(allRuns: (RunRow & { model: string })[]): Figure {
  const rows = Object.entries(groupBy(allRuns, "model")).map(([model, runs]) => {
    const { CLL, L2 } = groupBy(runs, "objective");
    return {
      Model: model,
      "Paper's CLL": PAPER_LANGUAGES[model].cll,
      "Paper's gain": PAPER_LANGUAGES[model].gain,
      "Our CLL": meanBy(CLL, "uas"),
      "Our gain": meanBy(L2, "uas") - meanBy(CLL, "uas"),
    };
  });
  const title = "Mean UAS under CLL, and the gain from L2";
  return table(rows, { name: "languages", decimals: 2, title });
}

export function tabulateDefaultParser(runs: DefaultParserResult[]): Figure {
  const rows = runs.map((run) => ({
    Treebank: run.treebank,
    Words: run.trainWords,
    UAS: run.uas,
    LAS: run.las,
    "UDPipe UAS": UDPIPE_SCORES.get(run.treebank)?.uas ?? null,
    "UDPipe LAS": UDPIPE_SCORES.get(run.treebank)?.las ?? null,
    "Training (s)": Math.round(run.trainSeconds),
    "Parsing (words/s)": 100 * Math.round(run.wordsPerSecond / 100),
  }));
  const decimals = { UAS: 1, LAS: 1, "UDPipe UAS": 1, "UDPipe LAS": 1 };
  return table(rows, { name: "default-parser", decimals });
}

/** The factor graph of a sentence of two words. */
export function drawFactorGraph(): Figure {
  const arcs = ["1→2", "0→1", "0→2", "2→1"];
  const factors = ["grandparent", "sibling", "grandparent"];
  const nodes: GraphNode[] = [{ id: "Tree", x: 2.7, y: 0, shape: "square", filled: true }];
  const edges: GraphEdge[] = [];
  arcs.forEach((arc, i) => {
    const unary = { id: `u ${arc}`, label: "", x: 1.8 * i, y: 2.1, note: "arc" };
    nodes.push({ id: arc, x: 1.8 * i, y: 1.2 }, { ...unary, shape: "square" });
    edges.push({ from: "Tree", to: arc }, { from: unary.id, to: arc });
  });
  factors.forEach((note, i) => {
    const id = `s ${i}`;
    nodes.push({ id, label: "", x: 1.8 * i + 0.9, y: 2.1, shape: "square", filled: true, note });
    edges.push({ from: id, to: arcs[i] }, { from: id, to: arcs[i + 1] });
  });
  return graphDiagram(nodes, edges, { name: "factor-graph" });
}

/** Two iterations of belief propagation as a feed-forward circuit. */
export function drawUnrolledCircuit(): Figure {
  const stages = [
    ["r¹", "factors"],
    ["q¹", "sum"],
    ["μ¹", "tree"],
    ["r²", "factors"],
    ["q²", "sum"],
    ["μ²", "tree"],
    ["loss", ""],
  ];
  const nodes: GraphNode[] = [
    ...stages.map(([id, note], i): GraphNode => ({
      id,
      note,
      x: 1.2 * i,
      y: 2,
      shape: "square",
      filled: note === "tree",
    })),
    { id: "θ", x: 2.4, y: 0 },
    { id: "s", x: 1.2, y: 0.8 },
    { id: "u", x: 3.6, y: 0.8 },
    { id: "gold", x: 7.2, y: 0.8, shape: "none" },
  ];
  const links = ["θ s", "θ u", "s r¹", "s r²", "u q¹", "u q²", "gold loss"].map((link) =>
    link.split(" "),
  );
  const edges: GraphEdge[] = [
    ...stages.slice(1).map(([to], i) => ({ from: stages[i][0], to })),
    ...links.map(([from, to]) => ({ from, to })),
    { from: "r¹", to: "r²", bend: -0.32 },
  ];
  return graphDiagram(nodes, edges, { name: "unrolled-circuit", arrows: true });
}
