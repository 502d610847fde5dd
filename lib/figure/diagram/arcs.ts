import differenceWith from "lodash/differenceWith";
import range from "lodash/range";
import type { Sentence } from "../../treebank";
import { assertInteger } from "../../validation/numbers";
import { checkChoice } from "../../validation/options";
import * as option from "../../validation/schema";
import { createFigure, type FigureData, PICTURE_SCHEMA } from "../figure";
import { createObjectOption } from "../options";
import { DIRECTION_SCHEMA } from "./direction";
import { requireSameWords } from "./gold";
import { isVisible, requireShape, WEIGHT_SCHEMA, type Weights } from "./weights";

/** `heads[d]` is the head of word `d`, and `heads[0]` is -1. Accepts a result of `argmax()`. */
type Heads = readonly number[] | { readonly heads: readonly number[] };

const ARC_SCHEMA = {
  ...PICTURE_SCHEMA,
  ...WEIGHT_SCHEMA,
  ...DIRECTION_SCHEMA,
  /** Shown under the words: one per word, the name of a sentence's tag column, or `false`. */
  tags: option.unchecked<readonly string[] | "upos" | "xpos" | false>(),
  /** Shown on the arcs: one per word, or `false`. Default: a sentence's, if its heads are drawn. */
  labels: option.unchecked<readonly string[] | false>(),
  /** Arcs that are not in this tree are dashed, and its missed arcs are drawn below the words. */
  gold: createObjectOption<Heads | Sentence>(),
};

export type ArcDiagramOptions = option.Options<typeof ARC_SCHEMA>;

export interface Arc {
  head: number;
  dependent: number;
  label: string;
  weight: number | null;
  /** "wrong" if the arc is not in the gold tree, and "missed" if it is only in the gold tree. */
  error: "wrong" | "missed" | null;
}

export type ArcDiagram = FigureData<
  "arcDiagram",
  Omit<ArcDiagramOptions, "tags" | "labels" | "gold"> & { words: string[]; tags: string[] },
  Arc
>;

type Words = readonly string[] | Sentence;

/** CoNLL-U writes an empty field as `_`. */
const stripPlaceholder = (field: string): string => (field === "_" ? "" : field);

function createArc(head: number, dependent: number, label = "", weight: number | null = null): Arc {
  return { head, dependent, label, weight, error: null };
}

function requireLength(list: readonly unknown[], n: number, name: string): void {
  if (list.length !== n) throw new RangeError(`arcDiagram: ${list.length} ${name} for ${n} words.`);
}

function getForms(words: Words): string[] {
  return "words" in words ? words.words.map((word) => word.form) : [...words];
}

function getTreeArcs(tree: Heads | Sentence, n: number): Arc[] {
  if ("words" in tree) {
    return tree.words.flatMap(({ head, deprel }, i) =>
      head === null ? [] : createArc(head, i + 1, stripPlaceholder(deprel)),
    );
  }
  const heads = "heads" in tree ? tree.heads : tree;
  if (heads.length !== n + 1) {
    throw new RangeError(
      `arcDiagram: ${n} words need ${n + 1} heads, starting with -1, got ${heads.length}.`,
    );
  }
  return range(1, n + 1).flatMap((dep) => (heads[dep] === -1 ? [] : createArc(heads[dep], dep)));
}

function getWeightedArcs(weights: Weights, n: number, threshold: number): Arc[] {
  requireShape("arcDiagram", weights, [n + 1, n + 1]);
  return range(1, n + 1)
    .flatMap((dep) => range(n + 1).map((head) => createArc(head, dep, "", weights.at(head, dep))))
    .filter((arc) => isVisible(arc.weight!, threshold));
}

function markArcErrors(gold: Arc[], arcs: Arc[]): Arc[] {
  const isMatch = ({ head, dependent, label }: Arc, b: Arc): boolean =>
    head === b.head && dependent === b.dependent && (!label || !b.label || label === b.label);
  for (const arc of differenceWith(arcs, gold, isMatch)) arc.error = "wrong";
  const missed = differenceWith(gold, arcs, isMatch);
  return [...arcs, ...missed.map((arc): Arc => ({ ...arc, error: "missed" }))];
}

function getTags(words: Words, choice: ArcDiagramOptions["tags"]): string[] {
  if (typeof choice === "object") return [...choice];
  if (choice === false || !("words" in words)) return [];
  checkChoice("tags", choice, ["upos", "xpos"]);
  const column = choice ?? "upos";
  return words.words.map((word) => stripPlaceholder(word[column]) || stripPlaceholder(word.xpos));
}

function isOptions(value: object): value is ArcDiagramOptions {
  return !("at" in value || "heads" in value);
}

/**
 * Draws dependency arcs above `words`: a sentence's arcs, the given heads (which may cross or form
 * cycles), or the arcs above `threshold` in a table such as `trees.marginals()`.
 */
export function arcDiagram(words: Words, options?: ArcDiagramOptions): ArcDiagram;
export function arcDiagram(
  words: Words,
  arcs: Heads | Weights | undefined,
  options?: ArcDiagramOptions,
): ArcDiagram;
export function arcDiagram(
  words: Words,
  source?: Heads | Weights | ArcDiagramOptions,
  options: ArcDiagramOptions = {},
): ArcDiagram {
  if (source && isOptions(source)) return arcDiagram(words, undefined, { ...source, ...options });
  const { threshold } = option.parseOptions("arcDiagram", ARC_SCHEMA, options);
  const { tags: tagChoice, labels, gold, ...stored } = options;
  const forms = getForms(words);
  const n = forms.length;
  const tags = getTags(words, tagChoice);
  if (tags.length > 0) requireLength(tags, n, "tags");
  if (labels) requireLength(labels, n, "labels");

  let arcs: Arc[] = [];
  if (source && ("length" in source || "heads" in source)) arcs = getTreeArcs(source, n);
  else if (source) arcs = getWeightedArcs(source, n, threshold);
  else if ("words" in words) arcs = getTreeArcs(words, n);
  if (labels) arcs = arcs.map((arc) => ({ ...arc, label: labels[arc.dependent - 1] }));
  if (gold && "words" in gold) requireSameWords("arcDiagram", forms, getForms(gold));
  if (gold) arcs = markArcErrors(getTreeArcs(gold, n), arcs);
  if (labels === false) arcs = arcs.map((arc) => ({ ...arc, label: "" }));

  for (const { head, dependent } of arcs) {
    assertInteger({ [`The head of word ${dependent}`]: head }, { min: 0, max: n });
  }
  return createFigure("arcDiagram", arcs, { ...stored, words: forms, tags });
}
