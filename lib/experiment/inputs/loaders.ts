// The data loaders as a job's bundle imports them. A loader records a hash of its data, so the
// directories, mirrors and downloads that it reads are not inputs of the job.
import * as datasets from "../../../datasets";
import { getTraceScope, runInTraceScope } from "./scope";

export * from "../../../datasets";

function wrapLoader<Arguments extends unknown[], Data>(
  load: (...args: Arguments) => Promise<Data>,
): (...args: Arguments) => Promise<Data> {
  return async (...args) => {
    const scope = getTraceScope();
    if (!scope) return load(...args);
    const deferred: (() => void)[] = [];
    try {
      return await runInTraceScope({ ...scope, deferred }, () => load(...args));
    } catch (error) {
      // A failed loader records no hash, and the job may catch its error.
      for (const record of deferred) record();
      throw error;
    }
  };
}

export const loadBracketSplits = wrapLoader(datasets.loadBracketSplits);
export const loadBracketTreebank = wrapLoader(datasets.loadBracketTreebank);
export const loadCompressions = wrapLoader(datasets.loadCompressions);
export const loadDictionary = wrapLoader(datasets.loadDictionary);
export const loadLabelled = wrapLoader(datasets.loadLabelled);
export const loadSplits = wrapLoader(datasets.loadSplits);
export const loadTreebank = wrapLoader(datasets.loadTreebank);
export const loadWordVectors = wrapLoader(datasets.loadWordVectors);
export const readDataFile = wrapLoader(datasets.readDataFile);
