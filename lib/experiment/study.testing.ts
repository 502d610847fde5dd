import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { seededRandom } from "../math";
import { type JobContext, currentScale, loadTreebank } from "../study";

const getScratchPath = (name: string) => join(process.env.TREELAB_WORKING_DIRECTORY!, name);
const appendLog = (line: string) => appendFileSync(getScratchPath("log"), `${line}\n`);

export function sampleValue(
  { seed, shift = 0 }: { seed: number; shift?: number },
  { report }: JobContext,
) {
  appendLog(`sampleValue ${seed}`);
  for (const epoch of [1, 2]) report({ epoch });
  return { value: seededRandom(seed).uniform() + shift, floor: -Infinity, scale: currentScale() };
}

export const getPid = () => ({ pid: process.pid });

const retained: number[][] = [];

/** Retains 320 MB of heap. */
export function retainMemory() {
  for (let i = 0; i < 40; i++) retained.push(new Array(1e6).fill(0.5));
  return getPid();
}

let memoized: number | undefined;

export async function countOnce({ treebank }: { treebank: string; seed: number }) {
  memoized ??= (await loadTreebank(treebank)).train.length;
  return { sentences: memoized };
}

/** Memoizes one treebank, and loads another every time. */
export async function countBoth(settings: { treebank: string; seed: number }) {
  appendLog(settings.treebank);
  await loadTreebank("sample");
  return countOnce(settings);
}

export async function trainPruner({ treebank }: { treebank: string }) {
  appendLog("pruner");
  const { train } = await loadTreebank(treebank);
  return { rows: [{ sentences: train.length }], model: Uint8Array.of(train.length) };
}

/** Waits for the other run, so that both workers need the pruner at once. */
export async function trainParser({ seed }: { seed: number }, { need }: JobContext) {
  appendFileSync(getScratchPath(`started ${seed}`), "");
  while (!existsSync(getScratchPath(`started ${3 - seed}`))) await sleep(5);
  const { model } = await need(trainPruner, { treebank: "a.conllu" });
  return { byte: model![0] };
}

export async function simulateFailure(
  { mode }: { mode: string },
  context: JobContext,
): Promise<object> {
  if (mode === "throw") throw new Error("outer", { cause: new RangeError("inner") });
  if (mode === "crash") process.exit(3);
  if (mode === "nest") return { nested: { too: "deep" } };
  if (mode === "recur") await context.need(simulateFailure, { mode });
  context.report({ pid: process.pid });
  while (mode === "spin");
  return {};
}
