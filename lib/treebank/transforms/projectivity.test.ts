import fc from "fast-check";
import { expect, test } from "vitest";
import {
  attachmentScore,
  crossingArcs,
  formatConll,
  headsOf,
  isProjective,
  parseConll,
  projectivize,
  removePunctuation,
} from "..";
import { PROPERTY_OPTIONS, headsArbitrary, createSentence } from "../fixtures.testing";

const getAncestors = (heads, word) =>
  word === 0 ? [] : [heads[word], ...getAncestors(heads, heads[word])];
const dominatesGap = (heads, dep) =>
  heads.every(
    (_, word) =>
      (word - dep) * (word - heads[dep]) >= 0 || getAncestors(heads, word).includes(heads[dep]),
  );

test("a crossing is reported, and lifting is counted", () => {
  expect(crossingArcs([-1, 3, 0, 2])).toEqual([
    [
      { head: 0, dep: 2 },
      { head: 3, dep: 1 },
    ],
  ]);
  expect(projectivize(createSentence([3, 0, 2]))).toEqual({
    sentence: createSentence([2, 0, 2]),
    lifted: 1,
  });
});

test("crossings and projectivity agree with their definitions", () => {
  fc.assert(
    fc.property(headsArbitrary, (list) => {
      const heads = [-1, ...list];
      const spans = list.map((head, i) => [Math.min(head, i + 1), Math.max(head, i + 1), i + 1]);
      const expected = spans.flatMap(([a, b, x]) =>
        spans.filter(([c, d]) => a < c && c < b && b < d).map(([, , y]) => `${x} ${y}`),
      );
      expect(
        crossingArcs(heads)
          .map(([x, y]) => `${x.dep} ${y.dep}`)
          .sort(),
      ).toEqual(expected.sort());
      expect(isProjective(heads)).toBe(list.every((_, i) => dominatesGap(heads, i + 1)));
    }),
    PROPERTY_OPTIONS,
  );
});

test("projectivize only lifts, adds no root, and leaves no word higher than it must be", () => {
  fc.assert(
    fc.property(headsArbitrary, (list) => {
      const before = [-1, ...list];
      const { sentence, lifted } = projectivize(createSentence(list));
      const after = headsOf(sentence);
      expect(isProjective(after)).toBe(true);
      const moved = [...after.keys()].filter((word) => after[word] !== before[word]);
      expect(moved).toHaveLength(lifted);
      for (const word of moved) {
        const ancestorIds = getAncestors(before, word);
        expect(ancestorIds).toContain(after[word]);
        for (const lower of ancestorIds.slice(0, ancestorIds.indexOf(after[word]))) {
          expect(dominatesGap(after.with(word, lower), word)).toBe(false);
        }
      }
      if (list.filter((head) => head === 0).length === 1)
        expect(after.filter((head) => head === 0)).toHaveLength(1);
    }),
    PROPERTY_OPTIONS,
  );
});

test("heads that do not form a tree are rejected", () => {
  expect(() => isProjective([-1, 2, 1])).toThrow("cycle");
  expect(() => isProjective([3, 0, 2])).toThrow("heads[0]");
});

test("a chain of 100,000 words does not overflow the stack", () => {
  const n = 100_000;
  const chain = createSentence(
    Array.from({ length: n }, (_, i) => (i === 1 ? n - 1 : Math.max(0, i - 1))),
  );
  const [read] = parseConll(formatConll([chain]));
  expect(isProjective(read)).toBe(false);
  expect(isProjective(projectivize(read).sentence)).toBe(true);
  expect(attachmentScore([chain], [read]).uas).toBe(1);
  expect(
    headsOf(removePunctuation(read, { isPunctuation: ({ form }) => form !== `w${n}` })),
  ).toEqual([-1, 0]);
});
