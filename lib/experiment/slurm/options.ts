import { assertValid } from "../../validation/numbers";
import * as option from "../../validation/schema";
import { getDefinedEntries } from "../job";

const SLURM_SCHEMA = {
  partition: option.string(),
  /** Minutes, or any format that sbatch accepts, such as "1-12:00:00". */
  time: option.unchecked<string | number>(),
  /** Megabytes, or a size such as "4G". */
  memory: option.unchecked<string | number>(),
  /** The maximum number of concurrent tasks of one sweep. */
  throttle: option.integer({ min: 1 }),
  /** Other sbatch options, each as one argument: `["--account=nlp", "--exclusive"]`. */
  sbatch: option.unchecked<string[]>().check(Array.isArray, 'an array, such as ["--qos=long"]'),
};

/** The resources of each task of a sweep's job array. Omitted ones take the cluster's defaults. */
export type SlurmOptions = option.Options<typeof SLURM_SCHEMA>;

/** The sbatch options that a sweep sets itself, or that would prevent it from tracking its array. */
const RESERVED = ["array", "job-name", "output", "error", "wrap", "wait", "test-only", "clusters"];

function parseSlurmOptions(owner: string, options: SlurmOptions): SlurmOptions {
  const settings = option.parseOptions(owner, SLURM_SCHEMA, options);
  for (const flag of settings.sbatch ?? []) {
    const name = /^--([a-z][a-z-]*)(=|$)/.exec(flag)?.[1] ?? "";
    assertValid(name !== "", "An sbatch option", flag, "written as --name=value");
    if (RESERVED.includes(name)) {
      const hint = name === "clusters" ? " Set SLURM_CLUSTERS instead." : "";
      throw new RangeError(`A sweep cannot pass --${name} to sbatch.${hint}`);
    }
  }
  return Object.fromEntries(getDefinedEntries(settings));
}

function readEnvironmentOptions(): SlurmOptions {
  const text = process.env.TREELAB_SLURM || "{}";
  try {
    return JSON.parse(text);
  } catch (cause) {
    const message = `TREELAB_SLURM must be JSON, such as {"partition":"short"}, got ${text}.`;
    throw new SyntaxError(message, { cause });
  }
}

/** Merges `options` over those in TREELAB_SLURM, which the command line sets. */
export function resolveSlurmOptions(options: SlurmOptions = {}): SlurmOptions {
  const base = parseSlurmOptions("TREELAB_SLURM", readEnvironmentOptions());
  const overrides = parseSlurmOptions("slurm", options);
  return { ...base, ...overrides, sbatch: [...(base.sbatch ?? []), ...(overrides.sbatch ?? [])] };
}

export function formatSlurmOptions({ partition, time, memory, sbatch }: SlurmOptions): string[] {
  const named = getDefinedEntries({ partition, time, mem: memory });
  return [...named.map(([name, value]) => `--${name}=${value}`), ...(sbatch ?? [])];
}
