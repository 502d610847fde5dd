import TinyQueue from "tinyqueue";
import { chartKernel } from "./chart/chart.compiled";
import { type KernelExports, Kernel } from "../math/kernel";
import type { Random } from "../math/random";
import { allocateZeros } from "../math/slab";
import { Ranking } from "./ranking";
import { compareScores, type Derivation, type PartValues, type Solver, sumScores } from "./solver";

/** A top-k candidate: `tree` with the label of rank `ranks[i]` for part i, plus 1 at `position`. */
interface Labelling {
  readonly tree: Derivation;
  readonly ranks: readonly number[];
  readonly position: number;
  readonly score: number;
}

/** For `scores`: the scores with labels marginalized out, and p(label | arc). */
interface LabelSums {
  readonly scores: PartValues;
  readonly arcs: PartValues;
  readonly posteriors: Float64Array;
}

/** A second instance of the chart kernel, with separate memory, for its vectorized exp. */
let kernel: Kernel<KernelExports<"subtractMaxima" | "exponentiate">> | undefined;

/**
 * Adds arc labels to any solver. Labels are independent given the tree, so the wrapped solver
 * receives each arc's log-sum or maximum over its labels.
 */
export class LabelledSolver implements Solver {
  private sums: LabelSums | undefined;

  constructor(
    private readonly unlabelled: Solver,
    private readonly labelCount: number,
  ) {}

  logPartition(scores: PartValues): number {
    return this.unlabelled.logPartition(this.marginalizeLabels(scores).arcs);
  }

  marginals(scores: PartValues, tableCount?: number): PartValues | undefined {
    const { arcs, posteriors } = this.marginalizeLabels(scores);
    const marginals = this.unlabelled.marginals(arcs, tableCount);
    return marginals && [this.distributeToLabels(posteriors, marginals[0]), ...marginals.slice(1)];
  }

  hessianProduct(scores: PartValues, [direction, ...others]: PartValues): PartValues | undefined {
    const { arcs, posteriors } = this.marginalizeLabels(scores);
    const marginals = this.unlabelled.marginals(arcs, 1)?.[0];
    if (!marginals) return undefined;
    const mean = allocateZeros(marginals.length);
    const getArc = (part: number): number => Math.floor(part / this.labelCount);
    for (let part = 0; part < posteriors.length; part++)
      mean[getArc(part)] += posteriors[part] * direction[part];
    const [product, ...rest] = this.unlabelled.hessianProduct(arcs, [mean, ...others])!;
    const labelled = allocateZeros(posteriors.length);
    for (let part = 0; part < posteriors.length; part++) {
      const arc = getArc(part);
      labelled[part] =
        posteriors[part] * (product[arc] + marginals[arc] * (direction[part] - mean[arc]));
    }
    return [labelled, ...rest];
  }

  argmax(scores: PartValues): Derivation | undefined {
    const maxima = this.maximizeLabels(scores);
    const tree = this.unlabelled.argmax(maxima);
    const findBestLabel = (arc: number): number =>
      this.getLabelValues(scores[0], arc).indexOf(maxima[0][arc]);
    return tree && this.assignLabels(scores, tree, findBestLabel);
  }

  /** The k best labelled trees are labellings of the k best trees under maximized arc scores. */
  topK(scores: PartValues, k: number): Derivation[] {
    const arcCount = scores[0].length / this.labelCount;
    const rankings = new Map<number, Ranking>();
    const getRanking = (arc: number): Ranking => {
      if (!rankings.has(arc))
        rankings.set(arc, new Ranking(this.getLabelValues(scores[0], arc).slice()));
      return rankings.get(arc)!;
    };
    const candidates = this.unlabelled
      .topK(this.maximizeLabels(scores), k)
      .map((tree) => ({ tree, ranks: tree.parts.map(() => 0), position: -1, score: tree.score }));
    const queue = new TinyQueue<Labelling>(candidates, compareScores);
    const results: Derivation[] = [];
    while (results.length < k && queue.length > 0) {
      const { tree, position, score, ranks: parentRanks } = queue.pop()!;
      const ranks = parentRanks.map((rank, i) => (i === position ? rank + 1 : rank));
      results.push(this.assignLabels(scores, tree, (arc, i) => getRanking(arc).at(ranks[i])));
      tree.parts.forEach((arc, i) => {
        const gap =
          i >= position && arc < arcCount ? getRanking(arc).getScoreGap(ranks[i]) : Infinity;
        if (gap < Infinity) queue.push({ tree, ranks, position: i, score: score - gap });
      });
    }
    // Rounding can order near ties differently in the queue than by their recomputed scores.
    return results.sort(compareScores);
  }

  sample(scores: PartValues, random: Random): Derivation | undefined {
    const { arcs, posteriors } = this.marginalizeLabels(scores);
    const tree = this.unlabelled.sample(arcs, random);
    if (!tree) return undefined;
    return this.assignLabels(scores, tree, (arc) =>
      random.categorical(this.getLabelValues(posteriors, arc)),
    );
  }

  private getLabelValues(values: Float64Array, arc: number): Float64Array {
    return values.subarray(arc * this.labelCount, (arc + 1) * this.labelCount);
  }

  private maximizeLabels([values, ...others]: PartValues): PartValues {
    const arcs = allocateZeros(values.length / this.labelCount);
    for (let arc = 0, part = 0; arc < arcs.length; arc++) {
      let max = -Infinity;
      for (const end = part + this.labelCount; part < end; part++) {
        if (values[part] > max) max = values[part];
      }
      arcs[arc] = max;
    }
    return [arcs, ...others];
  }

  /** Normalizes by division, because exp(score − total) would inherit the rounding of `total`. */
  private marginalizeLabels(scores: PartValues): LabelSums {
    if (this.sums?.scores === scores) return this.sums;
    const { labelCount } = this;
    const [values, ...others] = scores;
    const totals = allocateZeros(values.length / labelCount);
    const maxima = values.length + 1;
    kernel ??= new Kernel(chartKernel);
    kernel.reserve(8 * (maxima + totals.length + 1));
    const { run, doubles } = kernel;
    doubles.set(values);
    run.subtractMaxima(0, totals.length, 8 * labelCount, labelCount, 8, 8 * maxima);
    run.exponentiate(0, 8 * values.length);
    const posteriors = allocateZeros(values.length);
    for (let arc = 0, start = 0; arc < totals.length; arc++, start += labelCount) {
      let sum = 0;
      for (let part = start; part < start + labelCount; part++) sum += doubles[part];
      totals[arc] = doubles[maxima + arc] + Math.log(sum);
      const scale = sum > 0 ? 1 / sum : 0;
      for (let part = start; part < start + labelCount; part++)
        posteriors[part] = doubles[part] * scale;
    }
    return (this.sums = { scores, arcs: [totals, ...others], posteriors });
  }

  /** Returns p(label | arc) · arcValues[arc] for each labelled arc. */
  private distributeToLabels(posteriors: Float64Array, arcValues: Float64Array): Float64Array {
    const values = allocateZeros(posteriors.length);
    for (let arc = 0, part = 0; arc < arcValues.length; arc++) {
      for (const end = part + this.labelCount; part < end; part++)
        values[part] = posteriors[part] * arcValues[arc];
    }
    return values;
  }

  private assignLabels(
    scores: PartValues,
    tree: Derivation,
    chooseLabel: (arc: number, position: number) => number,
  ): Derivation {
    const arcs = scores[0].length / this.labelCount;
    const parts = tree.parts.map((part, position) =>
      part < arcs
        ? part * this.labelCount + chooseLabel(part, position)
        : part - arcs + scores[0].length,
    );
    return { parts, score: sumScores(scores, parts) };
  }
}
