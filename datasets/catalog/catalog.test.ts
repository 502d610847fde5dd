import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test, vi } from "vitest";
import {
  catalog,
  checkDataAvailable,
  loadBracketTreebank,
  loadTreebank,
  readDataFile,
  withDev,
} from "..";
import { createScratchDirectory } from "../scratch.testing";

const mirror = join(__dirname, "../../../shared/data");
const getSizes = ({ train, dev, test }) => [train.length, dev.length, test.length];

test("a wrong name or loader gets a suggestion", async () => {
  createScratchDirectory();
  await expect(loadTreebank("ud-en-ewy")).rejects.toThrow('Did you mean "ud-en-ewt"?');
  await expect(loadTreebank("ewt")).rejects.toThrow('Did you mean "ud-en-ewt"?');
  await expect(loadTreebank("__proto__")).rejects.toThrow("not a treebank in the catalog");
  await expect(loadTreebank("ptb-sample")).rejects.toThrow("loadBracketTreebank");
  await expect(loadTreebank("snli")).rejects.toThrow("readDataFile");
  await expect(loadTreebank("conll2007-nltk")).rejects.toThrow("conll2007-nltk:eu");
  await expect(readDataFile("snli", "s1.dew")).rejects.toThrow('Did you mean "s1.dev"?');
});

describe.skipIf(!existsSync(mirror))("with a full mirror", () => {
  beforeEach(() => {
    createScratchDirectory();
    vi.stubEnv("TREELAB_MIRROR", mirror);
  });

  test("the catalog pins every file of the mirror's manifest", () => {
    const { datasets } = JSON.parse(readFileSync(join(mirror, "manifest.json"), "utf8"));
    const expected = datasets.flatMap((set) =>
      set.files.map(({ repo = set.repo, commit = set.commit, path, local, split, sha256, bytes }) =>
        [
          local.replace(/\.gz$/, ""),
          split,
          `https://raw.githubusercontent.com/${repo}/${commit}/${path}`,
          sha256,
          bytes,
        ].join(),
      ),
    );
    const actual = catalog.flatMap(({ id, files }) =>
      files.map(({ name, split, url, sha256, bytes }) =>
        [`${id}/${name}`, split, url, sha256, bytes].join(),
      ),
    );
    expect(actual.sort()).toEqual(expected.sort());
  });

  test("data is available, and raw files can be read", async () => {
    expect(await checkDataAvailable()).toBe(true);
    const labels = Buffer.from(await readDataFile("snli", "labels.dev")).toString();
    expect(labels.trim().split("\n")).toHaveLength(9842);
  });

  test("both WSJ samples split at file 159, and dev is held out from train", async () => {
    const treebank = await loadTreebank("ptb-sample-dependency");
    expect(getSizes(treebank)).toEqual([3396, 0, 518]);
    expect(treebank.train.at(-1).origin.source).toMatch(/wsj_0159\.dp$/);
    expect(getSizes(withDev(treebank))).toEqual([3056, 340, 518]);
    expect((await loadBracketTreebank("ptb-sample")).test).toHaveLength(518);
  });

  test("a treebank without a training file splits its dev file, with a note", async () => {
    const treebank = await loadTreebank("ud-da-ddt");
    expect(getSizes(treebank)).toEqual([508, 56, 565]);
    expect(treebank.note).toMatch(/no training file/);
  });

  test("the Latin-1 Basque archive is decoded", async () => {
    const { test: sentences } = await loadTreebank("conll2007-nltk:eu");
    expect(sentences).toHaveLength(580);
    expect(sentences.some(({ words }) => words.some(({ form }) => form.includes("ñ")))).toBe(true);
  });
});
