import type { Tree } from "../../treebank";
import * as option from "../../validation/schema";
import { createFigure, type FigureData, PICTURE_SCHEMA } from "../figure";
import { createObjectOption } from "../options";
import { DIRECTION_SCHEMA } from "./direction";
import { markTreeErrors } from "./tree-errors";
import { flattenTree, type TreeNode } from "./tree-nodes";

const TREE_SCHEMA = {
  ...PICTURE_SCHEMA,
  ...DIRECTION_SCHEMA,
  /** Draws this tree too, and boxes the constituents and tags that only one of the two has. */
  gold: createObjectOption<Tree>(),
};

export type TreeDiagramOptions = option.Options<typeof TREE_SCHEMA>;

export type TreeDiagram = FigureData<"treeDiagram", Omit<TreeDiagramOptions, "gold">, TreeNode>;

/** A constituency tree with its words aligned on one line, or several trees side by side. */
export function treeDiagram(
  trees: Tree | readonly Tree[],
  options: TreeDiagramOptions = {},
): TreeDiagram {
  option.parseOptions("treeDiagram", TREE_SCHEMA, options);
  const { gold, ...stored } = options;
  const [first, ...others] = [trees].flat();
  let nodes = flattenTree(first);
  if (others.length > 0) {
    if (gold) throw new TypeError("treeDiagram compares only one tree with gold.");
    nodes = [first, ...others].flatMap((root, tree) =>
      flattenTree(root).map((node) => ({ ...node, tree })),
    );
  }
  if (gold) nodes = markTreeErrors(flattenTree(gold), nodes);
  return createFigure("treeDiagram", nodes, stored);
}
