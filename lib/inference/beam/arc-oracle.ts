import type { Roots } from "../dependency-trees";

/** Both arrays are indexed by word, from 1. */
export interface GoldTree {
  readonly heads: readonly number[];
  readonly labels?: readonly string[];
}

export function formatArcAction(direction: "LEFT" | "RIGHT", label: string = "_"): string {
  return label === "_" ? direction : `${direction}(${label})`;
}

/** Each word's rank in the in-order traversal, an order in which no arcs cross. */
function computeProjectiveOrder(heads: readonly number[]): number[] {
  const subtreeItems = heads.map((): number[] => []);
  for (let word = heads.length - 1; word >= 0; word--) {
    subtreeItems[word].push(word);
    if (word > 0) subtreeItems[heads[word]]?.push(word);
  }
  const ranks = heads.map(() => -1);
  const isExpanded = heads.map(() => false);
  const pending = [0];
  for (let rank = 0, word; (word = pending.pop()) !== undefined;) {
    if (isExpanded[word]) ranks[word] = rank++;
    else for (const item of subtreeItems[word]) pending.push(item);
    isExpanded[word] = true;
  }
  const unreachable = ranks.indexOf(-1);
  if (unreachable < 0) return ranks;
  throw new RangeError(`Not a tree: word ${unreachable} does not lead to the root.`);
}

type SwapRule = (s1: number, s0: number, b0: number | undefined) => boolean;

/** Attaches each word as soon as it has all its dependents, until no action applies. */
function simulateOracle(
  { heads, labels }: GoldTree,
  shouldSwap: SwapRule,
): { actions: string[]; attached: number[]; stack: number[] } {
  const missingCounts = heads.map(() => 0);
  for (const head of heads.slice(1)) missingCounts[head]++;
  const [actions, attached]: [string[], number[]] = [[], []];
  const stack = [0];
  const buffer = [...heads.keys()].slice(1).reverse();
  const attach = (direction: "LEFT" | "RIGHT"): void => {
    const [dependent] = stack.splice(direction === "LEFT" ? -2 : -1, 1);
    missingCounts[heads[dependent]]--;
    attached.push(dependent);
    actions.push(formatArcAction(direction, labels?.[dependent]));
  };
  for (;;) {
    const [s0, s1] = [stack[stack.length - 1], stack.at(-2) ?? -1];
    if (s1 > 0 && heads[s1] === s0 && missingCounts[s1] === 0) attach("LEFT");
    else if (s1 >= 0 && heads[s0] === s1 && missingCounts[s0] === 0) attach("RIGHT");
    else if (s1 > 0 && shouldSwap(s1, s0, buffer.at(-1))) {
      buffer.push(...stack.splice(-2, 1));
      actions.push("SWAP");
    } else if (buffer.length > 0) {
      stack.push(buffer.pop()!);
      actions.push("SHIFT");
    } else return { actions, attached, stack };
  }
}

/**
 * Swaps lazily (Nivre, Kuhlmann and Hall 2009): only when s0 is a maximal projective component,
 * so that whole components move and few swaps are needed.
 */
export function runStaticOracle(gold: GoldTree, system: { swap: boolean; roots: Roots }): string[] {
  const { heads } = gold;
  const order = computeProjectiveOrder(heads);
  if (system.roots === "one" && heads.indexOf(0) < heads.lastIndexOf(0))
    throw new RangeError('The tree has several roots, so it needs roots: "many".');
  const { actions, attached, stack } = simulateOracle(gold, () => false);
  if (stack.length === 1) return actions;
  if (!system.swap) {
    const words = stack.slice(1).join(", ");
    throw new RangeError(`Arcs cross among words ${words}: projectivize the tree, or set swap.`);
  }
  const components = [...heads.keys()];
  for (const word of attached.reverse()) components[word] = components[heads[word]];
  const shouldSwap: SwapRule = (s1, s0, b0) =>
    order[s0] < order[s1] && (b0 === undefined || components[b0] !== components[s0]);
  return simulateOracle(gold, shouldSwap).actions;
}
