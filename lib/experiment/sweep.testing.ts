import { existsSync, readFileSync, readdirSync } from "node:fs";
import { expect, onTestFinished, vi } from "vitest";
import { setProgressDisplay } from ".";

export const readLog = ({ path }) =>
  existsSync(path("log")) ? readFileSync(path("log"), "utf8").trim().split("\n") : [];
export const omitTimings = (rows) => rows.map((row) => ({ ...row, cpuSeconds: 0 }));
export const listFiles = (directory) => (existsSync(directory) ? readdirSync(directory) : []);
export const waitUntil = (condition) =>
  vi.waitUntil(condition, { timeout: 100_000, interval: 100 });
export const waitForProcessExit = (pid) =>
  vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow(), 60_000);

/** Captures the latest progress and the provenance of the test's sweeps. */
export function captureProgress(onUpdate = () => {}) {
  const captured = {};
  setProgressDisplay(() => ({
    update: (progress) => onUpdate((captured.progress = progress)),
    finish: (provenance) => (captured.provenance = provenance),
  }));
  onTestFinished(() => setProgressDisplay());
  return captured;
}
