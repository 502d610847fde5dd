// An E-step that prefers short arcs (Smith and Eisner 2006), as a job whose results are cached.
import { arcScores } from "treelab";
import { dmvChart, type DmvEStep } from "treelab/models";
import type { JobContext } from "treelab/study";
import { induceGrammar, type Result, type Run } from "./jobs";

/** Multiplies the weight of each arc between two words by exp(−`delta` × its length). */
function createBiasedEStep(delta: number): DmvEStep {
  return ({ tables: [arcs, stop, proceed] }) => {
    const scoreArc = (head: number, dep: number): number =>
      arcs.at(head, dep) - (head === 0 ? 0 : delta * Math.abs(head - dep));
    return dmvChart(arcScores(arcs.n, scoreArc), stop, proceed).allMarginals();
  };
}

export function induceWithBias(run: Run & { delta: number }, context: JobContext): Promise<Result> {
  return induceGrammar(run, context, { eStep: createBiasedEStep(run.delta) });
}
