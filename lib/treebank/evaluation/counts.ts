/** Returns the total of each of `keys` over `items`. */
export function sumCounts<Key extends string>(
  items: readonly Record<NoInfer<Key>, number>[],
  ...keys: Key[]
): Record<Key, number> {
  const totals = keys.map((key) => [key, items.reduce((total, item) => total + item[key], 0)]);
  return Object.fromEntries(totals);
}

/** Returns the harmonic mean of precision and recall, or 1 if there are no items at all. */
export function computeF1(correct: number, gold: number, predicted: number): number {
  return gold + predicted === 0 ? 1 : (2 * correct) / (gold + predicted);
}
