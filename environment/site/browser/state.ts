// The playground's editable state, and its examples.
import { arcScores, type DependencyTrees, projectiveTrees, spanningTrees } from "../../../lib";

const MAX_WORD_COUNT = 12;
const FAMILIES = { projectiveTrees, spanningTrees };

export interface PlaygroundState {
  /** Starts with ROOT, so that word i is `words[i]`. */
  words: string[];
  /** `scores[head][dep]`. */
  scores: number[][];
  factor: number;
  family: keyof typeof FAMILIES;
  roots: "one" | "many";
}

export type Arc = [head: number, dep: number];

export interface Example {
  name: string;
  sentence: string;
  /** The score of every arc that is not in `arcs`. */
  defaultScore: number;
  arcs: [...Arc, score: number][];
  /** The arc that is selected when the example loads. */
  initialArc: Arc;
}

// prettier-ignore
export const EXAMPLES: Example[] = [
  {
    name: "Two readings",
    sentence: "We watch owls with lanterns",
    defaultScore: -3,
    arcs: [[0, 2, 2], [2, 1, 2], [2, 3, 2], [5, 4, 2], [2, 5, 1.5], [3, 5, 1]],
    initialArc: [3, 5],
  },
  {
    name: "Crossing arcs",
    sentence: "Parcels arrived today from Oslo",
    defaultScore: -3,
    arcs: [[0, 2, 2], [2, 1, 2], [2, 3, 2], [5, 4, 2], [1, 5, 2], [2, 5, 0.5]],
    initialArc: [1, 5],
  },
  { name: "A tie", sentence: "fish fish fish", defaultScore: 0, arcs: [], initialArc: [0, 2] },
];

export function splitWords(sentence: string): string[] {
  const words = sentence.match(/\S+/g) ?? [];
  if (words.length < 1 || words.length > MAX_WORD_COUNT) {
    throw new RangeError(`Expected 1 to ${MAX_WORD_COUNT} words, got ${words.length}.`);
  }
  return ["ROOT", ...words];
}

export function createScoreMatrix(words: string[], score: (...arc: Arc) => number): number[][] {
  return words.map((_, head) =>
    words.map((_, dep) => (dep === 0 || dep === head ? -Infinity : score(head, dep))),
  );
}

/** Multiplies every score by `factor`. A forbidden arc stays forbidden when `factor` is 0. */
function scaleScores({ scores, factor }: PlaygroundState): number[][] {
  return scores.map((row) => row.map((score) => (score === -Infinity ? score : factor * score)));
}

export function createDistribution(state: PlaygroundState): DependencyTrees {
  const scores = scaleScores(state);
  const arcs = arcScores(state.words.length - 1, (head, dep) => scores[head][dep]);
  return FAMILIES[state.family](arcs, { roots: state.roots });
}

/** Returns a notebook cell that runs the same queries as the page. */
export function formatCell(state: PlaygroundState): string {
  const { words, family, roots } = state;
  const rows = scaleScores(state).map((row) => row.map((score) => +score.toPrecision(12)));
  return `import { arcScores, ${family}, seededRandom, sparseMap } from "treelab";
import { arcDiagram, show } from "treelab/notebook";

const words = ${JSON.stringify(words.slice(1))};
const scores = [
${rows.map((row) => `  [${row.join(", ")}],`).join("\n")}
];
const arcs = arcScores(words.length, (head, dep) => scores[head][dep]);
const trees = ${family}(arcs, { roots: "${roots}" });
show(
  arcDiagram(words, trees.argmax()),
  arcDiagram(words, trees.marginals()),
  arcDiagram(words, trees.sample(seededRandom(1))),
  arcDiagram(words, sparseMap(trees).marginals),
);`;
}
