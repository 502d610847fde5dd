import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { downloadBytes } from "./http";
import { startProxy, startServer } from "../server.testing";

const BODY = "a line of text\n".repeat(20);
const downloadText = async (url, options = {}) =>
  String(await downloadBytes(url, 1000, { retryDelaySeconds: 0, ...options }));

/** Starts a server that calls each of `failures` for one request, and then succeeds. */
function startFlakyServer(...failures) {
  return startServer((_, response) =>
    failures.length > 0 ? failures.shift()(response) : response.end(BODY),
  );
}

const sendStatus = (status, headers?) => (response) =>
  response.writeHead(status, headers).end("no");
const sendPrefix = (response, callback?) =>
  response.writeHead(200, { "Content-Length": BODY.length }).write(BODY.slice(0, 9), callback);

const FAILURES = [
  ["a 429", sendStatus(429)],
  ["a 503", sendStatus(503)],
  ["a reset before the headers", (response) => response.socket.resetAndDestroy()],
  ["a close in the body", (response) => sendPrefix(response, () => response.destroy())],
  ["a close in a chunked body", (response) => response.write("a", () => response.destroy())],
  ["a stall before the headers", () => {}],
  ["a stall in the body", (response) => sendPrefix(response)],
];

test.each(FAILURES)("a download is retried after %s", async (name, fail) => {
  const { url, requests } = await startFlakyServer(fail);
  const stallSeconds = name.includes("stall") ? 1 : 60;
  expect(await downloadText(url, { stallSeconds })).toBe(BODY);
  expect(requests).toHaveLength(2);
});

test("a download through HTTP_PROXY is retried after each kind of failure", async () => {
  const { url } = await startFlakyServer(...FAILURES.map(([, fail]) => fail));
  const proxy = await startProxy();
  vi.stubEnv("HTTP_PROXY", proxy.url);
  expect(await downloadText(`${url}/a`, { stallSeconds: 1 })).toBe(BODY);
  expect(proxy.requests).toEqual(Array(FAILURES.length + 1).fill(`${url}/a`));
});

test("a retry waits for Retry-After", async () => {
  const { url, server } = await startFlakyServer(sendStatus(429, { "Retry-After": "1" }));
  const requestTimes = [];
  server.on("request", () => requestTimes.push(performance.now()));
  await downloadText(url);
  expect(requestTimes[1] - requestTimes[0]).toBeGreaterThan(900);
});

test("a 404 is not retried", async () => {
  const { url, requests } = await startFlakyServer(sendStatus(404));
  await expect(downloadText(url)).rejects.toThrow("answered 404");
  expect(requests).toHaveLength(1);
});

test("redirects and Content-Encoding are followed", async () => {
  const { url, requests } = await startFlakyServer(
    sendStatus(302, { Location: "/moved" }),
    sendStatus(503),
    (response) => response.writeHead(200, { "Content-Encoding": "gzip" }).end(gzipSync(BODY)),
  );
  expect(await downloadText(url)).toBe(BODY);
  expect(requests).toEqual(["/", "/moved", "/moved"]);
});

test("NO_PROXY bypasses the proxy", async () => {
  const [{ url }, proxy] = [await startFlakyServer(), await startProxy()];
  vi.stubEnv("HTTP_PROXY", proxy.url);
  vi.stubEnv("NO_PROXY", "127.0.0.1");
  expect(await downloadText(url)).toBe(BODY);
  expect(proxy.requests).toEqual([]);
});

test("an https: URL is tunnelled through HTTPS_PROXY, and a stalled tunnel is retried", async () => {
  const [origin, proxy] = [await startFlakyServer(), await startProxy()];
  const targets = [];
  proxy.server.on("connect", (request, socket) => {
    socket.on("error", () => {}).on("end", () => socket.end());
    if (targets.push(request.url) > 1) socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  vi.stubEnv("HTTPS_PROXY", proxy.url);
  const { host } = new URL(origin.url);
  await expect(downloadText(`https://${host}`, { stallSeconds: 1 })).rejects.toThrow("403");
  expect(targets).toEqual([host, host]);
});

test("a malformed proxy setting is named", async () => {
  const { url } = await startFlakyServer();
  vi.stubEnv("HTTP_PROXY", "127.0.0.1:1");
  await expect(downloadText(url)).rejects.toThrow("HTTP_PROXY and HTTPS_PROXY must be URLs");
});

test("the client is loaded lazily, and leaves the global fetch unchanged", async () => {
  const [{ url }, proxy] = [await startFlakyServer(), await startProxy()];
  vi.stubEnv("HTTP_PROXY", proxy.url);
  const script = `
    require("treelab/study");
    console.log(Object.keys(require.cache).some((path) => path.includes("undici")));
    require("../../dist/datasets/catalog/http").downloadBytes("${url}/data", 1000).then(async () => {
      const { Dispatcher, getGlobalDispatcher } = require("undici");
      console.log(getGlobalDispatcher() instanceof Dispatcher, (await fetch("${url}/user")).status);
    });`;
  const { stdout } = await promisify(execFile)(process.execPath, ["--eval", script], {
    cwd: __dirname,
  });
  expect(stdout).toBe("false\nfalse 200\n");
  expect(proxy.requests).toEqual([`${url}/data`]);
});
