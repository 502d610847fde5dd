import { readdirSync, truncateSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createScratchDirectory } from "../../datasets/scratch.testing";
import {
  decodeModel,
  encodeModel,
  listCustomComponents,
  readModelFile,
  restoreComponents,
  writeModelFile,
} from "./model-file";

const roundTrip = (data) => decodeModel(encodeModel({ kind: "test", data })).data;

test("any plain data round-trips exactly", () => {
  const data = fc.anything({
    key: fc.oneof(fc.string(), fc.constantFrom("$", "__proto__", "toJSON")),
    withMap: true,
    withSet: true,
    withTypedArray: true,
    withNullPrototype: true,
    withUnicodeString: true,
  });
  fc.assert(
    fc.property(data, (value) => void expect(roundTrip(value)).toEqual(value)),
    { seed: 1, numRuns: 500 },
  );
});

test("a view is saved without the rest of its buffer, and __proto__ is a word", () => {
  const view = Float64Array.of(1, -Infinity, -0, 4).subarray(1, 3);
  const loaded = roundTrip({ ["__proto__"]: view });
  expect(Object.entries(loaded)).toEqual([["__proto__", Float64Array.of(-Infinity, -0)]]);
});

test("a sparse table has a file size in proportion to its weights", () => {
  const weights = new Float32Array(2 ** 22);
  for (let i = 1; i <= 40_000; i++) weights[Math.imul(i * i, 0x9e3779b1) >>> 10] = Math.sin(i);
  expect(encodeModel({ kind: "test", data: weights }).length).toBeLessThan(40_000 * 12);
});

test("a file of format 1 still opens", () => {
  const saved = Buffer.from(
    "dHJlZWxhYiBtb2RlbCAxCh+LCAAAAAAABAOrVsrOzEtRslIqSS0uUdJRSkksSVSyqlZKy8nPLwIxVJSsopXySnOTUouUdJR0PfPSMvMySyqVYmt1lMpTM9MzSorhytxy8hNLjI0ci4oSK5V0LEBKMlMQ0r6JBUo60dFKiUo6BrGxsbW1tVwMDAfsGRgYHABLRrLkhwAAAA==",
    "base64",
  );
  expect(decodeModel(saved)).toEqual({
    kind: "test",
    data: { floor: -Infinity, weights: Float32Array.of(1.5, 2), ids: new Map([["a", 0]]) },
  });
});

test("truncated, damaged, foreign and newer files are rejected by name", async () => {
  const bytes = Buffer.from(encodeModel({ kind: "test", data: Float64Array.of(1, 2, 3) }));
  for (let end = 0; end < bytes.length; end++) {
    expect(() => decodeModel(bytes.subarray(0, end), "cut.model")).toThrow(/^cut.model is/);
  }
  const { path } = createScratchDirectory({
    damaged: bytes.map((byte, i) => (i === 40 ? byte ^ 1 : byte)),
    foreign: '{"kind": "dmv"}',
    newer: "treelab model 2\n",
  });
  await expect(readModelFile(path("damaged"))).rejects.toThrow(/damaged is truncated or damaged/);
  await expect(readModelFile(path("foreign"))).rejects.toThrow(/foreign is not a treelab model/);
  await expect(readModelFile(path("newer"))).rejects.toThrow(/newer is from a newer treelab/);
});

test("a file past the limit is rejected unread", async () => {
  const { path } = createScratchDirectory({ huge: "treelab model 1\n" });
  truncateSync(path("huge"), 2e9 + 1);
  await expect(readModelFile(path("huge"))).rejects.toThrow(/huge is past the limit/);
});

test("a save that fails leaves the earlier file", async () => {
  const { path } = createScratchDirectory();
  await writeModelFile(path("new", "a"), { kind: "test", data: 1 });
  const withCode = { kind: "test", data: { features: () => [] } };
  await expect(writeModelFile(path("new", "a"), withCode)).rejects.toThrow(
    '"features" is a Function',
  );
  expect(await readModelFile(path("new", "a"))).toEqual({ kind: "test", data: 1 });
  expect(readdirSync(path("new"))).toEqual(["a"]);
});

test("a custom component must be passed again", () => {
  const defaults = { features: () => 1, decoder: () => 2 };
  const features = () => 3;
  const file = {
    kind: "graph",
    data: 0,
    ownParts: listCustomComponents({ ...defaults, features }, defaults),
  };
  expect(() => restoreComponents(file, defaults)).toThrow("loadModel(path, { features })");
  expect(restoreComponents(file, defaults, { features })).toEqual({ ...defaults, features });
});
