import fc from "fast-check";
import { parseBrackets } from "./formats/bracket-reader";
import { formatBrackets } from "./formats/bracket-writer";
import { sentenceOf } from "./sentence";
import type { Tree } from "./tree";

export const PROPERTY_OPTIONS = { seed: 1, numRuns: 300 };

/** CoNLL text from rows whose fields are separated by spaces; `~` is a space within a field. */
export const formatRows = (...lines: string[]) =>
  lines
    .map(
      (line) =>
        `${line.startsWith("# ") ? line : line.replaceAll(" ", "\t").replaceAll("~", " ")}\n`,
    )
    .join("");

export const formatRow = (id: number | string, head: number | string = "_", form = "w") =>
  `${id} ${form} _ _ _ _ ${head} _ _ _`;

/** Has comments, ranges, empty nodes, and forms that resemble CoNLL syntax. */
export const CONLLU = formatRows(
  "# sent_id = 1",
  "# text = # can't 10 000 _ ",
  formatRow("0.1"),
  "1 # # SYM NN _ 2 nsubj 2:nsubj _",
  formatRow("2-3", "_", "can't"),
  "2 ca can AUX MD VerbForm=Fin 0 root 0:root _",
  formatRow(3, 2, "n't"),
  formatRow(4, 2, "10~000"),
  formatRow(5, 2, "_"),
  ...Array.from({ length: 10 }, (_, k) => formatRow(`5.${k + 1}`, "_", `e${k + 1}`)),
  "",
  formatRow(1, "_", "__proto__"),
  "",
);
export const DIALECT_SAMPLES = {
  conllx: formatRows("1 Ja ja I ITJ a|b~c 0 ROOT 2 MOD", "2 komm kommen V VVIMP _ 0 ROOT _ _", ""),
  conll2009: formatRows(
    "1 Owls owl owls NNS NN pl sg 2 0 SBJ ROOT _ _ A0",
    "2 hunt hunt hunt VBP NN _ _ 0 1 ROOT NMOD Y hunt.01 _",
    "",
  ),
  corenlp: formatRows("1 Owls owl NNS ANIMAL 2 nsubj", "2 sing _ VBP _ 0 ROOT", ""),
  malt: formatRows("#\t#\t2", "5 CD 0", ""),
};

/** `heads[0]` is the head of word 1. */
export const createSentence = (heads: (number | null)[]) =>
  sentenceOf(heads.map((head, i) => ({ form: `w${i + 1}`, head })));

export const parseTree = (text: string) => parseBrackets(text)[0];
export const formatTree = (root: Tree) => formatBrackets([root]).trimEnd();

/** The heads of a random forest, from word 1: each word attaches to one generated before it. */
export const headsArbitrary = fc
  .array(fc.tuple(fc.nat(), fc.nat()), { minLength: 1, maxLength: 9 })
  .map((samples) => {
    const order = [...samples.keys()].sort((a, b) => samples[a][0] - samples[b][0]);
    const heads: number[] = [];
    order.forEach((word, k) => (heads[word] = (order[(samples[word][1] % (k + 1)) - 1] ?? -1) + 1));
    return heads;
  });

export function createTreeArbitrary(labels: string[], words = ["a"]) {
  const label = fc.constantFrom(...labels);
  const leaf = fc.record(
    { label, children: fc.tuple(fc.constantFrom(...words)) },
    { noNullPrototype: true },
  );
  const createLevel = (depth: number): fc.Arbitrary<Tree> =>
    depth === 0
      ? leaf
      : fc.oneof(leaf, {
          weight: 3,
          arbitrary: fc.record(
            { label, children: fc.array(createLevel(depth - 1), { minLength: 1, maxLength: 4 }) },
            { noNullPrototype: true },
          ),
        });
  return createLevel(3);
}
