import { checkOptions } from "../../validation/options";
import type { WordProperty } from "../word-properties";
import type { LinkProperty } from "./properties";

/**
 * Feature templates. A template is a list of atoms, such as `"head.lemma dep.tag dep-1.tag"`, and has
 * a weight for each combination of their values. An atom is a word property at a role, or at an
 * offset from one. A template may also name one link property, which relates its last two roles.
 */
export interface GraphFeatures {
  /** Roles `head` and `dep`. Each is conjoined with the direction, and again with the length too. */
  arc: readonly string[];
  /** The same, for the first-order model that prunes. */
  pruner: readonly string[];
  /** Roles `grand`, `head` and `dep`, conjoined with their order in the sentence. */
  grandparent: readonly string[];
  /** Roles `head`, `dep` and `sibling`, where dep < sibling, conjoined with their order. */
  sibling: readonly string[];
  /** Roles `grand`, `head` and `dep` in a finished tree, conjoined with the arc's direction. */
  label: readonly string[];
  /** Custom properties, in addition to the built-in ones. */
  wordProperties?: Record<string, WordProperty>;
  linkProperties?: Record<string, LinkProperty>;
}

export const TEMPLATE_KINDS = ["arc", "pruner", "grandparent", "sibling", "label"] as const;

export function checkFeatures(features: GraphFeatures): void {
  checkOptions("features", features, [...TEMPLATE_KINDS, "wordProperties", "linkProperties"]);
  const missing = TEMPLATE_KINDS.find((kind) => !Array.isArray(features[kind]));
  if (missing) {
    throw new TypeError(
      `features.${missing} must be an array of templates. Start from { ...defaultGraphFeatures }.`,
    );
  }
}

/** The templates, which are plain data, without the custom properties. */
export function getTemplates(features: GraphFeatures): GraphFeatures {
  const { arc, pruner, grandparent, sibling, label } = features;
  return { arc, pruner, grandparent, sibling, label };
}

const deduplicate = (templates: string[]): string[] => [...new Set(templates)];

/** The names and functions of the user-defined properties. */
export function getCustomProperties(features: GraphFeatures): [string, unknown][] {
  return Object.entries({ ...features.wordProperties, ...features.linkProperties });
}

/** The Cartesian product: every template that consists of one entry of each argument. */
function combineAtoms(...choices: (string | string[])[]): string[] {
  return choices.reduce<string[]>(
    (prefixes, choice) =>
      prefixes.flatMap((prefix) => [choice].flat().map((atom) => `${prefix} ${atom}`.trim())),
    [""],
  );
}

/** For the head and for the dependent: nothing, its `word` property, its `tag` property, or both. */
function combineRoles(word: string, tag: string): string[] {
  const getAtoms = (x: string): string[] => [
    "",
    `${x}.${word}`,
    `${x}.${tag}`,
    `${x}.${word} ${x}.${tag}`,
  ];
  return combineAtoms(getAtoms("head"), getAtoms("dep"));
}

function combineContext(tag: string): string[] {
  const getNeighbours = (role: string): string[] => ["", `${role}-1.${tag}`, `${role}+1.${tag}`];
  return combineAtoms(`head.${tag} dep.${tag}`, getNeighbours("head"), getNeighbours("dep"));
}

function createPaperPairTemplates(x: string, y: string, z: string): string[] {
  const getAtoms = (role: string): string[] => [`${role}.coarse`, `${role}.form`];
  const triple = `${x}.coarse ${y}.coarse ${z}.coarse`;
  return ["", triple, ...combineAtoms([...getAtoms(x), ...getAtoms(y)], getAtoms(z))];
}

function createRichPairTemplates(x: string, y: string, z: string): string[] {
  const createTriple = (a: string, b: string, c: string): string => `${x}.${a} ${y}.${b} ${z}.${c}`;
  const tags = createTriple("coarse", "coarse", "coarse");
  return [
    ...createPaperPairTemplates(x, y, z).map((template) => template.replaceAll(".form", ".lemma")),
    createTriple("tag", "tag", "tag"),
    createTriple("case", "case", "case"),
    createTriple("lemma", "coarse", "coarse"),
    createTriple("coarse", "lemma", "coarse"),
    createTriple("coarse", "coarse", "lemma"),
    ...combineAtoms(tags, [`${y}-1.coarse`, `${y}+1.coarse`, `${z}-1.coarse`, `${z}+1.coarse`]),
    `${tags} distance`,
  ];
}

const TAGS = "head.coarse dep.coarse";
const withTags = (...atoms: string[]): string[] => combineAtoms(TAGS, atoms);

const LABEL_TEMPLATES = deduplicate([
  ...combineRoles("lemma", "coarse"),
  ...combineContext("coarse"),
  ...combineAtoms(["", "head.coarse", "head.feats"], ["dep.form", "dep.feats", "dep.suffix"]),
  ...combineAtoms(["head.tag", "head.feats", "head.lemma"], ["dep.tag", "dep.case"]),
  ...withTags("grand.coarse", "grand.lemma", "head.shape dep.shape", "dep.marker"),
  ...withTags("dep-1.form", "dep+1.form", "head-1.form", "head+1.form", "head.marker"),
  ...withTags("distance", "barriers", "rivals", "agreement", "headFeature", "depFeature"),
  ...combineAtoms(
    [TAGS, "dep.lemma", "head.lemma dep.coarse"],
    ["childTag", "childLemma", "siblingTag"],
  ),
  ...combineAtoms([TAGS, "head.tag dep.case"], "siblingLemma"),
  "head.tag dep.tag childTag",
  "head.tag dep.tag siblingTag",
  "childLemma",
  "dep.lemma distance",
  "dep.lemma dep+1.coarse",
  "dep.lemma dep-1.coarse",
]);

/** The templates of Gormley, Dredze and Eisner (2015), which read only forms and tags. */
export const paperGraphFeatures: GraphFeatures = {
  arc: deduplicate([
    ...combineRoles("form", "tag"),
    ...combineRoles("form", "coarse"),
    ...combineRoles("prefix", "tag"),
    ...combineContext("tag"),
    ...combineContext("coarse"),
    "head.tag dep.tag tagBetween",
    `${TAGS} coarseBetween`,
  ]),
  pruner: combineRoles("form", "tag"),
  grandparent: createPaperPairTemplates("grand", "head", "dep"),
  sibling: createPaperPairTemplates("head", "dep", "sibling"),
  label: LABEL_TEMPLATES,
};

/** Adds lemmas, morphology and more context. Absent columns fall back on forms and tags. */
export const defaultGraphFeatures: GraphFeatures = {
  arc: deduplicate([
    ...combineRoles("lemma", "coarse"),
    ...combineAtoms(["", "head.tag", "head.form"], ["", "dep.tag", "dep.form"]),
    ...combineAtoms(
      ["head.coarse", "head.feats", "head.case"],
      ["dep.coarse", "dep.feats", "dep.case"],
    ),
    ...combineContext("tag"),
    ...combineContext("coarse"),
    ...withTags("head-1.form", "head+1.form", "dep-1.form", "dep+1.form"),
    ...withTags("head-1.coarse head-2.coarse", "head+1.coarse head+2.coarse"),
    ...withTags("dep-1.coarse dep-2.coarse", "dep+1.coarse dep+2.coarse"),
    ...withTags("head-1.coarse head+1.coarse", "dep-1.coarse dep+1.coarse"),
    ...withTags("head.suffix", "dep.suffix", "head.shape dep.shape"),
    ...withTags("head.marker", "dep.marker", "head.marker dep.marker"),
    ...combineAtoms(
      ["head.lemma dep.coarse", "head.tag dep.tag", "head.coarse dep.lemma"],
      "dep.marker",
    ),
    ...withTags("coarseBetween", "markerBetween", "agreement", "headFeature", "depFeature"),
    ...combineAtoms(
      [TAGS, "head.tag dep.tag", "head.coarse dep.lemma", ""],
      ["barriers", "rivals"],
    ),
    "head.lemma dep.case",
  ]),
  pruner: deduplicate([
    ...combineContext("coarse"),
    ...combineAtoms(["head.tag", "head.lemma"], ["", "dep.tag"]),
    "head.coarse dep.lemma",
    "head.case dep.case",
    ...withTags("head.marker", "dep.marker", "barriers", "rivals"),
  ]),
  grandparent: [
    ...createRichPairTemplates("grand", "head", "dep"),
    "grand.lemma head.coarse dep.lemma",
    "grand.coarse head.lemma dep.lemma",
  ],
  sibling: [
    ...createRichPairTemplates("head", "dep", "sibling"),
    "head.coarse dep.lemma sibling.lemma",
    "head.coarse dep.coarse sibling.coarse barriers",
    "dep.tag sibling.tag distance",
  ],
  label: LABEL_TEMPLATES,
};
