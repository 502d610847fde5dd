import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import {
  loadBracketSplits,
  loadBracketTreebank,
  loadSplits,
  loadTreebank,
  recordingData,
} from "..";
import { getDataset } from "../catalog/catalog";
import { computeSha256 } from "../../lib/platform/hash";
import { formatOneWordSentences, createScratchDirectory } from "../scratch.testing";
import { startServer } from "../server.testing";

/** Replaces the files of a catalog dataset, and serves them from a loopback mirror. */
async function serveDataset(id, contents) {
  createScratchDirectory();
  const dataset = getDataset(id);
  const { files } = dataset;
  onTestFinished(() => void (dataset.files = files));
  dataset.files = Object.entries(contents).map(([name, text]) => {
    return {
      name,
      split: name.split(".")[0],
      url: "",
      sha256: computeSha256(text),
      bytes: text.length,
    };
  });
  const requestedNames = [];
  const { url } = await startServer((request, response) => {
    const name = request.url.slice(`/${id}/`.length, -".gz".length);
    requestedNames.push(name);
    response.end(gzipSync(contents[name]));
  });
  vi.stubEnv("TREELAB_MIRROR", url);
  return requestedNames;
}

test("only the files that contain the requested trees are downloaded", async () => {
  const names = ["train.1", "train.2", "train.3", "dev.1", "test.1", "test.2"];
  const contents = names.map((name) => [name, `(S (N ${name}a))\n(S (N ${name}b))\n`]);
  const requestedNames = await serveDataset("craft-const", Object.fromEntries(contents));
  const selected = await recordingData(() =>
    loadBracketSplits("craft-const", { train: 3, test: Infinity }),
  );
  expect(requestedNames.sort()).toEqual(["test.1", "test.2", "train.1", "train.2"]);
  const whole = await recordingData(() => loadBracketTreebank("craft-const"));
  expect(selected.value).toEqual({ train: whole.value.train.slice(0, 3), test: whole.value.test });
  expect(selected.sources).toEqual(whole.sources);
});

test("an unused split is not downloaded, and each caller gets a copy", async () => {
  const requestedNames = await serveDataset("ud-en-gum", {
    "train.conllu": formatOneWordSentences("a", "b"),
    "dev.conllu": formatOneWordSentences("c"),
    "test.conllu": formatOneWordSentences("d"),
  });
  (await loadSplits("ud-en-gum", { train: 1 })).train[0].words[0].form = "modified";
  const { train } = await loadSplits("ud-en-gum", { train: 5 });
  expect(requestedNames).toEqual(["train.conllu"]);
  expect(train).toEqual((await loadTreebank("ud-en-gum")).train);
});

test("a split that is derived from another file has the same sentences", async () => {
  await serveDataset("ud-da-ddt", {
    "dev.conllu": formatOneWordSentences(..."abcdefghij"),
    "test.conllu": formatOneWordSentences("k"),
  });
  const { train, dev } = await loadTreebank("ud-da-ddt");
  expect(await loadSplits("ud-da-ddt", { train: 4, dev: Infinity })).toEqual({
    train: train.slice(0, 4),
    dev,
  });
});

test("an unknown split, an invalid limit or the wrong loader is rejected", async () => {
  createScratchDirectory();
  await expect(loadSplits("sample", { tarin: 1 })).rejects.toThrow('"train"');
  await expect(loadSplits("sample", { train: -1 })).rejects.toThrow("train must be");
  await expect(loadSplits("craft-const", { train: 1 })).rejects.toThrow("loadBracketTreebank");
});
