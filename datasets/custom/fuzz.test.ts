import fc from "fast-check";
import { test } from "vitest";
import { loadLabelled, loadWordVectors } from "..";
import { createScratchDirectory } from "../scratch.testing";

const TABLE =
  'id,Text,Label\r\n1,"Dull, isn\'t it?",bad\r\n,,\r\n2,"A ""fine""\nfilm",__proto__\r\n';
const OTHER = "text,label\nso so,bad\n";
const VECTORS = "3 2\r\nconstructor 1 -2.5 \r\nat home 3e-1 4\n7 5 6\nconstructor 0 0\n";

test.each([
  {
    text: TABLE,
    isValid: async () =>
      (await loadLabelled("train=f,test=other.csv")).train.every(
        ({ words, label }) => words.length > 0 && label !== "",
      ),
  },
  {
    text: VECTORS,
    isValid: async () => (await loadWordVectors("f")).values.every(Number.isFinite),
  },
])("edited file %# is read as valid data or rejected by name", async ({ text, isValid }) => {
  const { write, path } = createScratchDirectory({ "other.csv": OTHER });
  const piece = fc.constantFrom("", ...'\t\n\r ",;-.09é\0\u00a0\uFEFF', "1e99");
  const edits = fc.array(fc.tuple(fc.nat(text.length), fc.nat(3), piece), { maxLength: 3 });
  const property = fc.asyncProperty(edits, async (list) => {
    write(
      "f",
      list.reduce(
        (old, [start, length, inserted]) =>
          old.slice(0, start) + inserted + old.slice(start + length),
        text,
      ),
    );
    return isValid().catch((error: Error) => error.message.startsWith(path("f")));
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
