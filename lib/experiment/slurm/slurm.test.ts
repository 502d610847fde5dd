import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { sweep } from "..";
import { createScratchDirectory } from "../../../datasets/scratch.testing";
import {
  createCodeCell,
  spawnCommand,
  serializeNotebook,
  createProject,
} from "../../../environment/project.testing";
import { listFiles, readLog, waitUntil, omitTimings, captureProgress } from "../sweep.testing";
import { failJob, followUp, trainWalk } from "../training-study.testing";
import { getSkipReason, startCluster } from "./cluster.testing";

const sweepOnSlurm = (job, grid, slurm = {}) => sweep(job, grid, { executor: "slurm", slurm });

test.each([
  [{ partiton: "a" }, 'Did you mean "partition"?'],
  [{ throttle: 0 }, "throttle must be an integer from 1"],
  [{ sbatch: ["--gres gpu:1"] }, "--name=value"],
  [{ sbatch: ["--array=1-9"] }, "cannot pass --array"],
  [{}, "squeue is not on the PATH"],
])("%j is rejected where there is no Slurm", async (slurm, message) => {
  vi.stubEnv("PATH", createScratchDirectory().directory);
  await expect(sweepOnSlurm(failJob, { mode: ["succeed"] }, slurm)).rejects.toThrow(message);
});

test
  .skipIf(process.platform === "win32")
  .each([
    "QOSGrpSubmitJobsLimit",
    "QOSMaxSubmitJobPerUserLimit",
    "AssocGrpSubmitJobsLimit",
    "AssocMaxSubmitJobLimit",
    "MaxSubmitJobsPerAccount",
    "Batch job submission failed: MaxJobCount limit reached",
    "Batch job submission failed: Resource temporarily unavailable",
  ])("an array is split after sbatch reports %s", async (message) => {
  const { path } = createScratchDirectory();
  const writeScript = (name, body) =>
    writeFileSync(path(name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  writeScript("squeue", "");
  writeScript(
    "sbatch",
    `echo "$@" >>'${path("calls")}'; echo "sbatch: error: ${message}" >&2; exit 1`,
  );
  vi.stubEnv("PATH", path());
  await expect(sweepOnSlurm(trainWalk, { name: ["a", "b", "c", "d"] })).rejects.toThrow(message);
  const ranges = readFileSync(path("calls"), "utf8").match(/(?<=--array=)\S+/g);
  expect(ranges).toEqual(["0-3", "0-1", "0-0"]);
});

const reason = getSkipReason();
if (reason) console.warn(`The tests on a real Slurm are skipped: ${reason}.`);

describe.skipIf(reason)("on a real Slurm", { timeout: 240_000 }, () => {
  let cluster;
  beforeAll(async () => void (cluster = await startCluster()));
  afterAll(() => cluster?.stop());
  afterEach(() => void cluster.run("scancel", "--user=0"));

  const listQueue = (format, ...flags) =>
    cluster
      .run("squeue", "--noheader", "--array", `--format=${format}`, ...flags)
      .split("\n")
      .filter(Boolean);

  function useCluster() {
    const scratch = createScratchDirectory();
    vi.stubEnv("PATH", cluster.PATH);
    return scratch;
  }

  /** Replaces a Slurm command with a shell script, in which `$real` is the original command. */
  function wrapCommand({ path, directory }, name, script) {
    const text = `#!/bin/sh\nreal='${cluster.getClientPath(name)}'; cd '${directory}'\n${script}\n`;
    writeFileSync(path(name), text, { mode: 0o755 });
    vi.stubEnv("PATH", directory + delimiter + cluster.PATH);
  }

  test("options arrive as text, and tasks past MaxArraySize share the job that they need", async () => {
    const scratch = useCluster();
    vi.stubEnv("TREELAB_CACHE", scratch.path("100%a %j '$(exit 1)\""));
    const comment = "it's $HOME; `id` %j";
    const sbatch = [`--comment=${comment}`, "--export=NONE"];
    const options = { partition: "short", time: "20:00", memory: "300M", sbatch };
    const running = sweepOnSlurm(followUp, { run: [1, 2, 3, 4] }, options);
    await waitUntil(
      () => readLog(scratch).filter((line) => line.startsWith("followUp")).length === 3,
    );
    expect(listQueue("%P %l %m %k")).toEqual(Array(4).fill(`short 20:00 300M ${comment}`));
    scratch.write("proceed", "");
    const rows = await running;
    expect(rows.map(({ run, base }) => `${base} ${run}`)).toEqual(
      [1, 2, 3, 4].map((i) => `base ${i}`),
    );
    expect(readLog(scratch).filter((line) => line.startsWith("base"))).toHaveLength(5);
    const arrays = join(process.env.TREELAB_CACHE, "slurm");
    expect(listFiles(join(arrays, listFiles(arrays)[0]))).toContain("1.log");
  });

  test("a crashed task and a pre-empted one resume from their last epochs", async () => {
    const scratch = useCluster();
    const running = sweepOnSlurm(trainWalk, [{ name: "a", crashEpochs: [2], waitEpoch: 4 }]);
    await waitUntil(() => readLog(scratch).includes("a 4"));
    cluster.run("sbatch", "--partition=urgent", "--exclusive", "--output=/dev/null", "--wrap=true");
    await waitUntil(() => listQueue("%T", "--states=all").includes("PREEMPTED"));
    await waitUntil(() => readLog(scratch).length === 6);
    scratch.write("proceed", "");
    const [{ position, seenEpochs }] = await running;
    expect(readLog(scratch)).toEqual([1, 2, 2, 3, 4, 4, 5].map((epoch) => `a ${epoch}`));
    expect(await sweep(trainWalk, [{ name: "b" }])).toMatchObject([{ position, seenEpochs }]);
  });

  test("a failed task is retried, and a persistent failure is reported with its log", async () => {
    const scratch = useCluster();
    const [retried, throws, exits] = await Promise.all(
      ["throws once", "always throws", "always exits"].map((mode) =>
        sweepOnSlurm(failJob, [{ mode }]).catch(({ message }) => message),
      ),
    );
    expect(retried).toMatchObject([{ attempt: 2 }]);
    expect(throws).toMatch(/"always throws"}: No\.\nSlurm task \d+_0 ended as FAILED on attempt 2/);
    expect(readFileSync(/Its log is (.*)/.exec(throws)[1], "utf8")).toMatch(/testing\.ts:\d+/);
    expect(exits).toMatch(/FAILED on attempt 3\. Its log, .*, ends:\n.*\nstdout of attempt 3$/);
    expect(readLog(scratch)).toHaveLength(7);
  });

  test("a rejected option and a cache that the node cannot see are named", async () => {
    useCluster();
    const run = (slurm) => sweepOnSlurm(failJob, { mode: ["succeed"] }, slurm);
    await expect(run({ partition: "none" })).rejects.toThrow("invalid partition specified: none");
    vi.stubEnv("TREELAB_CACHE", cluster.unshared);
    await expect(run()).rejects.toThrow(`may not see the cache, ${cluster.unshared}`);
  });

  test("throttle is respected, and a controller timeout causes no second submission", async () => {
    const scratch = useCluster();
    wrapCommand(
      scratch,
      "squeue",
      '[ -e down ] && echo "Socket timed out" >&2 && exit 1; $real "$@"',
    );
    wrapCommand(scratch, "sbatch", '$real "$@"; echo "Socket timed out" >&2; exit 1');
    const seen = captureProgress();
    const running = sweepOnSlurm(trainWalk, { name: ["a", "b"], waitEpoch: [1] }, { throttle: 1 });
    await waitUntil(() => /1 pending on JobArrayTaskLimit/.test(seen.progress?.label));
    scratch.write("down", "");
    await waitUntil(() => seen.progress.label === "trainWalk (squeue failed: Socket timed out)");
    scratch.write("proceed", "");
    expect(await running).toHaveLength(2);
    expect(
      readLog(scratch)
        .map((line) => line[0])
        .join(""),
    ).toBe("aaaaabbbbb");
    expect(listFiles(scratch.path(".cache/slurm"))).toHaveLength(1);
    expect(seen.progress).toMatchObject({ label: "trainWalk", curves: { length: 2 } });
  });

  const STUDY = `
    import { existsSync } from "node:fs";
    import { attachmentScore } from "treelab";
    import { trainDmv } from "treelab/models";
    import { loadTreebank } from "treelab/study";
    export async function induce({ seed }: { seed: number }) {
      while (existsSync(process.env.TREELAB_WORKING_DIRECTORY + "/hold")) {
        await new Promise((resolve) => setTimeout(resolve, 100));
      }
      const { train, test } = await loadTreebank("sample");
      const model = await trainDmv(train.slice(0, 100), { init: "random", iterations: 3, seed });
      const { uas } = attachmentScore(test, await model.parse(test));
      return { uas, fit: model.history[2].logLikelihood };
    }`;
  const IMPORTS = `import { sweep } from "treelab/study"; import { induce } from "./studies/x";`;
  const SWEEP = "const rows = await sweep(induce, { seed: [1, 2] });";

  test("a notebook's results match local ones, after SIGINT and SIGHUP", async () => {
    const root = createProject({
      hold: "",
      "notebooks/studies/x.ts": STUDY,
      "notebooks/a.ipynb": serializeNotebook(
        createCodeCell(`let scale = "sample";`, "parameters"),
        createCodeCell(
          `${IMPORTS} ${SWEEP} require("fs").writeFileSync("../rows", JSON.stringify(rows));`,
        ),
      ),
    });
    const readRows = () => omitTimings(JSON.parse(readFileSync(join(root, "rows"), "utf8")));
    const env = { PATH: cluster.PATH, TREELAB_CACHE: join(root, "cache"), INIT_CWD: root };
    const start = ["start", "--scale", "sample"];
    const flags = "--executor slurm --partition short --time 9 --mem 1G --sbatch --comment=c";
    function submit() {
      const running = spawnCommand(root, [...start, ...flags.split(" ")], env);
      onTestFinished(() => void running.child.kill());
      return running;
    }
    async function interruptWith(signal) {
      const running = submit();
      await waitUntil(
        () =>
          listQueue("%P %l %m %k %T").join() === Array(2).fill("short 9:00 1G c RUNNING").join(),
      );
      running.child.kill(signal);
      await running;
      return listQueue("%i", "--states=running,pending");
    }
    // The runner passes an interrupt on to the kernel just as JupyterLab does.
    expect(await interruptWith("SIGINT")).toEqual([]);
    expect(await interruptWith("SIGHUP")).toHaveLength(2);

    await spawnCommand(root, ["cache", "prune", "--all"], env);
    const arrays = listFiles(join(root, "cache/slurm"));
    const scratch = useCluster();
    wrapCommand(scratch, "squeue", 'echo asked >>log; $real "$@"');
    env.PATH = process.env.PATH;
    const resumed = submit();
    // By the second poll, the sweep has made all its submissions.
    await waitUntil(() => readLog(scratch).length > 1);
    rmSync(join(root, "hold"));
    expect(await resumed).toMatchObject({ status: 0 });
    expect(listFiles(join(root, "cache/slurm"))).toEqual(arrays);

    const slurmRows = readRows();
    expect(slurmRows[0].fit).not.toBe(slurmRows[1].fit);
    rmSync(join(root, "rows"));
    await spawnCommand(root, [...start, "--workers", "1"], { INIT_CWD: root });
    expect(readRows()).toEqual(slurmRows);
  });

  test("Ctrl-C cancels a plain script's array, and then ends the script", async () => {
    useCluster();
    vi.stubEnv("TREELAB_EXECUTOR", "slurm");
    const root = createProject({
      "wait.cjs":
        "exports.wait = function wait() { return new Promise(() => setInterval(() => {}, 1000)); };",
      "main.cjs": `require("treelab/study").sweep(require("./wait.cjs").wait, { run: [1, 2] });`,
    });
    const listActive = () => listQueue("%i", "--states=running,pending");
    const script = spawn(process.execPath, [join(root, "main.cjs")], { stdio: "inherit" });
    onTestFinished(() => void script.kill());
    await waitUntil(() => listActive().length === 2);
    script.kill("SIGINT");
    expect(await once(script, "exit")).toEqual([null, "SIGINT"]);
    expect(listActive()).toEqual([]);
  });
});
