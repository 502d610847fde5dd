// The bag-of-words baseline.
import groupBy from "lodash/groupBy";
import maxBy from "lodash/maxBy";
import sumBy from "lodash/sumBy";
import { type Example, getSentences } from "./data";

/** The distinct words of `example`, each prefixed with the index of its sentence. */
function extractFeatures(example: Example): string[] {
  const features = getSentences(example).flatMap((words, index) =>
    words.map((word) => `${index} ${word.toLowerCase()}`),
  );
  return [...new Set(features)];
}

/** Multinomial naive Bayes with add-one smoothing. Words that are not in `train` are ignored. */
export function trainNaiveBayes(train: Example[]): (example: Example) => string {
  const vocabulary = new Set(train.flatMap(extractFeatures));
  const classes = Object.entries(groupBy(train, "label")).map(([label, examples]) => {
    const features = examples.flatMap(extractFeatures);
    const counts = new Map<string, number>();
    for (const feature of features) counts.set(feature, (counts.get(feature) ?? 0) + 1);
    const getLogLikelihood = (feature: string): number =>
      Math.log(((counts.get(feature) ?? 0) + 1) / (features.length + vocabulary.size));
    return { label, logPrior: Math.log(examples.length), getLogLikelihood };
  });
  return (example) => {
    const features = extractFeatures(example).filter((feature) => vocabulary.has(feature));
    return maxBy(
      classes,
      ({ logPrior, getLogLikelihood }) => logPrior + sumBy(features, getLogLikelihood),
    )!.label;
  };
}
