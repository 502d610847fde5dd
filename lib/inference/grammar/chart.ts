import type { Description } from "../chart/compile";
import type { Index, Operand } from "../chart/operands";

/** A phrasal rule, over symbol ids in which a unary rule's child precedes its parent. */
export interface Production {
  readonly parent: number;
  readonly children: readonly number[];
  readonly position: number;
}

/** A prefix of a right-hand side: `rest`, a shorter prefix or a symbol, then the symbol `last`. */
interface Prefix {
  readonly length: number;
  readonly rest: number;
  readonly last: number;
}

/** Rules `first` … `first + count − 1` of one parent, whose bodies are consecutive too. */
interface RuleSlice {
  readonly isUnary: boolean;
  readonly first: number;
  readonly body: number;
  count: number;
}

/** Returns the distinct prefixes, and each production's body: its only child or its full prefix. */
function binarize(productions: readonly Production[]): { prefixes: Prefix[]; bodies: number[] } {
  const prefixes: Prefix[] = [];
  const ids = new Map<string, number>();
  const bodies = productions.map(({ children }) =>
    children.reduce((rest, last, i) => {
      const key = `${i} ${rest} ${last}`;
      if (!ids.has(key)) ids.set(key, prefixes.push({ length: i + 1, rest, last }) - 1);
      return ids.get(key)!;
    }),
  );
  return { prefixes, bodies };
}

/**
 * CKY over score tables for constituents (start, end, symbol), for rules with children in `order`,
 * and for words (position, symbol). Right-hand sides are left-binarized with weight 1, and ordered
 * so that the rules of a dense grammar form one slice per parent.
 */
export function describeGrammar(
  productions: readonly Production[],
  start: number,
): { description: Description; order: number[] } {
  const { prefixes, bodies } = binarize(productions);
  const sorted = productions
    .map(({ parent, children, position }, i) => ({
      parent,
      position,
      isUnary: children.length === 1,
      body: bodies[i],
    }))
    .sort(
      (a, b) => a.parent - b.parent || Number(a.isUnary) - Number(b.isUnary) || a.body - b.body,
    );
  const slicesByParent: RuleSlice[][] = [];
  sorted.forEach(({ parent, isUnary, body }, first) => {
    const slice = (slicesByParent[parent] ??= []).at(-1);
    if (slice?.isUnary === isUnary && slice.body + slice.count === body) slice.count++;
    else slicesByParent[parent].push({ isUnary, first, body, count: 1 });
  });

  const description: Description = (chart, constituent, rule, word) => {
    const { n } = chart;
    const symbolCount = constituent.shape[2];
    const inside = chart.items("inside", n + 1, n + 1, symbolCount);
    const prefix = chart.items("prefix", n + 1, n + 1, prefixes.length);
    for (let width = 1; width <= n; width++) {
      for (let i = 0, j = width; j <= n; i++, j++) {
        prefixes.forEach(({ length, rest, last }, p) => {
          const split: Index = [i + length - 1, j - 1];
          const left: Operand = (length === 2 ? inside : prefix)(i, split, rest);
          chart.add(prefix(i, j, p), left, inside(split, j, last));
        });
        for (let parent = 0; parent < symbolCount; parent++) {
          const [item, weight] = [inside(i, j, parent), constituent(i, j, parent)];
          if (width === 1) chart.add(item, weight, word(i, parent));
          for (const { isUnary, first, body, count } of slicesByParent[parent] ?? []) {
            const children = (isUnary ? inside : prefix)(i, j, [body, body + count - 1]);
            chart.add(item, weight, rule([first, first + count - 1]), children);
          }
        }
      }
    }
    return inside(0, n, start);
  };
  return { description, order: sorted.map(({ position }) => position) };
}
