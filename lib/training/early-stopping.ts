// The rule by which every trainer selects its best epoch and stops early.
import sum from "lodash/sum";

/** One epoch's metrics on development data. Higher is better for all but `devLoss`. */
export type DevMetrics = Readonly<Record<string, number>>;

/** Plain data, to keep in a trainer's state. */
export interface BestEpoch<Parameters> {
  /** The first epoch that reached `score` and `devLoss`. */
  epoch: number;
  /** The sum of the metrics other than `devLoss`. */
  score: number;
  devLoss: number;
  parameters: Parameters;
}

/**
 * Returns the better of `best` and the current epoch: by the sum of the metrics, and then by the
 * lower `devLoss`. A tie keeps the later parameters, but does not count as an improvement.
 */
export function selectBestEpoch<Parameters>(
  best: BestEpoch<Parameters> | undefined,
  epoch: number,
  { devLoss = 0, ...metrics }: DevMetrics,
  parameters: Parameters,
): BestEpoch<Parameters> {
  const current = { epoch, score: sum(Object.values(metrics)), devLoss, parameters };
  if (!best) return current;
  const gain = current.score - best.score || best.devLoss - devLoss;
  return gain > 0 ? current : gain < 0 ? best : { ...best, parameters };
}

/** Whether `patience` epochs have passed without an improvement. */
export function shouldStopEarly(
  best: BestEpoch<unknown> | undefined,
  epoch: number,
  patience: number,
): boolean {
  return best !== undefined && epoch - best.epoch >= patience;
}
