// Settings and datasets that depend on the current scale.
import { currentScale, type Scale } from "treelab/study";

/** Returns a function that reads the entry of `table` for the scale at the time of the call. */
export function createScaleLookup<Value>(table: Record<Scale, Value>): () => Value {
  return () => table[currentScale()];
}

/** Returns `name`, or at `sample` scale the name of a generated dataset. */
export function selectDataset(name: string, sampleName = "sample"): string {
  return currentScale() === "sample" ? sampleName : name;
}

/** Returns `requested`, or `defaults` if it is empty, or at `sample` scale `sampleNames`. */
export function selectTreebanks(
  requested: string[],
  defaults: string[],
  sampleNames = ["sample:2", "sample:3", "sample:4"],
): string[] {
  if (currentScale() === "sample") return sampleNames;
  return requested.length > 0 ? requested : defaults;
}
