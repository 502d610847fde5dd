import { truncateSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { loadTreebank } from "..";
import { createScratchDirectory } from "../scratch.testing";
import { MAX_FILE_BYTES, readUserFile } from "./read-file";

test("a file is read up to its limit, whether or not it is gzipped", async () => {
  const text = "a".repeat(1000);
  const { path } = createScratchDirectory({ plain: text, "small.gz": gzipSync(text) });
  for (const name of ["plain", "small.gz"]) {
    expect(String(await readUserFile(path(name), 1000))).toBe(text);
    await expect(readUserFile(path(name), 999)).rejects.toThrow(`${name} exceeds the limit`);
  }
});

test("files that exceed the treebank's limit together are rejected", async () => {
  const names = ["a.conllu", "b.conllu", "c.conllu"];
  const { path } = createScratchDirectory(Object.fromEntries(names.map((name) => [name, ""])));
  for (const name of names) truncateSync(path(name), 0.8 * MAX_FILE_BYTES);
  await expect(loadTreebank("*.conllu")).rejects.toThrow(
    /c.conllu, the treebank exceeds its limit/,
  );
});

test("a treebank over the limit is rejected by name", async () => {
  const { path } = createScratchDirectory({ "huge.conllu": "" });
  truncateSync(path("huge.conllu"), MAX_FILE_BYTES + 1);
  await expect(loadTreebank("huge.conllu")).rejects.toThrow(
    /huge.conllu exceeds the limit of 500 MB/,
  );
});
