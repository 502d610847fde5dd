import { availableParallelism, totalmem } from "node:os";
import { afterEach, expect, test, vi } from "vitest";
import { resolveWorkerCount } from "./pool";

vi.mock("node:os", { spy: true });
afterEach(() => void vi.unstubAllEnvs());

test.each([
  [4, 16e9, undefined, 4],
  [16, 32e9, undefined, 8],
  [16, 4.2e9, undefined, 4],
  [16, 32e9, 2.1e9, 2],
  [16, 32e9, 5e8, 1],
])("%i cores, %d bytes and a limit of %d yield %i workers", (cores, memory, limit, workers) => {
  vi.stubEnv("TREELAB_WORKERS", "");
  vi.mocked(availableParallelism).mockReturnValue(cores);
  vi.mocked(totalmem).mockReturnValue(memory);
  vi.spyOn(process, "constrainedMemory").mockReturnValue(limit);
  expect(resolveWorkerCount()).toBe(workers);
  expect(resolveWorkerCount(12)).toBe(12);
});
