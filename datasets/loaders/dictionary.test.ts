import { expect, test } from "vitest";
import { splitDictionary, loadDictionary, parseGlosses } from "./dictionary";

test("a gloss defines each one-word lemma, and held-out words stay out of training", async () => {
  const glosses = parseGlosses(
    '  1 A licence | text\n00000001 00 s 03 Damp(p) 0 wet_through 0 moist 1 000 | a little wet; "damp socks"  \n' +
      "00000002 00 n 02 owl 0 hooter 0 000 | a night bird  \n",
  );
  expect(glosses.map(({ word, words }) => `${word}: ${words.join(" ")}`)).toEqual([
    "damp: a little wet",
    "moist: a little wet",
    "owl: a night bird",
    "hooter: a night bird",
  ]);
  const { train, dev } = splitDictionary(glosses, {
    seen: [glosses[0]],
    unseen: [glosses[1]],
    concepts: [glosses[2]],
  });
  expect([train, dev].map((items) => items.map(({ word }) => word).sort())).toEqual([
    ["damp", "owl"],
    ["hooter"],
  ]);
  expect((await loadDictionary("sample")).tests.unseen.length).toBeGreaterThan(0);
});
