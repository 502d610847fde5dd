import { expect, test } from "vitest";
import { loadWordVectors, selectVectors } from "..";
import { createScratchDirectory } from "../scratch.testing";

const VECTORS = "3 2\r\nconstructor 1 -2.5 \r\nat home 3e-1 4\n7 5 6\nconstructor 0 0\n";

test("word vectors are read with or without a header", async () => {
  createScratchDirectory({
    "a.vec": VECTORS,
    "b.txt": "a 1 2\nb 3\n",
    "c.txt": "a 1 2\nb 3 x\n",
    "d.txt": "a 1\nb 0.5 0.5",
  });
  const vectors = await loadWordVectors("a.vec");
  const values = Float32Array.of(1, -2.5, 0.3, 4, 5, 6);
  expect(vectors).toEqual({ words: ["constructor", "at home", "7"], dimensions: 2, values });
  expect(selectVectors(vectors, ["7", "absent"])).toEqual({
    words: ["7"],
    dimensions: 2,
    values: values.slice(4),
  });
  await expect(loadWordVectors("b.txt")).rejects.toThrow(/b\.txt:2: expected a word and 2 numbers/);
  await expect(loadWordVectors("c.txt")).rejects.toThrow(/c\.txt:2: "x" is not a number/);
  await expect(loadWordVectors("d.txt")).rejects.toThrow(/d\.txt:2: .* found 2/);
});
