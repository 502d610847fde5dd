import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { renameWithRetrySync } from "../../platform/atomic-file";
import { replaceFiles } from "./replace-files";

vi.mock("../../platform/atomic-file", async (importOriginal) => {
  const original = await importOriginal();
  return { ...original, renameWithRetrySync: vi.fn(original.renameWithRetrySync) };
});

test.each([0, 1, 2, 3])("all changes are rolled back if rename %i fails", (failingIndex) => {
  const directory = mkdtempSync(join(tmpdir(), "treelab-replace-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const [replaced, deleted, created] = ["a", "b", "c"].map((name) => join(directory, name));
  for (const path of [replaced, deleted]) writeFileSync(path, "old");
  const rename = renameWithRetrySync.getMockImplementation();
  for (let i = 0; i < failingIndex; i++) renameWithRetrySync.mockImplementationOnce(rename);
  renameWithRetrySync.mockImplementationOnce(() => {
    throw new Error("EIO");
  });
  const changes = new Map().set(replaced, "new").set(deleted, null).set(created, "new");
  expect(() => replaceFiles(changes)).toThrow(/^Cannot write .*: EIO$/);
  expect(readdirSync(directory)).toEqual(["a", "b"]);
  expect([replaced, deleted].map((path) => readFileSync(path, "utf8"))).toEqual(["old", "old"]);
});
