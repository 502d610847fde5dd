import type { Random } from "../../math/random";
import { LEFT, RIGHT } from "./chart";
import type { DmvGrammar } from "./grammar";

interface Node {
  tag: number;
  head?: Node;
}

/**
 * Ancestral sampling: returns tag ids in sentence order, and their heads with −1 at index 0.
 * Returns undefined past `maxLength` words, since generation may never terminate.
 */
export function sampleTree(
  { root, child, stop, proceed }: DmvGrammar,
  random: Random,
  maxLength: number,
): { tags: number[]; heads: number[] } | undefined {
  const words: Node[] = [{ tag: random.categorical(root) }];
  const stack = [...words];
  for (let head = stack.pop(); head; head = stack.pop()) {
    const { tag } = head;
    const [left, right] = [LEFT, RIGHT].map((side) => {
      const children: Node[] = [];
      while (words.length + children.length <= maxLength) {
        const valence = Math.min(children.length, 1);
        if (!random.categorical([stop[tag][side][valence], proceed[tag][side][valence]])) break;
        children.push({ tag: random.categorical(child[tag][side]), head });
      }
      return children;
    });
    words.splice(words.indexOf(head), 1, ...left.reverse(), head, ...right);
    if (words.length > maxLength) return undefined;
    stack.push(...left, ...right);
  }
  return {
    tags: words.map(({ tag }) => tag),
    heads: [-1, ...words.map(({ head }) => (head ? words.indexOf(head) + 1 : 0))],
  };
}
