// The model by its definition, over trees and strings. It shares no code with the samplers.
import { parseBrackets, type Tree } from "../../treebank";
import type { Hyperparameters } from "./grammar";

export const TOY_TREES = parseBrackets("(X (X a) (X (X a) (X a))) (X (X a) (X a))");
export const getToyBase = (_parent: string, children: string[]): number =>
  children.length === 2 ? 0.4 : 0.6;
export const DIRICHLET = { concentration: 1.3, discount: 0, stop: 0.45 };
export const PITMAN_YOR = { ...DIRICHLET, discount: 0.5 };

export interface ToyFragment {
  text: string;
  rules: number;
  binary: number;
  sites: number;
}

/** `cuts` are those below the root in preorder, as text. The root's fragment comes first. */
export interface Segmentation {
  cuts: string;
  fragments: ToyFragment[];
}

export function listSegmentations(tree: Tree): Segmentation[] {
  if (tree.children.length === 1) {
    return [{ cuts: "", fragments: [{ text: "(a)", rules: 1, binary: 0, sites: 0 }] }];
  }
  const site = { text: "X", rules: 0, binary: 0, sites: 1 };
  const [lefts, rights] = tree.children.map((child) =>
    listSegmentations(child as Tree).flatMap(({ cuts, fragments }) => [
      { cuts: `0${cuts}`, fragments },
      { cuts: `1${cuts}`, fragments: [site, ...fragments] },
    ]),
  );
  return lefts.flatMap(({ cuts, fragments: [l, ...belowLeft] }) =>
    rights.map(({ cuts: rightCuts, fragments: [r, ...belowRight] }) => {
      const text = `(${l.text} ${r.text})`;
      const sums = { rules: 1 + l.rules + r.rules, binary: 1 + l.binary + r.binary };
      const top = { text, ...sums, sites: l.sites + r.sites };
      return { cuts: cuts + rightCuts, fragments: [top, ...belowLeft, ...belowRight] };
    }),
  );
}

export function computeToyP0({ rules, binary, sites }: ToyFragment, stop: number): number {
  return 0.4 ** binary * 0.6 ** (rules - binary) * stop ** sites * (1 - stop) ** (rules - 1);
}

/** The probability of a sequence of fragments, summed over whether each opens a table. */
export function computeJointProbability(
  fragments: ToyFragment[],
  parameters: Hyperparameters,
): number {
  const { concentration: b, discount: a, stop } = parameters;
  function sumSeatings(n: number, tables: string[]): number {
    if (n === fragments.length) return 1;
    const { text } = fragments[n];
    const uses = fragments.slice(0, n).filter((other) => other.text === text).length;
    const tableCount = tables.filter((other) => other === text).length;
    const opening =
      (b + a * tables.length) *
      computeToyP0(fragments[n], stop) *
      sumSeatings(n + 1, [...tables, text]);
    return (opening + (uses && (uses - a * tableCount) * sumSeatings(n + 1, tables))) / (n + b);
  }
  return sumSeatings(0, []);
}

const [FIRST, SECOND] = TOY_TREES.map(listSegmentations);

/** The joint probability of each of the toy corpus's 64 segmentations. */
export function computeToyJoint(parameters: Hyperparameters): Map<string, number> {
  return new Map(
    FIRST.flatMap((one) =>
      SECOND.map((two) => [
        one.cuts + two.cuts,
        computeJointProbability([...one.fragments, ...two.fragments], parameters),
      ]),
    ),
  );
}

/** Every binary tree over n copies of the word. */
export function listToyTrees(n: number): Tree[] {
  if (n === 1) return [{ label: "X", children: ["a"] }];
  return Array.from({ length: n - 1 }, (_, k) =>
    listToyTrees(k + 1).flatMap((left) =>
      listToyTrees(n - k - 1).map((right) => ({ label: "X", children: [left, right] })),
    ),
  ).flat();
}

export function formatToyTree({ children }: Tree): string {
  if (children.length === 0) return "X";
  return `(${children.map((child) => (typeof child === "string" ? child : formatToyTree(child))).join(" ")})`;
}
