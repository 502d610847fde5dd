// A lease is an advisory lock file, visible to every host that shares the cache. It only prevents
// duplicate work: if two processes ever hold one together, both store the same complete result.
import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { createWriteError } from "./atomic-file";

export interface LeaseHolder {
  /** Describes the task, for listings. */
  label: string;
  host: string;
  pid: number;
  /** The time of acquisition, in milliseconds since the Unix epoch. */
  since: number;
}

const RENEWAL_MILLISECONDS = 4000;
const EXPIRY_MILLISECONDS = 30_000;
const POLL_MILLISECONDS = 100;

// A CPU-bound job blocks timers, so a separate thread renews the leases.
const RENEWAL_SCRIPT = `
  const { utimesSync } = require("node:fs");
  let paths = [];
  require("node:worker_threads").parentPort.on("message", (heldPaths) => (paths = heldPaths));
  setInterval(() => {
    for (const path of paths) {
      try {
        utimesSync(path, new Date(), new Date());
      } catch {}
    }
  }, ${RENEWAL_MILLISECONDS});`;

const heldPaths = new Set<string>();
let renewalWorker: Worker | undefined;

function updateRenewalWorker(): void {
  renewalWorker ??= new Worker(RENEWAL_SCRIPT, { eval: true, execArgv: [] });
  renewalWorker.unref();
  renewalWorker.postMessage([...heldPaths]);
}

function isRunning(pid: number): boolean {
  // A container may never reap a killed worker. Linux then shows it in the state Z.
  if (tryReadFile(`/proc/${pid}/status`)?.text.includes("State:\tZ")) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** Returns undefined for a missing file. NFS refreshes mtime on open, so read before `stat`. */
function tryReadFile(path: string): { text: string; modifiedAt: number } | undefined {
  try {
    return { text: readFileSync(path, "utf8"), modifiedAt: statSync(path).mtimeMs };
  } catch {
    return undefined;
  }
}

/** Returns undefined if the lease is free, or its holder has exited or stopped renewing it. */
export function readLeaseHolder(path: string): LeaseHolder | undefined {
  const file = tryReadFile(path);
  if (!file || Math.abs(Date.now() - file.modifiedAt) > EXPIRY_MILLISECONDS) return undefined;
  try {
    const holder: LeaseHolder = JSON.parse(file.text);
    return holder.host !== hostname() || isRunning(holder.pid) ? holder : undefined;
  } catch {
    // The holder has not finished writing the file.
    return { label: "", host: "", pid: 0, since: file.modifiedAt };
  }
}

/** Returns the function that releases the lease, or undefined if it is already held. */
export function tryAcquireLease(path: string, label: string): (() => void) | undefined {
  const holder: LeaseHolder = { label, host: hostname(), pid: process.pid, since: Date.now() };
  const text = JSON.stringify(holder);
  const existing = tryReadFile(path);
  if (existing) {
    if (readLeaseHolder(path) || tryReadFile(path)?.text !== existing.text) return undefined;
    rmSync(path, { force: true });
  }
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag: "wx" });
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (code === "EEXIST" && syscall === "open") return undefined;
    if (syscall === "write") rmSync(path, { force: true });
    throw createWriteError(error, path);
  }
  heldPaths.add(path);
  updateRenewalWorker();
  return () => {
    heldPaths.delete(path);
    updateRenewalWorker();
    if (tryReadFile(path)?.text === text) rmSync(path, { force: true });
  };
}

/** Waits for the lease at `path`, and holds it while `callback` runs. */
export async function runWithLease<Value>(
  path: string,
  label: string,
  callback: () => Promise<Value>,
): Promise<Value> {
  let release: (() => void) | undefined;
  while (!(release = tryAcquireLease(path, label))) await sleep(POLL_MILLISECONDS);
  try {
    return await callback();
  } finally {
    release();
  }
}
