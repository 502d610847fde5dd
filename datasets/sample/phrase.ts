import { type Sentence, type Tree, type Word, sentenceOf } from "../../lib/treebank";

export type Token = Pick<Word, "form" | "lemma" | "upos" | "xpos" | "feats">;

/** A constituent. Each child has its relation to the phrase's head, or is itself the "head". */
export interface Phrase {
  label: string;
  children: Child[];
}

export type Child = [relation: string, node: Phrase | Token];

export function toTree(node: Phrase | Token): Tree {
  return "form" in node
    ? { label: node.xpos, children: [node.form] }
    : { label: node.label, children: node.children.map(([, child]) => toTree(child)) };
}

export function toSentence(root: Phrase): Sentence {
  const words: (Token & { head: number; deprel: string })[] = [];
  /** Adds the node's words, and returns the position of its head word. */
  function visit(node: Phrase | Token): number {
    if ("form" in node) return words.push({ ...node, head: 0, deprel: "root" });
    const positions = node.children.map(([, child]) => visit(child));
    const head = positions[node.children.findIndex(([relation]) => relation === "head")];
    node.children.forEach(([deprel], i) => {
      if (deprel !== "head") Object.assign(words[positions[i] - 1], { head, deprel });
    });
    return head;
  }
  visit(root);
  return sentenceOf(words);
}
