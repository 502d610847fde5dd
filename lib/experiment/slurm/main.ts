// The entry point of each task of a job array. Its argument is the array's directory.
import { appendFileSync } from "node:fs";
import { hostname } from "node:os";
import { createWriteError } from "../../platform/atomic-file";
import { serializeSettings } from "../job";
import { readRecord } from "../cache/results";
import { runTask } from "../execution/run-task";
import { type JobArray, type SlurmEvent, getEventsPath, getTasksPath } from "./array-directory";

const directory = process.argv[2];
const index = Number(process.env.SLURM_ARRAY_TASK_ID);
let isFinished = false;

function appendEvent(event: SlurmEvent): void {
  const path = getEventsPath(directory, index);
  try {
    appendFileSync(path, `\n${JSON.stringify(event)}`);
  } catch (error) {
    throw createWriteError(error, path);
  }
}

async function main(): Promise<void> {
  const array = readRecord<JobArray>(getTasksPath(directory));
  if (!array) throw new Error(`${hostname()} cannot read ${getTasksPath(directory)}.`);
  Object.assign(process.env, array.environment);
  const task = array.tasks[index];
  console.log(
    `${new Date().toISOString()} ${hostname()}: ${task.job} ${serializeSettings(task.settings)}`,
  );
  await runTask(task, appendEvent);
  appendEvent({ finished: true });
  isFinished = true;
}

process.setSourceMapsEnabled(true);
// Exit with status 0, which Slurm reports as COMPLETED, only if the result was stored.
process.on("exit", (code) => void (process.exitCode = code || (isFinished ? 0 : 1)));
main()
  .catch((error: unknown) => {
    console.error(error);
    appendEvent({ error: error instanceof Error ? error.message : String(error) });
  })
  .finally(() => process.exit());
