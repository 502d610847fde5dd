import { selectChoice } from "../../validation/options";
import { quote } from "../../validation/quote";
import { WORD_PROPERTIES, type WordProperty } from "../word-properties";
import type { GraphFeatures, TEMPLATE_KINDS } from "./features";
import { hashText } from "./hash";
import { LINK_PROPERTIES, type LinkProperty } from "./properties";

export type PartKind = (typeof TEMPLATE_KINDS)[number];

const ROLES: Record<PartKind, Record<string, number>> = {
  arc: { head: 1, dep: 2 },
  pruner: { head: 1, dep: 2 },
  grandparent: { grand: 0, head: 1, dep: 2 },
  sibling: { head: 0, dep: 1, sibling: 2 },
  label: { grand: 0, head: 1, dep: 2 },
};

const WORD_ATOM = /^([a-z]+)([+-]\d+)?\.(.+)$/;

interface Atom {
  role: number;
  offset: number;
  property: WordProperty;
  multiplier: number;
}

export interface Template {
  salt: number;
  atoms: Atom[];
  link?: LinkProperty;
}

export function parseTemplate(text: string, kind: PartKind, features: GraphFeatures): Template {
  const wordProperties = { ...WORD_PROPERTIES, ...features.wordProperties };
  const linkProperties = { ...LINK_PROPERTIES, ...features.linkProperties };
  const template: Template = { salt: hashText(`${kind} ${text}`), atoms: [] };
  const location = `in the ${kind} template ${quote(text)}:`;
  for (const atom of text.match(/\S+/g) ?? []) {
    const [, role, offset = "0", name] = WORD_ATOM.exec(atom) ?? [];
    if (role) {
      template.atoms.push({
        role: selectChoice(`role ${location}`, role, ROLES[kind]),
        offset: Number(offset),
        property: selectChoice(`word property ${location}`, name, wordProperties),
        multiplier: hashText(`${kind} ${text} ${atom}`) | 1,
      });
    } else {
      const link = selectChoice(`link property ${location}`, atom, linkProperties);
      if (template.link) throw new RangeError(`A second link property ${location} ${quote(atom)}.`);
      template.link = link;
    }
  }
  return template;
}
