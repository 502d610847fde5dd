import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { loadCompressions, loadSample, readDataFile } from "..";
import { createScratchDirectory } from "../scratch.testing";

const mirror = join(__dirname, "../../../shared/data");

test("a sample's compressions are its keep labels, subsampled evenly", async () => {
  const { train, dev } = await loadCompressions("sample", { most: 200 });
  expect([train.length, dev.length]).toEqual([200, 150]);
  const { sentence, keep } = loadSample().train[997];
  expect(train.at(-1)).toEqual({ ...sentence, keep });
});

test("a wrong name or size is rejected", async () => {
  await expect(loadCompressions("ud-en-ewt")).rejects.toThrow("google-compression");
  await expect(loadCompressions("sample", { most: 0 })).rejects.toThrow("an integer");
});

test.skipIf(!existsSync(mirror))("the decoded IDs match the plain-text test files", async () => {
  createScratchDirectory();
  vi.stubEnv("TREELAB_MIRROR", mirror);
  const { words, keep } = (await loadCompressions("google-compression", { most: 10_000 })).test[2];
  const readPlainLine = async (name) =>
    Buffer.from(await readDataFile("google-compression", name))
      .toString()
      .split("\n")[2]
      .trim();
  const joinColumn = (column, list = words) => list.map((word) => word[column]).join(" ");
  expect(joinColumn("xpos")).toBe(await readPlainLine("test_pos.txt"));
  expect(joinColumn("deprel")).toBe(await readPlainLine("test_dep.txt"));
  expect(
    joinColumn(
      "form",
      words.filter((_, i) => keep[i]),
    ),
  ).toBe((await readPlainLine("test_labels.txt")).toLowerCase());
});
