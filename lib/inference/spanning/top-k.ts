import TinyQueue from "tinyqueue";
import { compareScores, type Derivation } from "../solver";
import { runChuLiuEdmonds } from "./chu-liu-edmonds";
import { toDerivation, type Graph } from "./graph";

interface Constraint {
  readonly arc: number;
  readonly isRequired: boolean;
  readonly previous?: Constraint;
}

/** The trees that satisfy `constraints`. The best is `emitted`, and the next best lacks `arc`. */
interface Subset {
  readonly constraints?: Constraint;
  readonly emitted: Derivation;
  readonly arc: number;
  /** The score of the next best tree. */
  readonly score: number;
}

/** The k best trees in O(kn²): Camerini et al. (1980), and Zmigrod et al. (2021) for one root. */
export function findBestTrees(graph: Graph, k: number): Derivation[] {
  const size = graph.n + 1;
  const constrained = { ...graph, scores: new Float64Array(size * size) };
  const queue = new TinyQueue<Subset>([], compareScores);
  const trees: Derivation[] = [];

  function applyConstraints(constraints?: Constraint): void {
    const { scores } = constrained;
    scores.set(graph.scores);
    for (let constraint = constraints; constraint; constraint = constraint.previous) {
      if (!constraint.isRequired) scores[constraint.arc] = -Infinity;
      else {
        for (let arc = constraint.arc % size; arc < scores.length; arc += size) {
          if (arc !== constraint.arc) scores[arc] = -Infinity;
        }
      }
    }
  }

  /** Emits a subset's best tree unless `emitted` is passed, and enqueues its next best. */
  function expandSubset(constraints?: Constraint, emitted?: Derivation): void {
    applyConstraints(constraints);
    const contraction = runChuLiuEdmonds(constrained);
    if (!contraction) return;
    const best = toDerivation(graph, contraction.heads);
    if (!emitted) trees.push((emitted = best));
    // A new constraint may break a tie differently, and that tree is then the next best.
    const tiedArc = emitted.parts.find((arc, i) => arc !== best.parts[i]);
    if (tiedArc !== undefined)
      queue.push({ constraints, emitted, arc: tiedArc, score: best.score });
    else {
      const { dep, gap } = contraction.findSecondBest(constrained);
      if (gap === Infinity) return;
      queue.push({ constraints, emitted, arc: best.parts[dep - 1], score: best.score - gap });
    }
  }

  if (k > 0) expandSubset();
  for (let subset = queue.pop(); subset && trees.length < k; subset = queue.pop()) {
    const { arc, constraints: previous, emitted } = subset;
    expandSubset({ arc, isRequired: false, previous });
    expandSubset({ arc, isRequired: true, previous }, emitted);
  }
  // Rounding can order near ties differently in the queue than by their recomputed scores.
  return trees.sort(compareScores);
}
