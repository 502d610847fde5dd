// Each job array has a cache directory with its tasks, and a log and an event file for each task.
import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { cacheDirectory, getWorkingDirectory } from "../../platform/directories";
import { writeAtomically } from "../../platform/atomic-file";
import { getCachePath } from "../cache/directories";
import { readRecord, writeRecord } from "../cache/results";
import type { Task, TaskEvent } from "../execution/task";
import { type SlurmOptions, formatSlurmOptions } from "./options";

export interface JobArray {
  tasks: Task[];
  /** The lease of the sweep that submitted it. */
  owner: string;
  /** Variables that locate the cache and data, even if the cluster exports none to jobs. */
  environment: Record<string, string>;
}

export interface TaskAddress {
  array: string;
  index: number;
}

export type SlurmEvent = TaskEvent | { finished: true } | { error: string };

export const ARRAY_NAME = /^treelab-\w*-[0-9a-f]{12}$/;

/** Paths are passed as arguments, so the shell never interprets them. */
const SCRIPT = '#!/bin/sh\nexec "$@"\n';

export const getTasksPath = (directory: string): string => join(directory, "tasks");
export const getEventsPath = (directory: string, index: number): string =>
  join(directory, `${index}.events`);
export const getLogPath = ({ array, index }: TaskAddress): string =>
  getCachePath("slurm", array, `${index}.log`);

/** Writes a new array's directory, and returns its name. */
export async function writeArray(tasks: Task[], owner: string): Promise<string> {
  if (cacheDirectory().includes("\\")) {
    throw new Error(`Slurm cannot write logs under ${cacheDirectory()}, which has a backslash.`);
  }
  const job = tasks[0].job.replace(/\W/g, "").slice(0, 32);
  const name = `treelab-${job}-${randomBytes(6).toString("hex")}`;
  const environment = {
    TREELAB_CACHE: cacheDirectory(),
    TREELAB_WORKING_DIRECTORY: getWorkingDirectory(),
    TREELAB_MIRROR: process.env.TREELAB_MIRROR ?? "",
    TREELAB_BACKEND: process.env.TREELAB_BACKEND ?? "",
    // A sweep inside a job stays on its node.
    TREELAB_EXECUTOR: "local",
  };
  const array: JobArray = { tasks, owner, environment };
  await writeRecord(getTasksPath(getCachePath("slurm", name)), array);
  await writeAtomically(getCachePath("slurm", name, "task.sh"), SCRIPT);
  return name;
}

/** Returns undefined if the array does not belong to this cache. */
export function readArray(name: string): JobArray | undefined {
  return ARRAY_NAME.test(name) ? readRecord(getTasksPath(getCachePath("slurm", name))) : undefined;
}

/** The arguments that the sweep requires follow the user's, so that they take precedence. */
export function createSbatchArguments(
  name: string,
  size: number,
  program: string,
  options: SlurmOptions,
): string[] {
  const directory = getCachePath("slurm", name);
  const log = join(directory.replaceAll("%", "%%"), "%a.log");
  return [
    "--requeue",
    ...formatSlurmOptions(options),
    "--parsable",
    `--job-name=${name}`,
    `--array=0-${size - 1}${options.throttle ? `%${options.throttle}` : ""}`,
    `--output=${log}`,
    `--error=${log}`,
    "--open-mode=append",
    ...[join(directory, "task.sh"), process.execPath, program, directory],
  ];
}

/** All of a task's events so far. A line truncated by a kill or a full disk is skipped. */
export async function readEvents({ array, index }: TaskAddress): Promise<SlurmEvent[]> {
  const text = await readFile(getEventsPath(getCachePath("slurm", array), index), "utf8").catch(
    () => "",
  );
  return text.split("\n").flatMap((line) => {
    try {
      return [JSON.parse(line)];
    } catch {
      return [];
    }
  });
}
