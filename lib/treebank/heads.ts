/** Indexed by word, from 1; null is unannotated. */
type PartialHeads = ArrayLike<number | null>;

/** Returns the first word whose head is out of range or on a cycle, with the reason. O(n). */
export function findInvalidHead(heads: PartialHeads): { word: number; reason: string } | undefined {
  const n = heads.length - 1;
  for (let word = 1; word <= n; word++) {
    const head = heads[word];
    if (head === word) return { word, reason: `word ${word} is its own head` };
    if (head !== null && !(Number.isInteger(head) && head >= 0 && head <= n)) {
      return { word, reason: `the head of word ${word} is ${head}, out of the range 0 to ${n}` };
    }
  }
  const reachedFrom = new Array<number>(n + 1).fill(0);
  for (let start = 1; start <= n; start++) {
    let word: number | null = start;
    for (; word && !reachedFrom[word]; word = heads[word]) reachedFrom[word] = start;
    if (word && reachedFrom[word] === start) {
      return { word, reason: `the heads form a cycle through words ${word} and ${heads[word]}` };
    }
  }
  return undefined;
}

export function checkHeads(heads: PartialHeads): void {
  if (heads[0] !== -1) {
    throw new RangeError(`heads[0] represents the root and must be -1, got ${heads[0]}.`);
  }
  const invalidHead = findInvalidHead(heads);
  if (invalidHead) throw new RangeError(`Not a tree: ${invalidHead.reason}.`);
}

/** Returns the word IDs in preorder: each directly precedes its descendants. */
export function computePreorder(heads: ArrayLike<number>): number[] {
  const dependents = Array.from(heads, (): number[] => []);
  for (let word = 1; word < heads.length; word++) dependents[heads[word]].push(word);
  const order: number[] = [];
  const stack = dependents[0];
  for (let word = stack.pop(); word !== undefined; word = stack.pop()) {
    order.push(word);
    for (const dependent of dependents[word]) stack.push(dependent);
  }
  return order;
}
