import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, onTestFinished, test } from "vitest";
import { runJob, sweep, useScale } from ".";
import { formatOneWordSentences, createScratchDirectory } from "../../datasets/scratch.testing";
import { seededRandom } from "../math";
import { bundleJob } from "./bundle/bundle";
import {
  countBoth,
  countOnce,
  sampleValue,
  retainMemory,
  getPid,
  simulateFailure,
  trainParser,
  trainPruner,
} from "./study.testing";
import { waitForProcessExit, readLog, omitTimings, captureProgress } from "./sweep.testing";

afterEach(() => useScale("quick"));

test("rows come in the grid's order, the same from any number of workers", async () => {
  const grid = { shift: [0, 10], seed: [1, 2] };
  createScratchDirectory();
  const captured = captureProgress();
  const rows = await sweep(sampleValue, grid, { workers: 2 });
  expect(rows.map(({ shift, seed }) => [shift, seed])).toEqual([
    [0, 1],
    [0, 2],
    [10, 1],
    [10, 2],
  ]);
  expect(rows[3]).toEqual({
    shift: 10,
    seed: 2,
    value: seededRandom(2).uniform() + 10,
    floor: -Infinity,
    scale: "quick",
    cpuSeconds: expect.any(Number),
  });
  expect(captured.progress).toMatchObject({ label: "sampleValue", done: 4, total: 4 });
  expect(captured.progress.curves).toContainEqual({
    settings: { shift: 10, seed: 1 },
    points: [{ epoch: 1 }, { epoch: 2 }],
  });
  expect(captured.provenance).toEqual({
    job: "sampleValue",
    scale: "quick",
    runs: 4,
    seeds: [1, 2],
    data: [],
  });
  createScratchDirectory();
  expect(omitTimings(await sweep(sampleValue, grid, { workers: 1 }))).toEqual(omitTimings(rows));
});

test("only new settings, corrupt entries and another scale are computed", async () => {
  const scratch = createScratchDirectory();
  const first = await sweep(sampleValue, [{ seed: 1, shift: 0 }]);
  expect(await sweep(sampleValue, [{ shift: 0, seed: 1 }])).toEqual(first);
  expect(readLog(scratch)).toEqual(["sampleValue 1"]);

  const entry = join(".cache/results", readdirSync(scratch.path(".cache/results"))[0]);
  scratch.write(entry, readFileSync(scratch.path(entry)).subarray(0, -3));
  await sweep(sampleValue, { seed: [1, 2, 2], shift: [0] });
  expect(readLog(scratch).sort()).toEqual(["sampleValue 1", "sampleValue 1", "sampleValue 2"]);

  useScale("full");
  expect(await sweep(sampleValue, [{ seed: 1, shift: 0 }])).toMatchObject([{ scale: "full" }]);
});

test("workers are other processes, reused between sweeps", async () => {
  createScratchDirectory();
  const [{ pid }] = await sweep(getPid, { run: [1] }, { workers: 1 });
  expect(pid).not.toBe(process.pid);
  expect(await sweep(getPid, { run: [2] }, { workers: 1 })).toMatchObject([{ pid }]);
});

test("idle workers exit when a sweep needs another pool", async () => {
  createScratchDirectory();
  const [{ pid }] = await sweep(getPid, { run: [1] }, { workers: 1 });
  await sweep(getPid, { run: [2] }, { workers: 2 });
  await waitForProcessExit(pid);
});

test("a worker is replaced when its heap exceeds the limit", async () => {
  createScratchDirectory();
  const getWorkerPid = async (run, workers) =>
    (await sweep(retainMemory, { run: [run] }, { workers }))[0].pid;
  expect(await getWorkerPid(1, 2)).toBe(await getWorkerPid(2, 2));
  expect(await getWorkerPid(3, 8)).not.toBe(await getWorkerPid(4, 8));
});

test("a needed job runs once for two workers and a direct call, until its data changes", async () => {
  const scratch = createScratchDirectory({ "a.conllu": formatOneWordSentences("a") });
  const sweepBytes = async () =>
    (await sweep(trainParser, { seed: [1, 2] }, { workers: 2 })).map(({ byte }) => byte);
  const readModel = async () => [
    ...(await runJob(trainPruner, { treebank: "a.conllu" }, { workers: 2 })).model,
  ];
  expect(await sweepBytes()).toEqual([1, 1]);
  expect(await readModel()).toEqual([1]);
  expect(readLog(scratch)).toEqual(["pruner"]);

  scratch.write(join(".cache/models", readdirSync(scratch.path(".cache/models"))[0]), "corrupt");
  expect(await readModel()).toEqual([1]);
  scratch.write("a.conllu", formatOneWordSentences("a", "b"));
  expect(await sweepBytes()).toEqual([2, 2]);
  expect(readLog(scratch)).toHaveLength(3);
});

test("data that a study keeps in a variable does not go stale", async () => {
  const { write } = createScratchDirectory({ "a.conllu": formatOneWordSentences("a") });
  const sweepCounts = () =>
    sweep(countOnce, { treebank: ["a.conllu"], seed: [1, 2] }, { workers: 1 });
  expect(await sweepCounts()).toMatchObject([{ sentences: 1 }, { sentences: 1 }]);
  write("a.conllu", formatOneWordSentences("a", "b"));
  expect(await sweepCounts()).toMatchObject([{ sentences: 2 }, { sentences: 2 }]);
});

test("a changed file recomputes the runs that may have used it, and no others", async () => {
  const scratch = createScratchDirectory({
    "a.conllu": formatOneWordSentences("a"),
    "b.conllu": formatOneWordSentences("b"),
  });
  const grid = { treebank: ["a.conllu", "b.conllu"], seed: [1, 2] };
  const sweepCounts = async () =>
    (await sweep(countBoth, grid, { workers: 1 })).map(({ sentences }) => sentences);
  expect(await sweepCounts()).toEqual([1, 1, 1, 1]);
  scratch.write("a.conllu", formatOneWordSentences("a", "b"));
  expect(await sweepCounts()).toEqual([2, 2, 1, 1]);
  expect(readLog(scratch).slice(4)).toEqual(["a.conllu", "a.conllu"]);
});

test("a closure runs in this process every time, and may need a cached job", async () => {
  const scratch = createScratchDirectory();
  let calls = 0;
  const closure = async ({ seed }, { need }) => ({
    call: ++calls,
    value: (await need(sampleValue, { seed })).rows[0].value,
  });
  await sweep(closure, { seed: [1] });
  expect(await sweep(closure, { seed: [1] })).toMatchObject([
    { call: 2, value: seededRandom(1).uniform() },
  ]);
  expect(readLog(scratch)).toEqual(["sampleValue 1"]);
});

test("a failure names the job and settings, and the next sweep still works", async () => {
  createScratchDirectory();
  const runMode = (mode) => sweep(simulateFailure, [{ mode }], { workers: 1 });
  const error = await runMode("throw").catch((thrown) => thrown);
  expect(error.message).toBe('The job simulateFailure failed with {"mode":"throw"}: outer');
  expect(error.cause.stack).toMatch(/study\.testing\.ts:\d+/);
  expect(error.cause.cause.message).toBe("inner");
  await expect(runMode("nest")).rejects.toThrow('The column "nested"');
  await expect(runMode("recur")).rejects.toThrow('Job "simulateFailure" depends on itself');
  await expect(runMode("crash")).rejects.toThrow(/"crash".*exited unexpectedly, 3 times/);
  expect(await runMode("succeed")).toHaveLength(1);
});

test("bad grids and options are rejected", async () => {
  await expect(sweep(sampleValue, { seed: 1 })).rejects.toThrow(
    "grid.seed must be a non-empty array, got 1",
  );
  await expect(sweep(sampleValue, { seed: [() => 1] })).rejects.toThrow('"seed" is not plain data');
  await expect(sweep(sampleValue, { seed: [1] }, { workers: 0 })).rejects.toThrow(
    "workers must be",
  );
  expect(() => useScale("fast")).toThrow("scale must be one of sample, quick, full, paper");
});

test.each(["signal", "SIGINT"])(
  "%s ends a busy worker, and keeps what was finished",
  async (method) => {
    const { path } = createScratchDirectory();
    const stop = new AbortController();
    const kernelHandler = () => {};
    process.on("SIGINT", kernelHandler);
    onTestFinished(() => void process.off("SIGINT", kernelHandler));
    const captured = captureProgress(({ curves }) => {
      if (curves.length < 2 || captured.stopped) return;
      captured.stopped = true;
      if (method === "signal") stop.abort();
      else process.emit("SIGINT");
    });
    const grid = { mode: ["succeed", "spin", "unreached"] };
    await expect(sweep(simulateFailure, grid, { workers: 1, signal: stop.signal })).rejects.toThrow(
      /abort/,
    );
    await waitForProcessExit(captured.progress.curves[1].points[0].pid);
    expect(readdirSync(path(".cache/results"))).toHaveLength(1);
  },
);

test("a job's hash depends on its code, imports and packages, and nothing else", async () => {
  const formatStudy = (comment, other) =>
    `import { a } from "./helper"; import b from "library"; // ${comment}
     export const job = () => ({ a, b }); export const other = () => ${other};`;
  const { path, write } = createScratchDirectory({
    "study.ts": formatStudy("one", 1),
    "helper.ts": "export const a = 1;",
    "node_modules/library/index.js": "",
    "node_modules/library/package.json":
      '{"name":"library","version":"1","dependencies":{"deep":"*"},"peerDependencies":{"peer":"*"}}',
    "node_modules/deep/package.json": '{"name":"deep","version":"1"}',
  });
  const hashes = new Set();
  const countHashesAfter = async (...edit) => {
    write(...edit);
    return hashes.add((await bundleJob(path("study.ts"), "job")).get("job").getInfo().hash).size;
  };
  expect(await countHashesAfter("unrelated.ts", "")).toBe(1);
  expect(await countHashesAfter("study.ts", formatStudy("two", 2))).toBe(1);
  expect(await countHashesAfter("helper.ts", "export const a = 2;")).toBe(2);
  expect(
    await countHashesAfter("node_modules/deep/package.json", '{"name":"deep","version":"2"}'),
  ).toBe(3);
  expect(await countHashesAfter("node_modules/peer/package.json", '{"name":"peer"}')).toBe(4);
});

test("a bundle is reused only while its sources are unchanged", async () => {
  const { path, write } = createScratchDirectory({
    "study.ts": `import { a } from "./helper"; import { b } from "linked";
      export const job = () => ({ a, b });`,
    "helper/index.ts": "export const a = 1;",
    "linked/index.js": "exports.b = 1;",
    "linked/package.json": '{"name":"linked","version":"1"}',
    "node_modules/.keep": "",
  });
  symlinkSync(path("linked"), path("node_modules/linked"), "junction");
  const getBundle = async () => (await bundleJob(path("study.ts"), "job")).get("job");
  let last = await getBundle();
  expect(await getBundle()).toBe(last);
  for (const edit of [
    ["linked/index.js", "exports.b = 2;"],
    ["helper.ts", "export const a = 2;"],
  ]) {
    write(...edit);
    const next = await getBundle();
    expect(next.getInfo().hash).not.toBe(last.getInfo().hash);
    last = next;
  }
});

test("a row holds each setting as it was given, even if a job passes it on", async () => {
  createScratchDirectory();
  const grid = [["sibling"], []].map((factors) => ({ factors, data: { name: "a" }, seed: 1 }));
  expect(await sweep(sampleValue, grid)).toMatchObject(grid);
  expect(await sweep((settings) => ({ ...settings }), grid)).toMatchObject(grid);
  const forwardRows = async (_, { need }) => (await need(sampleValue, grid[0])).rows;
  expect(await sweep(forwardRows, [{}])).toMatchObject([grid[0]]);
});

test("a column cannot overwrite a setting with another value", async () => {
  expect(await sweep(() => ({ epochs: 5 }), { epochs: [5] })).toMatchObject([{ epochs: 5 }]);
  await expect(sweep(() => ({ epochs: 3 }), { epochs: [5] })).rejects.toThrow(
    'The column "epochs" (3) would overwrite the setting of that name (5)',
  );
  await expect(sweep(() => ({}), { cpuSeconds: [60] })).rejects.toThrow('setting "cpuSeconds"');
});

const STUDY_PATH = join(__dirname, "../../dist/lib/study.js");

describe.skipIf(!existsSync(STUDY_PATH))("in a plain Node script", () => {
  function startScript(name, files) {
    const { path } = createScratchDirectory(files);
    const child = spawn(process.execPath, [path(name)], { stdio: ["ignore", "pipe", "inherit"] });
    onTestFinished(() => void child.kill("SIGKILL"));
    return child;
  }
  const readFirstOutput = async (child) => JSON.parse((await once(child.stdout, "data"))[0]);
  const library = `const { sweep } = createRequire(${JSON.stringify(STUDY_PATH)})(${JSON.stringify(STUDY_PATH)});`;
  const header = `import { createRequire } from "node:module"; ${library}`;

  test("exports run in workers, inner functions of the same name do not, and the script exits", async () => {
    const child = startScript("main.mjs", {
      "a.cjs": "exports.job = function job() { return { pid: process.pid }; };",
      "b.mjs": `export const job = () => ({ pid: process.pid });
        export function createInnerJob() {
          const job = () => ({ pid: process.pid });
          return job;
        }`,
      "main.mjs": `${header} import a from "./a.cjs"; import * as b from "./b.mjs";
export function mainJob() { return { pid: process.pid }; }
        const isInProcess = [];
        for (const job of [a.job, b.job, b.createInnerJob(), mainJob]) isInProcess.push((await sweep(job, {}))[0].pid === process.pid);
        console.log(JSON.stringify(isInProcess));`,
    });
    const exit = once(child, "exit");
    expect(await readFirstOutput(child)).toEqual([false, false, true, true]);
    expect(await exit).toEqual([0, null]);
  });

  test.each(["SIGINT", "SIGKILL"])(
    "no busy worker outlives a parent that gets %s",
    async (signal) => {
      const child = startScript("main.mjs", {
        "study.mjs": "export function spin() { console.log(String(process.pid)); for (;;); }",
        "main.mjs": `${header} import { spin } from "./study.mjs"; await sweep(spin, {});`,
      });
      const pid = await readFirstOutput(child);
      child.kill(signal);
      await waitForProcessExit(pid);
    },
  );
});

test("a misspelt option is rejected, not ignored", async () => {
  await expect(sweep(() => ({}), [{}], { worker: 1 })).rejects.toThrow('Did you mean "workers"?');
});
