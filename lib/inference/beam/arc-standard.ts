import { checkChoice, checkOptions } from "../../validation/options";
import type { Roots } from "../dependency-trees";
import { type GoldTree, formatArcAction, runStaticOracle } from "./arc-oracle";
import {
  type Configuration,
  describeConfiguration,
  createNode,
  prependNode,
  applyShift,
  createConfiguration,
} from "./configuration";
import type { WordSystem } from "./tagging";

export interface ArcStandardOptions {
  /** Labels of arcs between words. Default ["_"], which means unlabelled. */
  labels?: readonly string[];
  /** Labels of arcs from the root. Default `labels`. */
  rootLabels?: readonly string[];
  /** Whether SWAP may reorder words, so that arcs can cross (Nivre 2009). Default false. */
  swap?: boolean;
  /** Default "one". */
  roots?: Roots;
}

const [SHIFT, SWAP] = [0, 1];

/**
 * The arc-standard system. With s0 the top of the stack and s1 below it, LEFT(l) adds s0 → s1,
 * RIGHT(l) adds s1 → s0, and each pops the dependent. SHIFT pushes the front of the buffer, and
 * SWAP moves s1 back to it. A derivation has 2n + 2·swaps actions, and always yields a tree.
 *
 * @example
 * arcStandard().oracle({ heads: [-1, 2, 0] }); // SHIFT SHIFT LEFT RIGHT
 */
export function arcStandard(options: ArcStandardOptions = {}): WordSystem<GoldTree> {
  checkOptions("arcStandard", options, ["labels", "rootLabels", "swap", "roots"]);
  const { swap = false, roots = "one" } = options;
  const { labels: arcLabels = ["_"], rootLabels = arcLabels } = options;
  checkChoice("roots", roots, ["one", "many"]);
  if (arcLabels.length === 0 || rootLabels.length === 0)
    throw new RangeError("labels and rootLabels must not be empty. Omit them for unlabelled arcs.");

  const wordLabels = [...new Set(arcLabels)];
  const labels = [...new Set([...wordLabels, ...rootLabels])];
  const firstLeft = swap ? 2 : 1;
  const firstRight = firstLeft + wordLabels.length;
  const actions = [
    ...(swap ? ["SHIFT", "SWAP"] : ["SHIFT"]),
    ...wordLabels.map((label) => formatArcAction("LEFT", label)),
    ...labels.map((label) => formatArcAction("RIGHT", label)),
  ];

  const arcs = [firstLeft, firstRight].flatMap((first) => wordLabels.map((_, i) => first + i));
  const rootArcs = [...new Set(rootLabels)].map((label) => firstRight + labels.indexOf(label));
  const listLegalActions = (shifts: number[], rootActions: number[]) => ({
    rootOnly: shifts,
    aboveRoot: [...shifts, ...rootActions],
    inOrder: [...shifts, ...(swap ? [SWAP] : []), ...arcs],
    swapped: [...shifts, ...arcs],
  });
  const withBuffer = listLegalActions([SHIFT], roots === "many" ? rootArcs : []);
  const withoutBuffer = listLegalActions([], rootArcs);

  function getLegalActions({ stack: s0, buffer }: Configuration): readonly number[] {
    const lists = buffer ? withBuffer : withoutBuffer;
    if (!s0.next) return lists.rootOnly;
    if (s0.next.word === 0) return lists.aboveRoot;
    return s0.next.word < s0.word ? lists.inOrder : lists.swapped;
  }

  function applyAction(state: Configuration, action: number): Configuration {
    if (action === SHIFT) return applyShift(state);
    const { stack: s0, buffer, read } = state;
    const s1 = s0.next!;
    if (action >= firstRight) {
      const right = prependNode(s0, s1.right, action - firstRight);
      return { stack: createNode(s1.word, -1, s1.left, right, s1.next), buffer, read };
    }
    if (action >= firstLeft) {
      const left = prependNode(s1, s0.left, action - firstLeft);
      return { stack: createNode(s0.word, -1, left, s0.right, s1.next), buffer, read };
    }
    return { stack: prependNode(s0, s1.next), buffer: prependNode(s1, buffer), read };
  }

  return {
    actions,
    labels,
    start: createConfiguration,
    legal: getLegalActions,
    apply: applyAction,
    oracle: (gold) => runStaticOracle(gold, { swap, roots }),
    describe: (state) => describeConfiguration(state, labels),
  };
}
