// Grid search for learning rates on development data.
import { groupBy, mapValues, maxBy } from "lodash";
import { type Job, sweep, type SweepRow } from "treelab/study";

interface SearchOptions<Run> {
  label: string;
  /** Identifies the configuration that a run belongs to. Each gets its own learning rate. */
  getKey(run: Run): string;
  /** The result column to maximize. */
  metric: string;
  /** If a configuration's largest learning rate wins, this multiple of it is tried too. */
  growthFactor?: number;
}

/** Returns the rows of all trials, and the best row by configuration key. Ties keep the first. */
export async function searchLearningRates<
  Run extends { learningRate: number },
  Result extends object,
>(job: Job<Run, Result>, grid: Run[], options: SearchOptions<Run>) {
  const { label, getKey, metric, growthFactor } = options;
  const rows: (Run & SweepRow<Run, Result>)[] = [];
  async function runTrials(runs: Run[], label: string) {
    if (runs.length > 0) rows.push(...((await sweep(job, runs, { label })) as typeof rows));
    return mapValues(groupBy(rows, getKey), (group) => maxBy(group, metric)!);
  }

  const best = await runTrials(grid, label);
  const extensions = Object.entries(groupBy(grid, getKey)).flatMap(([key, runs]) => {
    const maxRate = Math.max(...runs.map((run) => run.learningRate));
    if (!growthFactor || best[key].learningRate < maxRate) return [];
    return runs
      .filter((run) => run.learningRate === maxRate)
      .map((run) => ({ ...run, learningRate: growthFactor * maxRate }));
  });
  return { best: await runTrials(extensions, "Larger learning rates"), rows };
}
