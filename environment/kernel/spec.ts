import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

export const KERNEL_SCRIPT = join(__dirname, "main.js");
export const KERNELSPEC = { name: "treelab", display_name: "treelab", language: "typescript" };

/** Writes kernel.json under Jupyter's `dataDirectory`, and returns the directory of that file. */
export function writeKernelSpec(dataDirectory: string): string {
  const { name, ...spec } = KERNELSPEC;
  const directory = join(dataDirectory, "kernels", name);
  // Use Node's absolute path: an editor started from the desktop may not have it on the PATH.
  const argv = [process.execPath, KERNEL_SCRIPT, "{connection_file}"];
  mkdirSync(directory, { recursive: true });
  writeFileSync(join(directory, "kernel.json"), JSON.stringify({ argv, ...spec }, null, 2));
  return directory;
}

/** Returns the directory that `jupyter --data-dir` prints. */
export function getJupyterDataDirectory(): string {
  const { JUPYTER_DATA_DIR, APPDATA, XDG_DATA_HOME } = process.env;
  if (JUPYTER_DATA_DIR) return JUPYTER_DATA_DIR;
  if (process.platform === "darwin") return join(homedir(), "Library", "Jupyter");
  if (process.platform === "win32") return join(APPDATA!, "jupyter");
  return join(XDG_DATA_HOME || join(homedir(), ".local", "share"), "jupyter");
}
