import { readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runJob, sweep } from "..";
import { createScratchDirectory } from "../../../datasets/scratch.testing";
import { spawnCommand } from "../../../environment/project.testing";
import { pruneCache } from "./prune";
import { listFiles, readLog, waitUntil } from "../sweep.testing";
import { failJob, trainWalk } from "../training-study.testing";

const ONE_WORKER = { workers: 1 };

function backdateCache({ path }, days) {
  const time = new Date(Date.now() - days * 86_400_000);
  for (const name of readdirSync(path(".cache"), { recursive: true })) {
    utimesSync(join(path(".cache"), name), time, time);
  }
}

test("the cache is listed by job, and pruned by last use or by job", async () => {
  const scratch = createScratchDirectory({ ".cache/results/unrelated.txt": "" });
  const runCacheCommand = async (...args) =>
    (
      await spawnCommand(scratch.directory, ["cache", ...args], {
        TREELAB_CACHE: ".cache",
        INIT_CWD: ".",
      })
    ).output;
  const countEntries = () =>
    ["results", "models", "bundles"].map((name) => listFiles(scratch.path(".cache", name)).length);
  await sweep(trainWalk, { name: ["a", "b"] }, ONE_WORKER);
  await sweep(failJob, { mode: ["succeed"] }, ONE_WORKER);
  expect(await runCacheCommand()).toMatch(
    /^failJob \(quick\) +1 .*\ntrainWalk \(quick\) +2 .*\n\[bundled code\] +3 /m,
  );

  backdateCache(scratch, 40);
  await runJob(trainWalk, { name: "a" }, ONE_WORKER);
  expect(await runCacheCommand("prune", "--job", "trainWakl")).toMatch('Did you mean "trainWalk"?');
  await pruneCache({ days: 0, dryRun: true });
  expect(countEntries()).toEqual([4, 2, 3]);
  await pruneCache({ days: 0, job: "failJob" });
  expect(countEntries()).toEqual([3, 2, 3]);
  expect(await runCacheCommand("prune")).toMatch(/Removed .*, unused for 30 days/);
  expect(countEntries()).toEqual([2, 1, 0]);
  expect(String((await runJob(trainWalk, { name: "a" }, ONE_WORKER)).model)).toBe("a");
  expect(readLog(scratch)).toHaveLength(11);

  await pruneCache({ days: 0 });
  expect(listFiles(scratch.path(".cache/results"))).toEqual(["unrelated.txt"]);
});

test("pruning everything during a sweep removes nothing that it uses", async () => {
  const scratch = createScratchDirectory();
  await sweep(trainWalk, { name: ["old"] }, ONE_WORKER);
  backdateCache(scratch, 1);
  const running = sweep(
    trainWalk,
    [{ name: "a" }, { name: "b", waitEpoch: 3, crashEpochs: [4] }],
    ONE_WORKER,
  );
  await waitUntil(() => readLog(scratch).includes("b 3"));
  const { removed } = await pruneCache({ days: 0 });
  expect(removed.map(({ directory }) => directory)).toEqual(["results", "models"]);
  scratch.write("proceed", "");
  expect(await running).toHaveLength(2);
  expect(readLog(scratch)).toHaveLength(16);
});
