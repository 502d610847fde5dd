import fc from "fast-check";
import { expect, test } from "vitest";
import { sentenceOf } from "../../treebank";
import { LINK_PROPERTIES } from "./properties";

test("`rivals` counts the words between the ends that have each end's tag, up to 2", () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom("A", "B", "C"), { minLength: 1 }), (tags) => {
      const { words } = sentenceOf(tags.map((upos) => ({ form: "w", upos })));
      const evaluateLink = LINK_PROPERTIES.rivals(words, []);
      for (let from = 0; from <= tags.length; from++) {
        for (let to = 1; to <= tags.length; to++) {
          if (from === to) continue;
          const between = tags.slice(Math.min(from, to), Math.max(from, to) - 1);
          const countSameTag = (end) =>
            Math.min(2, between.filter((tag) => tag === tags[end - 1]).length);
          const values = [];
          evaluateLink(from, to, (value) => values.push(value));
          expect(values).toEqual([countSameTag(from) + 3 * countSameTag(to)]);
        }
      }
    }),
    { seed: 1, numRuns: 30 },
  );
});
