import countBy from "lodash/countBy";
import memoize from "lodash/memoize";
import sumBy from "lodash/sumBy";
import { seededRandom } from "../lib/math";
import { getExampleKey } from "./example-key";

export const SPLITS = ["train", "dev", "test"] as const;
export type Split = (typeof SPLITS)[number];

/** A getter for each split, so that an unused split is never parsed. */
export type LazySplits<Item> = Record<Split, () => Item[]>;

export interface Treebank<Item> {
  name: string;
  /** Splits partitioned from one set share no sentence. Each is parsed on first use. */
  readonly train: Item[];
  /** Empty if the source has only a training and a test set: see `withDev`. */
  readonly dev: Item[];
  readonly test: Item[];
  /** How the splits were derived, if the source does not define them. */
  note?: string;
}

/**
 * Partitions `items` at each of `percentiles`, in order, so that documents stay together. Examples
 * with the same words all go to the partition of the first one, and count towards its size.
 */
function partitionItems<Item>(items: Item[], percentiles: number[]): Item[][] {
  const groupsByKey = new Map<string, { size: number; partition: number }>();
  const itemGroups = items.map((item) => {
    const key = getExampleKey(item);
    let group = groupsByKey.get(key);
    if (!group) groupsByKey.set(key, (group = { size: 0, partition: 0 }));
    group.size++;
    return group;
  });
  const groups = [...groupsByKey.values()];
  const ends = [...percentiles, 100].map((percent) => Math.round((items.length * percent) / 100));
  const nonEmpty = [...ends.keys()].filter((index) => ends[index] > (ends[index - 1] ?? 0));
  let [position, itemCount] = [0, 0];
  groups.forEach((group, index) => {
    // A large group must not leave a later partition empty.
    const isReserved = groups.length - index < nonEmpty.length - position;
    if (index > 0 && (itemCount >= ends[nonEmpty[position]] || isReserved)) position++;
    group.partition = nonEmpty[position];
    itemCount += group.size;
  });
  return ends.map((_, partition) => items.filter((_, i) => itemGroups[i].partition === partition));
}

/** Returns a getter for each partition. `getItems` is not called until a getter is. */
function partitionLazily<Item>(getItems: () => Item[], ...percentiles: number[]): (() => Item[])[] {
  const getPartitions = memoize(() => partitionItems(getItems(), percentiles));
  return [...percentiles, 100].map((_, index) => () => getPartitions()[index]);
}

/** Derives the missing splits from `available`, and describes the method in `note`. */
export function completeSplits<Item>(
  available: Partial<LazySplits<Item>>,
): LazySplits<Item> & { note?: string } {
  const { train, dev, test } = available;
  if (train && dev && test) return { train, dev, test };
  if (train && test) return { train, dev: () => [], test, note: "There is no development set." };
  if (dev && test) {
    const note = "With no training file, dev's first 90% serves as train and its last 10% as dev.";
    const [first, last] = partitionLazily(dev, 90);
    return { train: first, dev: last, test, note };
  }
  if (train && dev) {
    const note = "With no test file, dev's first half serves as dev and its second half as test.";
    const [first, last] = partitionLazily(dev, 50);
    return { train, dev: first, test: last, note };
  }
  const note = "Split in order: the first 80% is train, the next 10% dev and the last 10% test.";
  const [first, middle, last] = partitionLazily((train ?? dev ?? test)!, 80, 90);
  return { train: first, dev: middle, test: last, note };
}

/** Whether labelled sentences change label less than half as often as a random order would. */
function isSortedByLabel(items: unknown[]): boolean {
  const examples = items as ({ words?: unknown; label?: unknown } | undefined)[];
  if (!examples.every((item) => item?.words && typeof item.label === "string")) return false;
  const labels = examples.map((item) => item!.label);
  const changeCount = labels.filter((label, i) => i > 0 && label !== labels[i - 1]).length;
  const counts = Object.values(countBy(labels));
  const expectedChangeCount = sumBy(counts, (count) => count * (1 - count / labels.length));
  return changeCount < expectedChangeCount / 2;
}

/**
 * Returns `treebank` if it has a dev set, and otherwise holds out the last tenth of train as dev.
 * Sentences that are sorted by label are shuffled first, or dev would contain only one class.
 */
export function withDev<Item>(treebank: Treebank<Item>): Treebank<Item> {
  if (treebank.dev.length > 0) return treebank;
  const isSorted = isSortedByLabel(treebank.train);
  const items = isSorted ? seededRandom(1).shuffled(treebank.train) : treebank.train;
  const [train, dev] = partitionLazily(() => items, 90);
  const heldOut = isSorted ? "A random 10%" : "The last 10%";
  const note = `${treebank.note ?? ""} ${heldOut} of train is held out as dev.`.trim();
  const splits = { train, dev, test: () => treebank.test };
  return createTreebank(treebank.name, (split) => splits[split](), note);
}

/** Applies `flatMap` lazily to each split. */
export function mapSplits<Item, Other>(
  treebank: Treebank<Item>,
  convert: (item: Item, index: number) => Other[],
): Treebank<Other> {
  return createTreebank(treebank.name, (split) => treebank[split].flatMap(convert), treebank.note);
}

/** Deep-copies plain data. `structuredClone` is slower than parsing the file again. */
export function deepCopy<Value>(value: Value): Value {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(deepCopy) as Value;
  const copy = { ...value };
  for (const key in copy) if (typeof copy[key] === "object") copy[key] = deepCopy(copy[key]);
  return copy;
}

/**
 * Each treebank lazily copies the result of `getSplit`, which may be cached. Otherwise a job that
 * mutated its sentences would affect the next job in the same worker.
 */
export function createTreebank<Item>(
  name: string,
  getSplit: (split: Split) => Item[],
  note?: string,
): Treebank<Item> {
  const getCopy = memoize((split: Split) => deepCopy(getSplit(split)));
  return {
    name,
    ...(note && { note }),
    get train() {
      return getCopy("train");
    },
    get dev() {
      return getCopy("dev");
    },
    get test() {
      return getCopy("test");
    },
  };
}
