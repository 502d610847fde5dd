import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, readdirSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { DataUnavailableError, checkDataAvailable } from "..";
import { fetchFile, runAvailabilityProbe } from "./download";
import { computeSha256 } from "../../lib/platform/hash";
import { createScratchDirectory } from "../scratch.testing";
import { startServer } from "../server.testing";

const content = Buffer.from("a line of text\n".repeat(200));
const gzipped = gzipSync(content);
const file = {
  name: "a.txt",
  split: "train",
  url: "",
  sha256: computeSha256(content),
  bytes: content.length,
};

async function startMirror(respond) {
  const scratch = createScratchDirectory();
  const { url, requests, server } = await startServer((_, response) => respond(response));
  vi.stubEnv("TREELAB_MIRROR", `${url}/data/`);
  return { ...scratch, url, requests, server };
}

test("a file downloads once, and again only if its cached copy is corrupt", async () => {
  const { requests, write } = await startMirror((response) => response.end(gzipped));
  expect(await fetchFile("set", file)).toEqual(content);
  expect(await fetchFile("set", file)).toEqual(content);
  expect(requests).toEqual(["/data/set/a.txt.gz"]);
  write(".cache/data/set/a.txt", "damaged");
  expect(await fetchFile("set", file)).toEqual(content);
  expect(requests).toHaveLength(2);
});

test("without a mirror, a file is downloaded uncompressed from its URL, and verified", async () => {
  const responses = [Buffer.from("other"), content];
  const { requests, url, path } = await startMirror((response) => response.end(responses.shift()));
  const download = () => fetchFile("set", { ...file, url: `${url}/origin/a.txt` }, { mirror: "" });
  await expect(download()).rejects.toThrow(/origin\/a\.txt: the SHA-256/);
  expect([await download(), await download()]).toEqual([content, content]);
  expect(requests).toEqual(["/origin/a.txt", "/origin/a.txt"]);
  expect(readFileSync(path(".cache/data/set/a.txt"))).toEqual(content);
});

const half = gzipped.subarray(0, 20);
test.each([
  [
    "a wrong hash",
    (response) => response.end(gzipSync("other")),
    /SHA-256 of a.txt is \w+, expected/,
  ],
  ["a truncated file", (response) => response.end(half), /unexpected end/],
  ["a dropped connection", (response) => response.write(half, () => response.destroy()), /closed/],
  ["a 404", (response) => response.writeHead(404).end(), /answered 404/],
  ["a persistent 429", (response) => response.writeHead(429).end(), /429 after 8 attempts/],
  ["no response", () => {}, /timed out/],
  ["a stall half way", (response) => response.write(half), /timed out/],
  ["an oversized body", (response) => response.end(Buffer.alloc(1e6)), /exceeds the limit/],
])("%s is rejected with its cause, and leaves no file", async (_, respond, cause) => {
  const { path, url } = await startMirror(respond);
  const stallSeconds = cause.test("timed out") ? 0.1 : 60;
  const error = await fetchFile("set", file, { stallSeconds, retryDelaySeconds: 0 }).catch(
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(DataUnavailableError);
  expect(error.message).toContain(`${url}/data/set/a.txt.gz`);
  expect(error.message).toMatch(cause);
  expect(readdirSync(path(".cache/data/set"))).toEqual([]);
});

test("concurrent downloads make one request and leave one complete file", async () => {
  const { path, requests } = await startMirror((response) =>
    response.write(half, () => response.end(gzipped.subarray(20))),
  );
  const copies = await Promise.all([1, 2, 3, 4].map(() => fetchFile("set", file)));
  expect(copies).toEqual([content, content, content, content]);
  expect(requests).toHaveLength(1);
  expect(readdirSync(path(".cache/data/set"))).toEqual(["a.txt"]);
  expect(readFileSync(path(".cache/data/set/a.txt"))).toEqual(content);
});

test("a mirror directory is the only source, and is verified", async () => {
  const { write } = createScratchDirectory({ ".cache/data/set/a.txt": content });
  await expect(fetchFile("set", file)).rejects.toThrow(
    /\.mirror.*no such file.*TREELAB_MIRROR is set/,
  );
  write(".mirror/set/a.txt.gz", gzipSync("other"));
  await expect(fetchFile("set", file)).rejects.toThrow(/SHA-256/);
  write(".mirror/set/a.txt.gz", gzipped);
  expect(await fetchFile("set", file)).toEqual(content);
});

test("a download whose process is killed does not block the next one", async () => {
  const { requests, server } = await startMirror((response) => {
    if (requests.length > 1) response.end(gzipped);
  });
  const script = `require("../../dist/datasets/catalog/download").fetchFile("set", ${JSON.stringify(file)})`;
  const child = spawn(process.execPath, ["--eval", script], { cwd: __dirname });
  onTestFinished(() => void child.kill());
  await once(server, "request");
  const pendingDownload = fetchFile("set", file);
  child.kill("SIGKILL");
  expect(await pendingDownload).toEqual(content);
  expect(requests).toHaveLength(2);
});

test("the probe prints why an empty directory or a closed port has no data", async () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const { server, directory } = await startMirror(() => {});
  await new Promise((resolve) => server.close(resolve));
  expect(await checkDataAvailable()).toBe(false);
  expect(warn).toHaveBeenLastCalledWith(expect.stringContaining("ECONNREFUSED"));
  vi.stubEnv("TREELAB_MIRROR", directory);
  expect(await checkDataAvailable()).toBe(false);
  expect(warn).toHaveBeenLastCalledWith(expect.stringContaining("no such file"));
});

const runProbe = () =>
  runAvailabilityProbe((options) => fetchFile("set", file, { ...options, retryDelaySeconds: 0 }));

test("the probe succeeds after a 429 and a first byte that takes 4.5 seconds", async () => {
  const { requests } = await startMirror((response) => {
    if (requests.length === 1) response.writeHead(429).end();
    else setTimeout(() => response.end(gzipped), 4500);
  });
  expect(await runProbe()).toBe(true);
});

test("the probe throws if the server stays rate-limited", async () => {
  await startMirror((response) => response.writeHead(429).end());
  await expect(runProbe()).rejects.toThrow("answered 429");
});
