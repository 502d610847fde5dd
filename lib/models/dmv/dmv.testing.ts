// The DMV by its definition, sharing no code with the chart.
import { enumerateTrees } from "../../inference/enumeration.testing";
import { sentenceOf } from "../../treebank";

export const createTaggedSentence = (text, column = "upos") =>
  sentenceOf(text.split(" ").map((tag) => ({ form: tag.toLowerCase(), [column]: tag })));

export const TOY_CORPUS = [
  "DET NOUN VERB",
  "DET NOUN VERB",
  "NOUN VERB DET NOUN PUNCT",
  "DET ADJ NOUN VERB NOUN",
  "NOUN VERB ADJ NOUN",
  "VERB DET NOUN",
  "ADJ NOUN",
  "NOUN",
].map((text) => createTaggedSentence(text));

/** Each use of a parameter in generating a tree, as a path into a grammar. */
export function listEvents(tags, heads) {
  const events = [["root", tags[heads.indexOf(0) - 1]]];
  tags.forEach((tag, i) => {
    for (const side of [0, 1]) {
      const children = tags.filter((_, j) => heads[j + 1] === i + 1 && Number(j > i) === side);
      children.forEach((child, k) => {
        events.push(["proceed", tag, side, Math.min(k, 1)], ["child", tag, side, child]);
      });
      events.push(["stop", tag, side, Math.min(children.length, 1)]);
    }
  });
  return events;
}

export const getValue = (grammar, path) => path.reduce((item, key) => item[key], grammar);

/** Every tree over the tags, with its joint probability. */
export function enumerateScoredTrees(grammar, tags) {
  return enumerateTrees(tags.length, { roots: "one", projective: true }).map((heads) => {
    const events = listEvents(tags, heads);
    return { heads, events, p: events.reduce((p, path) => p * getValue(grammar, path), 1) };
  });
}

export const sumNested = (values) => values.flat(3).reduce((sum, value) => sum + value, 0);

/** Linear interpolation between two sets of parameters, with `t` from 0 to 1. */
export function interpolate(from, to, t) {
  if (typeof from === "number") return (1 - t) * from + t * to;
  if (Array.isArray(from)) return from.map((item, i) => interpolate(item, to[i], t));
  return Object.fromEntries(
    Object.keys(from).map((key) => [key, interpolate(from[key], to[key], t)]),
  );
}
