// The metrics of the three tasks of the global-normalization notebook.
import { attachmentScore, type Sentence } from "treelab";
import { type Compression, compressionScore } from "treelab/models";
import { computePercentage, countCorrectHeads, type Counts, createCounts } from "../shared/counts";
import { countWords, detectTagColumn } from "../shared/splits";
import { measureMinTime } from "../shared/timing";
import type { Task } from "./data";

export type Predict = (sentences: Sentence[]) => Sentence[] | Promise<Sentence[]>;

/** All in percent. Arrays have one entry per sentence. */
export type Metrics = Counts & {
  /** Tagging accuracy, UAS, or F1 on the kept words. */
  score: number;
  las?: number;
  /** 100 if the compression is an exact match, else 0. */
  exact?: number[];
  /** 100 if the compression keeps at most the last token, else 0. */
  empty?: number[];
  /** All 1: the denominator of `exact` and `empty`. */
  sentences?: number[];
};

const withScore = (counts: Counts): Metrics => ({ ...counts, score: computePercentage(counts) });
const countKept = (keep: boolean[]): number => keep.filter(Boolean).length;

export function computeMetrics(task: Task, gold: Sentence[], predicted: Sentence[]): Metrics {
  if (task === "Parsing") {
    const las = 100 * attachmentScore(gold, predicted).las;
    return { ...withScore(countCorrectHeads(gold, predicted)), las };
  }
  if (task === "Tagging") {
    const column = detectTagColumn(gold);
    const countCorrect = ({ words }: Sentence, i: number): number =>
      words.filter((word, k) => word[column] === predicted[i].words[k][column]).length;
    return withScore(createCounts(gold.map((row, i) => [countCorrect(row, i), row.words.length])));
  }
  const pairs = gold.map((reference, i) => [reference, predicted[i]] as Compression[]);
  const f1Counts = createCounts(
    pairs.map(([reference, output]) => [
      2 * countKept(reference.keep.filter((_, k) => output.keep[k])),
      countKept(reference.keep) + countKept(output.keep),
    ]),
  );
  return {
    ...withScore(f1Counts),
    exact: pairs.map(([reference, output]) => 100 * compressionScore([reference], [output]).exact),
    empty: pairs.map(([, output]) => (countKept(output.keep.slice(0, -1)) === 0 ? 100 : 0)),
    sentences: pairs.map(() => 1),
  };
}

/** Returns the metrics on `test`, and the throughput in the fastest of `roundCount` rounds. */
export async function evaluatePredictor(
  task: Task,
  predict: Predict,
  test: Sentence[],
  roundCount = 1,
): Promise<Metrics & { wordsPerSecond: number }> {
  const [predicted, seconds] = await measureMinTime(() => predict(test), roundCount);
  return { ...computeMetrics(task, test, predicted), wordsPerSecond: countWords(test) / seconds };
}
