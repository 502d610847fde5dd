import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { sweep } from ".";
import { formatOneWordSentences, createScratchDirectory } from "../../datasets/scratch.testing";
import { BUILT_DIRECTORY, createProject } from "../../environment/project.testing";
import { KernelClient } from "../../environment/runner/client";
import { seededRandom } from "../math";
import { RetryPolicy } from "./execution/executor";
import { getLeaseHolder, tryLease } from "./cache/leases";
import {
  listFiles,
  waitForProcessExit,
  readLog,
  waitUntil,
  omitTimings,
  captureProgress,
} from "./sweep.testing";
import { trainWalk, trainWalkAfterReading } from "./training-study.testing";

test("a crashed worker's training resumes from its last epoch after each crash", async () => {
  const scratch = createScratchDirectory();
  const captured = captureProgress();
  const grid = [{ name: "a", crashEpochs: [2, 3, 5] }, { name: "b" }];
  const [crashed, uninterrupted] = await sweep(trainWalk, grid, { workers: 1 });
  expect(crashed).toMatchObject({ position: uninterrupted.position, seenEpochs: [1, 2, 3, 4, 5] });
  expect(readLog(scratch).slice(0, -5)).toEqual(
    [1, 2, 2, 3, 3, 4, 5, 5].map((epoch) => `a ${epoch}`),
  );
  expect(captured.progress.curves[0].points).toEqual(captured.progress.curves[1].points);
  expect(listFiles(scratch.path(".cache/checkpoints"))).toEqual([]);
});

test.each([
  ["the same", "a", [1, 2, 3, 3, 4, 5]],
  ["changed", "b", [1, 2, 3, 1, 2, 3, 4, 5]],
])("a checkpoint is valid only while its job's data is unchanged: %s", async (_, form, epochs) => {
  const scratch = createScratchDirectory({ "custom.conllu": formatOneWordSentences("a") });
  const grid = [{ name: "a", waitEpoch: 3, file: "custom.conllu" }];
  const stop = new AbortController();
  const stopped = sweep(trainWalkAfterReading, grid, { signal: stop.signal });
  await waitUntil(() => readLog(scratch).includes("a 3"));
  stop.abort();
  await expect(stopped).rejects.toThrow();
  scratch.write("custom.conllu", formatOneWordSentences(form));
  scratch.write("proceed", "");
  await sweep(trainWalkAfterReading, grid);
  expect(readLog(scratch)).toEqual(epochs.map((epoch) => `a ${epoch}`));
});

test("attempts are bounded, even those that save work or only wait", () => {
  function countAttempts(...states) {
    const retries = new RetryPolicy();
    do for (const state of states) retries.recordEvent({ state });
    while (retries.recordFailure());
    return retries.failureCount;
  }
  expect(countAttempts("started")).toBe(3);
  expect(countAttempts("waiting", "working")).toBe(3);
  expect(countAttempts("waiting")).toBe(50);
  expect(countAttempts("saved")).toBe(50);
});

test("another host's lease expires unless renewed, and a lease is renewed while its process is blocked", () => {
  const { path, write } = createScratchDirectory();
  const expireLease = () => utimesSync(path(".cache/running/a"), 0, 0);
  write(".cache/running/a", JSON.stringify({ host: "elsewhere", pid: 2 ** 30 }));
  expect(tryLease("a", "job")).toBeUndefined();
  expireLease();
  const release = tryLease("a", "job");
  expireLease();
  const deadline = Date.now() + 60_000;
  const neverSet = new Int32Array(new SharedArrayBuffer(4));
  while (!getLeaseHolder("a") && Date.now() < deadline) Atomics.wait(neverSet, 0, 0, 100);
  expect(getLeaseHolder("a")).toMatchObject({ pid: process.pid });
  release();
  expect(getLeaseHolder("a")).toBeUndefined();
});

describe.skipIf(process.platform === "win32")("the same command", { timeout: 240_000 }, () => {
  const STUDY = `
    const { appendFileSync, existsSync, readFileSync, writeFileSync } = require("node:fs");
    const { loadModel, trainDmv, dmvDefaults } = require("treelab/models");
    const { loadTreebank } = require("treelab/study");

    async function trainModel(options) {
      const mStep = (...step) => {
        appendFileSync("log", process.pid + "\\n");
        if (existsSync("small-disk") && readFileSync("log", "utf8").split("\\n").length === 26) {
          try {
            writeFileSync("cache/filler", Buffer.alloc(2 ** 25));
          } catch {}
        }
        return dmvDefaults.mStep(...step);
      };
      const sentences = (await loadTreebank("sample")).train.slice(0, 30);
      return trainDmv(sentences, { iterations: 10, mStep, checkpointSeconds: 0, ...options });
    }
    exports.base = async function base() {
      return { rows: [], model: (await trainModel({ init: "harmonic" })).toBytes() };
    };
    exports.induce = async function induce({ seed }, { need }) {
      const first = await trainModel({ init: "random", seed });
      const { grammar } = await loadModel((await need(exports.base, {})).model);
      const second = await trainModel({ init: () => grammar });
      return { curve: [...first.history, ...second.history].map((epoch) => epoch.logLikelihood) };
    };`.replace(/^ {4}/gm, "");
  const EPOCHS = 10 + 3 * 20;
  const MAIN = `require("treelab/study")
    .sweep(require("./study.cjs").induce, { seed: [1, 2, 3] }, { workers: Number(process.argv[2]) })
    .then((rows) => console.log(JSON.stringify(rows)));`;

  function createStudyProject() {
    const root = createProject({ "study.cjs": STUDY, "main.cjs": MAIN });
    const path = (...names) => join(root, ...names);
    const env = { ...process.env, TREELAB_CACHE: path("cache"), TREELAB_MIRROR: path("none") };
    function start(workers, prefix = []) {
      const [program, ...args] = [...prefix, process.execPath, "main.cjs", String(workers)];
      const child = spawn(program, args, { cwd: root, env, detached: true });
      onTestFinished(() => void child.kill());
      let output = "";
      for (const stream of [child.stdout, child.stderr]) stream.on("data", (s) => (output += s));
      return { child, output: once(child, "close").then(() => output) };
    }
    return { path, start };
  }
  async function parseRows({ output }) {
    expect(await output).toMatch(/^\[/);
    return omitTimings(JSON.parse(await output));
  }
  let expectedRows;
  const getExpectedRows = () => (expectedRows ??= parseRows(createStudyProject().start(1)));

  test("returns the rows of an uninterrupted run after kills at random times", async () => {
    const random = seededRandom(Number(process.env.KILL_SEED ?? 1));
    const scratch = createStudyProject();
    const kills = random.shuffled([
      ({ pid }) => process.kill(pid, "SIGKILL"),
      ({ pid }) => process.kill(-pid, "SIGKILL"),
      ({ pid }) => process.kill(-pid, "SIGINT"),
      (_, worker) => process.kill(worker, "SIGKILL"),
    ]);
    let [running, killCount] = [scratch.start(2), 0];
    for (const kill of kills) {
      const killAtLine = readLog(scratch).length + 1 + 12 * random.uniform();
      const { child } = running;
      while (readLog(scratch).length < killAtLine && child.exitCode === null) await sleep(2);
      await sleep(5 * random.uniform());
      if (child.exitCode !== null) break;
      try {
        kill(child, Number(readLog(scratch).at(-1)));
      } catch (error) {
        if (error.code === "ESRCH") continue; // The process had already exited.
        throw error;
      }
      killCount++;
      if (kill.length === 2) continue;
      await running.output;
      running = scratch.start(2);
    }
    expect(await parseRows(running)).toEqual(await getExpectedRows());
    expect(killCount).toBeGreaterThan(0);
    // A kill costs each worker at most the epoch that it was in.
    expect(readLog(scratch).length).toBeLessThanOrEqual(EPOCHS + 2 * killCount);
  });

  test("divides the work when run twice concurrently", async () => {
    const scratch = createStudyProject();
    const both = await Promise.all([scratch.start(1), scratch.start(1)].map(parseRows));
    expect(both).toEqual([await getExpectedRows(), await getExpectedRows()]);
    expect(readLog(scratch)).toHaveLength(EPOCHS);
  });

  const canMount = spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "none", "."]).status === 0;

  test.skipIf(!canMount)("reports a full disk, and resumes once there is space", async () => {
    const scratch = createStudyProject();
    // The cache is a small tmpfs, which fills up in the 25th epoch.
    const script = `mkdir cache && mount -t tmpfs -o size=32m none cache && touch small-disk || exit
      "$@" 2>error
      rm cache/filler && "$@"`;
    const running = scratch.start(1, ["unshare", "-rm", "sh", "-c", script, "sh"]);
    expect(await parseRows(running)).toEqual(await getExpectedRows());
    expect(readFileSync(scratch.path("error"), "utf8")).toMatch(
      /induce failed.*disk or your quota/,
    );
    expect(readLog(scratch)).toHaveLength(EPOCHS + 1);
  });
});

test.skipIf(process.platform === "win32")("the stop button ends a cell's workers", async () => {
  const scratch = createScratchDirectory();
  const root = createProject({
    "x.ts": `import { writeFileSync } from "fs";
export function spin(): {} { writeFileSync(${JSON.stringify(scratch.path("log"))}, "" + process.pid); for (;;); }`,
  });
  const kernel = await KernelClient.start(join(BUILT_DIRECTORY, "kernel/main.js"), root);
  onTestFinished(() => kernel.stop());
  const imports = `import { sweep } from "treelab/study"; import { spin } from "./x";`;
  const cell = kernel.execute(`${imports} await sweep(spin, {});`, () => {});
  await waitUntil(() => readLog(scratch)[0]);
  await kernel.interrupt(0);
  expect(await cell).toBe(false);
  await waitForProcessExit(Number(readLog(scratch)[0]));
});
