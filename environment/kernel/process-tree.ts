import { spawnSync } from "node:child_process";

/** Whether a `detached` child leads a process group that can receive signals. */
export const HAS_PROCESS_GROUPS = process.platform !== "win32";

/** Kills a kernel and its descendants. */
export function killProcessTree(pid: number): void {
  try {
    if (HAS_PROCESS_GROUPS) process.kill(-pid, "SIGKILL");
    else spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
  } catch {
    // The processes have already exited.
  }
}

/** Sends SIGINT to a kernel and its workers, as Jupyter does. Returns false if that fails. */
export function interruptProcessTree(pid: number): boolean {
  try {
    return HAS_PROCESS_GROUPS && process.kill(-pid, "SIGINT");
  } catch {
    return false;
  }
}
