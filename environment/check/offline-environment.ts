import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { withTemporaryDirectory } from "../files";

/** Passes `use` a temporary directory, and variables for no network, no data and an empty cache. */
export function withOfflineEnvironment<Value>(
  use: (directory: string, env: NodeJS.ProcessEnv) => Promise<Value>,
): Promise<Value> {
  const preloadFlag = `--require ${JSON.stringify(join(__dirname, "offline.js"))}`;
  return withTemporaryDirectory((directory) => {
    const env = {
      ...process.env,
      TREELAB_CACHE: join(directory, "cache"),
      TREELAB_MIRROR: join(directory, "empty"),
      NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ""} ${preloadFlag}`,
    };
    mkdirSync(env.TREELAB_MIRROR);
    return use(directory, env);
  });
}
