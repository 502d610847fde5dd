import { once } from "node:events";
import { readFileSync, readdirSync, statSync, utimesSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { gunzipSync } from "node:zlib";
// esbuild keeps the working directory in which it was imported, and these tests delete theirs.
import "esbuild";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { sweep } from "..";
import * as datasets from "../../../datasets";
import { formatOneWordSentences, createScratchDirectory } from "../../../datasets/scratch.testing";
import { trainDmv } from "../../models";
import { loadTreebank } from "../../study";
import { listFiles, waitUntil, captureProgress } from "../sweep.testing";
import * as loaders from "./loaders";

/**
 * Writes a study whose `job` returns the value of `expression`, and changes to its directory.
 * Each row has a random `runId`, which tells a cached result from a recomputed one.
 */
function createStudy(expression, { topLevel = "", files = {} } = {}) {
  const directory = createScratchDirectory({
    "a.txt": "one",
    ...files,
    "study.cjs": `const fs = require("node:fs"), path = require("node:path");
const createRow = (value) => ({ value: String(value), runId: Math.random(), pid: process.pid });
const waitForFile = async (name) => {
  while (!fs.existsSync(name)) await new Promise((resolve) => setTimeout(resolve, 10));
};
${topLevel}
exports.job = async function job(settings, context) { return createRow(await (${expression})); };`,
  });
  const previousDirectory = process.cwd();
  process.chdir(directory.directory);
  onTestFinished(() => process.chdir(previousDirectory));
  const { job } = createRequire(directory.path("main.cjs"))("./study.cjs");
  const runSweep = (grid = [{}], options = {}) => sweep(job, grid, { workers: 1, ...options });
  return { ...directory, runSweep };
}

/** Checks that every run is cached until `change`, recomputed after it, and then cached again. */
async function expectInvalidation(study, change, [before, after], grid = [{}]) {
  for (const expected of [before, after]) {
    const rows = await study.runSweep(grid);
    expect(rows.map(({ value }) => value)).toEqual(grid.map(() => expected));
    expect(await study.runSweep(grid)).toEqual(rows);
    if (expected === before) await change();
  }
}

function spyOnWarnings() {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  return warn;
}

const SCOPE_PATH = JSON.stringify(`${__dirname}/scope.ts`);
const SEEDS = [{ seed: 1 }, { seed: 2 }];
const createPackage = (name, source, manifest = {}) => ({
  [`node_modules/${name}/package.json`]: JSON.stringify({
    name,
    version: "1.0.0",
    main: "index.js",
    ...manifest,
  }),
  [`node_modules/${name}/index.js`]: source,
});

describe("files", () => {
  test.each([
    `fs.readFileSync("a.txt")`,
    `fs.readFileSync(path.join(__dirname, "a.txt"))`,
    `fs.readFileSync(require("node:url").pathToFileURL("a.txt"))`,
    `require("node:util").promisify(fs.readFile)(Buffer.from("a.txt"))`,
    `require("node:fs/promises").readFile("a.txt")`,
    `require("node:stream/consumers").text(fs.createReadStream("a.txt"))`,
    `fs.readFileSync(fs.openSync("a.txt", fs.constants.O_RDONLY))`,
    `fs.promises.open("a.txt", "r+").then((file) => file.readFile().finally(() => file.close()))`,
    `(fs.copyFileSync("a.txt", "copy.txt"), fs.readFileSync("copy.txt"))`,
  ])("%s", async (expression) => {
    const study = createStudy(expression);
    await expectInvalidation(study, () => study.write("a.txt", "two"), ["one", "two"]);
  });

  test.each([
    [`fs.existsSync("data/new.json")`, "false", "true"],
    [`fs.promises.access("data/new.json").then(() => 1, () => 0)`, "0", "1"],
    [`fs.promises.readFile("data/new.json").catch(() => "none")`, "none", "12"],
    [`fs.statSync("data/new.json", { throwIfNoEntry: false })?.size`, "undefined", "2"],
    [`fs.readdirSync("data")`, "old", "new.json,old"],
    [`fs.readdirSync(".", { recursive: true }).some((name) => /new/.test(name))`, "false", "true"],
    [`(async (name) => require(name))("./data/new.json").catch(() => "none")`, "none", "12"],
  ])("a new file: %s", async (expression, ...values) => {
    const study = createStudy(expression, { files: { "data/old": "" } });
    await expectInvalidation(study, () => study.write("data/new.json", "12"), values);
  });

  test("a model file is checked by content, and a timestamp only if the job uses it", async () => {
    const sentences = (await loadTreebank("sample")).train.slice(0, 5);
    const trainModel = async (iterations) => (await trainDmv(sentences, { iterations })).toBytes();
    const study = createStudy(
      `settings.path ? (await require("treelab/models").loadModel(settings.path)).history.length
        : fs.statSync("a.txt").mtime.getTime()`,
      { files: { "dmv.model": await trainModel(1) } },
    );
    const grid = [{ path: "dmv.model" }];
    const replaceModel = async () => study.write("dmv.model", await trainModel(2));
    await expectInvalidation(study, replaceModel, ["1", "2"], grid);
    const rows = await study.runSweep(grid);
    utimesSync("dmv.model", 1, 1);
    expect(await study.runSweep(grid)).toEqual(rows);

    utimesSync("a.txt", 1, 1);
    await expectInvalidation(study, () => utimesSync("a.txt", 2, 2), ["1000", "2000"]);
  });

  test("a large file's hash is stored, and a write that restores its mtime is seen", async () => {
    const study = createStudy(`fs.readFileSync("large")[0]`);
    const writeLargeFile = async (byte) => {
      study.write("large", Buffer.alloc(3e6, byte));
      utimesSync("large", 1, 1);
      await waitUntil(() => Date.now() - statSync("large").ctimeMs > 100);
    };
    await writeLargeFile(1);
    await expectInvalidation(study, () => writeLargeFile(2), ["1", "2"]);
    expect(listFiles(".cache/hashes")).toHaveLength(1);
  });

  test.each([`fs.readFileSync("a.txt")`, `fs.readFileSync(path.resolve("a.txt"))`])(
    "the working directory: %s",
    async (expression) => {
      const study = createStudy(expression, { files: { "other/a.txt": "two" } });
      await expectInvalidation(study, () => process.chdir("other"), ["one", "two"]);
    },
  );

  test.each([
    [true, `(async () => { while (fs.existsSync("a.txt")) await deleteFile(); })()`],
    [false, `[fs.existsSync("a.txt"), await deleteFile(), fs.existsSync("a.txt")]`],
  ])("a file deleted between two checks: cached is %s for %s", async (isCached, expression) => {
    const study = createStudy(expression, {
      // Deletes the file in a way that the trace does not see, as another process would.
      topLevel: `const deleteFile = async () =>
  require(${SCOPE_PATH}).ignoreInputs(() => fs.rmSync("a.txt", { force: true }));`,
    });
    const [first] = await study.runSweep();
    const [second] = await study.runSweep();
    expect(second.runId === first.runId).toBe(isCached);
  });

  test("a result is not cached if its file changed during the run, even back again", async () => {
    const warn = spyOnWarnings();
    const study = createStudy(`(async () => {
      const file = fs.openSync("a.txt");
      context.report({ isOpen: true });
      await waitForFile("changed");
      const text = fs.readFileSync(file);
      fs.writeFileSync("read", "");
      await waitForFile("restored");
      return text;
    })()`);
    const captured = captureProgress();
    const running = study.runSweep();
    await waitUntil(() => captured.progress?.curves.length);
    study.write("a.txt", "two");
    study.write("changed", "");
    await waitUntil(() => listFiles(".").includes("read"));
    study.write("a.txt", "one");
    study.write("restored", "");
    expect(await running).toMatchObject([{ value: "two" }]);
    expect(warn.mock.calls.join()).toContain("a.txt changed during the run");
    expect(await study.runSweep()).toMatchObject([{ value: "one" }]);
  });
});

describe("a job's own files", () => {
  test("temporary files, outputs, logs and system files do not invalidate it", async () => {
    const study = createStudy(`(async () => {
      const temporary = await fs.promises.mkdtemp(path.join(require("node:os").tmpdir(), "job-"));
      fs.writeFileSync(path.join(temporary, "x"), String(Math.random()));
      fs.readdirSync(temporary).forEach((name) => fs.readFileSync(path.join(temporary, name)));
      fs.rmSync(temporary, { recursive: true });
      if (!fs.existsSync("out")) fs.mkdirSync("out");
      fs.writeFileSync("out/part", String(Math.random()));
      fs.readdirSync("out");
      fs.renameSync("out/part", "out/result");
      fs.appendFileSync("log", "line");
      if (fs.existsSync("/proc/uptime")) fs.readFileSync("/proc/uptime");
      return fs.readFileSync("out/result") + fs.readFileSync("log");
    })()`);
    const rows = await study.runSweep(SEEDS);
    study.write("out/result", "edited");
    expect(await study.runSweep(SEEDS)).toEqual(rows);
  });

  test.each([
    `(fs.existsSync("b.txt") || fs.writeFileSync("b.txt", "one"), fs.readFileSync("b.txt"))`,
    `(fs.appendFileSync("a.txt", "!"), fs.readFileSync("a.txt", "utf8").slice(0, 3))`,
  ])("one that a rerun would read is an input: %s", async (expression) => {
    const study = createStudy(expression);
    const editFiles = () => ["a.txt", "b.txt"].forEach((name) => study.write(name, "two"));
    await expectInvalidation(study, editFiles, ["one", "two"]);
  });

  test("one that it reads and then overwrites is an input", async () => {
    const study = createStudy(
      `((text) => (fs.writeFileSync("a.txt", text + "!"), text))(fs.readFileSync("a.txt"))`,
    );
    await study.runSweep();
    expect(await study.runSweep()).toMatchObject([{ value: "one!" }]);
  });
});

describe("a reused worker", () => {
  const memoizingPackage = createPackage(
    "reader",
    `const texts = {}; exports.read = (name) => (texts[name] ??= require("fs").readFileSync(name));`,
  );
  const READERS = [
    ["a variable", `(texts[settings.name] ??= fs.readFileSync(settings.name))`],
    ["a global", `((globalThis.texts ??= {})[settings.name] ??= fs.readFileSync(settings.name))`],
    ["a package", `require("reader").read(settings.name)`],
    ["the module cache", `require(path.resolve(settings.name))`],
  ];

  test.each(READERS)("recomputes only the runs of a file memoized in %s", async (_, expression) => {
    const files = { "a.json": "1", "b.json": "2", ...memoizingPackage };
    const study = createStudy(expression, { topLevel: "const texts = {};", files });
    const grid = ["a.json", "a.json", "b.json", "a.json"].map((name, seed) => ({ name, seed }));
    const rows = await study.runSweep(grid);
    expect(await study.runSweep(grid)).toEqual(rows);
    study.write("a.json", "3");
    const newRows = await study.runSweep(grid);
    expect(newRows.map(({ value }) => value)).toEqual(["3", "3", "2", "3"]);
    expect(newRows[2]).toEqual(rows[2]);
    study.write("a.json", "4");
    expect(await study.runSweep(grid.slice(3))).toMatchObject([{ value: "4" }]);
  });

  test("inherits a read at the top level of the study", async () => {
    const study = createStudy("text", { topLevel: `const text = fs.readFileSync("a.txt");` });
    await expectInvalidation(study, () => study.write("a.txt", "two"), ["one", "two"], SEEDS);
    const [first, second] = await study.runSweep(SEEDS);
    expect(first.pid).toBe(second.pid);
  });

  test("inherits a read that finishes after the run that started it", async () => {
    const study = createStudy(`settings.seed === 1 ? "one" : (startRead(), text)`, {
      topLevel: `let startRead;
const text = new Promise((resolve) => (startRead = resolve)).then(() => fs.readFileSync("a.txt"));`,
    });
    await study.runSweep(SEEDS);
    study.write("a.txt", "two");
    expect(await study.runSweep(SEEDS)).toMatchObject([{ value: "one" }, { value: "two" }]);
  });

  test.each([
    ["a CommonJS dependency", `module.exports = require("inner");`, "exports.value = ", {}],
    ["an ES module", `export * from "inner";`, "export const value = ", { type: "module" }],
  ])("sees an edit of %s in node_modules", async (_, outerSource, prefix, manifest) => {
    const files = {
      ...createPackage("outer", outerSource, { ...manifest, dependencies: { inner: "*" } }),
      ...createPackage("inner", `${prefix}1`, manifest),
    };
    const study = createStudy(`require("outer").value`, { files });
    const editPackage = () => study.write("node_modules/inner/index.js", `${prefix}2`);
    await expectInvalidation(study, editPackage, ["1", "2"], SEEDS);
  });

  test("sees named imports of node:fs in an ES module", async () => {
    const source = `import { readFileSync } from "node:fs"; export const text = readFileSync("a.txt");`;
    const files = createPackage("reader", source, { type: "module" });
    const study = createStudy(`require("reader").text`, { files });
    await expectInvalidation(study, () => study.write("a.txt", "two"), ["one", "two"], SEEDS);
  });

  test("does not keep a variable that it loaded from a file", async () => {
    const study = createStudy(`process.env.FROM_FILE ??= fs.readFileSync("a.txt", "utf8")`);
    await expectInvalidation(study, () => study.write("a.txt", "two"), ["one", "two"], SEEDS);
  });
});

describe("environment variables", () => {
  test.each([
    ["process.env.TOKEN", "undefined", "hunter2"],
    [`"TOKEN" in process.env`, "false", "true"],
    [`Object.hasOwn(process.env, "TOKEN")`, "false", "true"],
    ["({ ...process.env }).TOKEN", "undefined", "hunter2"],
  ])("%s", async (expression, ...values) => {
    const study = createStudy(expression);
    await expectInvalidation(study, () => vi.stubEnv("TOKEN", "hunter2"), values, SEEDS);
  });

  test("values are not stored, and launch variables do not invalidate", async () => {
    const study = createStudy("({ ...process.env }).TOKEN.length");
    vi.stubEnv("TOKEN", "hunter2");
    await expectInvalidation(study, () => vi.stubEnv("TOKEN", "hunter22"), ["7", "8"]);
    const [name] = readdirSync(".cache/results");
    expect(gunzipSync(readFileSync(`.cache/results/${name}`)).includes("hunter2")).toBe(false);

    const rows = await study.runSweep();
    vi.stubEnv("TREELAB_WORKERS", "2").stubEnv("SLURM_JOB_ID", "7");
    expect(await study.runSweep()).toEqual(rows);
  });

  test("one that the job does not read does not invalidate", async () => {
    const study = createStudy(`(console.log("%s", ""), process.env.TOKEN)`);
    const rows = await study.runSweep();
    vi.stubEnv("UNRELATED", "1").stubEnv("FORCE_COLOR", "3");
    expect(await study.runSweep()).toEqual(rows);
  });
});

describe("other jobs and checkpoints", () => {
  test.each([
    "context.need(exports.base, {})",
    `require("treelab/study").runJob(() => exports.base(), {})`,
  ])("%s passes on its inputs", async (call) => {
    const study = createStudy(`(await ${call}).rows[0].value`, {
      topLevel: `exports.base = function base() { return createRow(fs.readFileSync("a.txt")); };`,
    });
    await expectInvalidation(study, () => study.write("a.txt", "two"), ["one", "two"], SEEDS);
  });

  const TRAINING = `require("treelab/models").train({
    kind: "text", epochs: 2, inputs: () => null, start: () => ({}), finish: ({ text }) => text,
    async epoch(state, { epoch }) {
      fs.appendFileSync("log", String(epoch));
      if (epoch === 1) state.text = fs.readFileSync("a.txt", "utf8");
      else if (!fs.existsSync("proceed")) throw new Error("interrupted");
      return {};
    },
  }, { checkpointSeconds: 0 })`;

  test.each([
    ["one", "122"],
    ["two", "1212"],
  ])("a checkpoint depends on what its epochs read: %s", async (text, epochs) => {
    const study = createStudy(TRAINING);
    await expect(study.runSweep()).rejects.toThrow("interrupted");
    study.write("a.txt", text);
    study.write("proceed", "");
    // Another variable selects a new worker, which has only the checkpoint's record.
    vi.stubEnv("UNRELATED", "1");
    expect(await study.runSweep()).toMatchObject([{ value: text }]);
    expect(readFileSync("log", "utf8")).toBe(epochs);
    await expectInvalidation(study, () => study.write("a.txt", "new"), [text, "new"]);
  });
});

describe("data loaders", () => {
  const LOAD = `require("treelab/study").loadTreebank("data").then(({ train }) => train.length)`;

  test.each([
    [LOAD, ""],
    [`require("treelab/study").recordingData(() => ${LOAD}).then(({ value }) => value)`, ""],
    ["count", `const count = process.env.TREELAB_PARENT && ${LOAD};`],
  ])("depend on their data, and not on the files beside it: %s", async (expression, topLevel) => {
    const study = createStudy(expression, {
      topLevel,
      files: { "data/a.conllu": formatOneWordSentences("a") },
    });
    const editData = () => study.write("data/a.conllu", formatOneWordSentences("a", "b"));
    await expectInvalidation(study, editData, ["1", "2"], SEEDS);
    const rows = await study.runSweep();
    study.write("data/README", "");
    expect(await study.runSweep()).toEqual(rows);
  });

  test("every loader that reads files is wrapped", () => {
    const isUnwrapped = (name) => /^(load|read)/.test(name) && loaders[name] === datasets[name];
    expect(Object.keys(datasets).filter(isUnwrapped).sort()).toEqual(["loadBallots", "loadSample"]);
  });

  test("a caught failure depends on the missing file", async () => {
    const study = createStudy(`${LOAD}.catch(() => 0)`);
    await expectInvalidation(
      study,
      () => study.write("data/a.conllu", formatOneWordSentences("a")),
      ["0", "1"],
    );
  });
});

describe("reads that cannot be checked", () => {
  async function startServer() {
    const server = createServer((_, response) => response.end(readFileSync("a.txt")));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close().closeAllConnections());
    vi.stubEnv("SERVER", `http://127.0.0.1:${server.address().port}`);
  }

  test.each([
    ["the network", "fetch(process.env.SERVER).then((response) => response.text())"],
    [
      "the network",
      `new Promise((resolve) => require("http").get(process.env.SERVER, resolve))
        .then(require("node:stream/consumers").text)`,
    ],
    [
      "a child process",
      `require("child_process").execFileSync(process.execPath,
        ["--eval", "process.stdout.write(fs.readFileSync('a.txt'))"])`,
    ],
  ])("a job that uses %s is recomputed by each sweep", async (reason, expression) => {
    const warn = spyOnWarnings();
    const study = createStudy(expression);
    await startServer();
    for (const value of ["one", "two"]) {
      study.write("a.txt", value);
      expect(await study.runSweep(SEEDS)).toMatchObject([{ value }, { value }]);
    }
    expect(warn.mock.calls[0][0]).toMatch(new RegExp(`2 of 2 runs .* not cached: .*${reason}`));
  });

  test("ignoreInputs keeps such a job cached", async () => {
    const study = createStudy(
      `require(${SCOPE_PATH}).ignoreInputs(() => fetch(process.env.SERVER)).then(({ ok }) => ok)`,
    );
    await startServer();
    const rows = await study.runSweep();
    expect(rows).toMatchObject([{ value: "true" }]);
    expect(await study.runSweep()).toEqual(rows);
  });
});
