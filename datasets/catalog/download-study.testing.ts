import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fetchFiles } from "./download";
import { computeSha256 } from "../../lib/platform/hash";

export const FILE_NAMES = ["a", "b", "c", "d", "e", "f", "g", "h"];
export const WORKER_COUNT = 3;

/** Waits until every worker has started, so that all of them request the files at once. */
export async function downloadFiles({ seed }: { seed: number }) {
  const directory = process.env.TREELAB_WORKING_DIRECTORY!;
  writeFileSync(join(directory, `started-${seed}`), "");
  const countStarted = () =>
    readdirSync(directory).filter((name) => name.startsWith("started")).length;
  while (countStarted() < WORKER_COUNT) await sleep(5);
  const files = FILE_NAMES.map((name) => ({
    name,
    split: "train",
    url: "",
    sha256: computeSha256(name),
    bytes: 1,
  }));
  return { text: (await fetchFiles("set", files)).join(""), pid: process.pid };
}
