import { basename } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { sweep } from "../../lib/study";
import { downloadFiles, FILE_NAMES, WORKER_COUNT } from "./download-study.testing";
import { createScratchDirectory } from "../scratch.testing";
import { startProxy, startServer } from "../server.testing";

test("the workers of a sweep download each file once, through a proxy and despite failures", async () => {
  createScratchDirectory();
  const failures = {
    a: (response) => response.writeHead(429, { "Retry-After": "1" }).end(),
    b: (response) => response.writeHead(503).end(),
    c: (response) => response.write("x", () => response.destroy()),
  };
  const requestedNames = [];
  const { url } = await startServer((request, response) => {
    const name = basename(request.url, ".gz");
    if (failures[name] && !requestedNames.includes(name)) failures[name](response);
    else setTimeout(() => response.end(gzipSync(name)), 200);
    requestedNames.push(name);
  });
  const proxy = await startProxy();
  vi.stubEnv("TREELAB_MIRROR", url);
  vi.stubEnv("HTTP_PROXY", proxy.url);
  vi.stubEnv("TREELAB_WORKERS", String(WORKER_COUNT));

  const rows = await sweep(downloadFiles, { seed: [1, 2, 3] });
  expect(rows.map(({ text }) => text)).toEqual(Array(3).fill(FILE_NAMES.join("")));
  expect(new Set(rows.map(({ pid }) => pid)).size).toBe(WORKER_COUNT);
  expect(requestedNames.sort()).toEqual([...FILE_NAMES, ...Object.keys(failures)].sort());
  expect(proxy.requests).toHaveLength(requestedNames.length);
});
