import { resolve } from "node:path";
import envPaths from "env-paths";

/** The directory in which the command was run. A notebook's kernel has a different `cwd`. */
export function getWorkingDirectory(): string {
  return resolve(process.env.TREELAB_WORKING_DIRECTORY ?? "");
}

/** The directory of downloaded data and cached results. */
export function cacheDirectory(): string {
  const { TREELAB_CACHE } = process.env;
  return resolve(getWorkingDirectory(), TREELAB_CACHE || envPaths("treelab", { suffix: "" }).cache);
}

/** A value of TREELAB_MIRROR as a URL or an absolute directory, without a final slash. */
export function resolveMirror(mirror: string): { root: string; remote: boolean } {
  const remote = /^https?:\/\//i.test(mirror);
  return {
    root: remote ? mirror.replace(/\/+$/, "") : resolve(getWorkingDirectory(), mirror),
    remote,
  };
}
