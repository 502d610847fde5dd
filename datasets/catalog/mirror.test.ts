import { readFileSync, readdirSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { DataUnavailableError, fetchFile } from "./download";
import { computeSha256 } from "../../lib/platform/hash";
import { mirrorDataset } from "./mirror";
import { fetchPackaged, packagedDatasets } from "./packaged";
import { createScratchDirectory } from "../scratch.testing";

const createCatalogFile = (name) => ({
  name,
  split: "train",
  url: "",
  sha256: computeSha256(name),
  bytes: 9,
});
const files = ["train/a.txt", "b.zip"].map(createCatalogFile);
const dataset = { id: "set", licence: "CC0", citation: "A test.", files };
const SOURCE = {
  ".mirror/set/train/a.txt.gz": gzipSync("train/a.txt"),
  ".mirror/set/b.zip": "b.zip",
};

test("a mirror serves what was written to it, and only missing or corrupt files are written again", async () => {
  const { path, write } = createScratchDirectory(SOURCE);
  const mirror = path("shared drive");
  expect(await mirrorDataset(dataset, mirror)).toMatchObject({ written: 2 });
  expect(await mirrorDataset(dataset, mirror)).toMatchObject({ written: 0 });
  write("shared drive/set/b.zip", "damaged");
  expect(await mirrorDataset(dataset, mirror)).toMatchObject({ written: 1 });
  for (const file of files)
    expect(String(await fetchFile("set", file, { mirror }))).toBe(file.name);
  expect(readFileSync(path("shared drive/set/SOURCE.txt"), "utf8")).toBe("A test.\nLicence: CC0\n");
});

test("a file with the wrong hash is not written to a mirror", async () => {
  const { path } = createScratchDirectory({
    ...SOURCE,
    ".mirror/set/b.zip": "other",
    "out/mine": "",
  });
  await expect(mirrorDataset(dataset, path("out"))).rejects.toThrow(DataUnavailableError);
  expect(readdirSync(path("out"))).toEqual(["mine"]);
});

test("word vectors are copied from one user's cache to a mirror that serves another", async () => {
  const { glove } = packagedDatasets;
  const originalFiles = glove.files;
  onTestFinished(() => void (glove.files = originalFiles));
  glove.files = [createCatalogFile("words")];
  const { path } = createScratchDirectory({ ".cache/data/glove/words": "words" });
  vi.stubEnv("npm_config_offline", "true");
  await mirrorDataset(glove, path("out"));
  vi.stubEnv("TREELAB_CACHE", path("another cache"));
  vi.stubEnv("TREELAB_MIRROR", path("out"));
  expect(String(await fetchPackaged(glove))).toBe("words");
});
