import { inspect } from "node:util";
import noop from "lodash/noop";
import type { Sentence, Tree } from "../lib/treebank";
import { TRACE, walkContent } from "../lib/treebank/tree-content";

type Example = Partial<Tree> & { words?: Sentence["words"] | string[]; second?: string[] };

/**
 * Returns a string that is equal for examples with the same words. Annotation is ignored: a model
 * that has trained on a sentence has seen it, whatever its tree or label was.
 */
export function getExampleKey(item: unknown): string {
  const { words, second, children, label } = (item ?? {}) as Example;
  if (Array.isArray(words)) {
    const text = words.map((word) => (typeof word === "string" ? word : word.form)).join(" ");
    return second ? `${text}\n${second.join(" ")}` : text;
  }
  if (Array.isArray(children) && typeof label === "string") {
    const forms: string[] = [];
    const word = (form: string, tag: string): unknown => tag === TRACE || forms.push(form);
    walkContent(item as Tree, { word, enter: noop, leave: noop });
    return forms.join(" ");
  }
  return inspect(item, { depth: null, maxArrayLength: null, maxStringLength: null });
}
