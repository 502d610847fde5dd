// Measures start-up and parallelism overheads, in wall time, through the real commands.
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { quantile } from "../../lib";
import { withTemporaryDirectory, writeFiles } from "../files";
import { PACKAGE_ROOT } from "../project";
import { reportTarget } from "./report";

const MAX_IMPORT_MILLISECONDS = 100;
const MAX_FIRST_CELL_SECONDS = 3;
const MIN_TWO_WORKER_SPEED_UP = 1.8;

const IMPORT_SCRIPT = `const before = performance.now();
require("treelab");
console.log(performance.now() - before);`;

// Each notebook is one cell, which writes its measurement to the file "measurement".
const FIRST_CELL = `import { writeFileSync } from "node:fs";
import { arcScores, projectiveTrees } from "treelab";
import { show } from "treelab/notebook";
show(projectiveTrees(arcScores(10, () => 0), { roots: "one" }).logPartition());
writeFileSync("measurement", String(Date.now()));`;

const SWEEP_CELL = `import { writeFileSync } from "node:fs";
import { sweep } from "treelab/notebook";
import { induce } from "./study";
const before = performance.now();
await sweep(induce, { seed: [1, 2, 3, 4, 5, 6, 7, 8] });
writeFileSync("measurement", String(performance.now() - before));`;

const STUDY = `import { attachmentScore } from "treelab";
import { trainDmv } from "treelab/models";
import { type JobContext, loadTreebank } from "treelab/study";
export async function induce({ seed }: { seed: number }, { report }: JobContext) {
  const { train, test } = await loadTreebank("sample");
  const model = await trainDmv(train, { init: "random", seed, iterations: 2500, onProgress: report });
  return { uas: attachmentScore(test, await model.parse(test)).uas };
}`;

function writeProject(root: string): void {
  const packages = dirname(dirname(require.resolve("tslab/package.json")));
  symlinkSync(packages, join(root, "node_modules"), "junction");
  const files = new Map([["study.ts", STUDY]]);
  for (const [name, source] of Object.entries({ first: FIRST_CELL, sweep: SWEEP_CELL })) {
    const notebook = { nbformat: 4, metadata: {}, cells: [{ cell_type: "code", source }] };
    files.set(`${name}.ipynb`, JSON.stringify(notebook));
  }
  writeFiles(join(root, "notebooks"), files);
}

/** Runs Node in the project with an empty cache, and returns its stdout. */
async function runNode(root: string, args: string[]): Promise<string> {
  const TREELAB_CACHE = mkdtempSync(join(root, "cache-"));
  const env = { ...process.env, TREELAB_CACHE, TREELAB_EXECUTOR: "local" };
  return (await promisify(execFile)(process.execPath, args, { cwd: root, env })).stdout;
}

/** Runs a notebook as `npm start` does, and returns its measurement. */
async function runNotebook(root: string, ...args: string[]): Promise<number> {
  const launcher = join(PACKAGE_ROOT, "environment/launch.mjs");
  await runNode(root, [launcher, "start", "--scale", "sample", ...args]);
  return Number(readFileSync(join(root, "notebooks/measurement"), "utf8"));
}

async function measureMedian(count: number, measure: () => Promise<number>): Promise<number> {
  const values: number[] = [];
  while (values.length < count) values.push(await measure());
  return quantile(values, 0.5);
}

async function measureEnvironment(root: string): Promise<void> {
  writeProject(root);
  const measureImport = async (): Promise<number> =>
    +(await runNode(root, ["--eval", IMPORT_SCRIPT]));
  const importTime = await measureMedian(7, measureImport);
  // From the command to the end of the cell, including the start-up of the runner and the kernel.
  const firstCellTime = await measureMedian(3, async () => {
    const startTime = Date.now();
    return ((await runNotebook(root, "first")) - startTime) / 1000;
  });
  // All of `await sweep(…)`, including bundling and the start-up of the workers.
  const speedUp = await measureMedian(3, async () => {
    const oneWorkerTime = await runNotebook(root, "sweep", "--workers", "1");
    return oneWorkerTime / (await runNotebook(root, "sweep", "--workers", "2"));
  });
  console.log("Wall time, as the median of several runs.");
  reportTarget(
    `Importing treelab takes ${importTime.toFixed(0)} ms, target ${MAX_IMPORT_MILLISECONDS}`,
    importTime <= MAX_IMPORT_MILLISECONDS,
  );
  reportTarget(
    `A notebook's first cell takes ${firstCellTime.toFixed(1)} s, target ${MAX_FIRST_CELL_SECONDS}`,
    firstCellTime <= MAX_FIRST_CELL_SECONDS,
  );
  reportTarget(
    `Two workers are ${speedUp.toFixed(2)}× as fast as one, target ${MIN_TWO_WORKER_SPEED_UP}`,
    speedUp >= MIN_TWO_WORKER_SPEED_UP,
  );
}

export const reportEnvironment = (): Promise<void> => withTemporaryDirectory(measureEnvironment);
