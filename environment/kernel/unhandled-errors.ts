import { setImmediate } from "node:timers/promises";
import { format } from "node:util";
import type { Executor } from "tslab/dist/executor";
import { InterruptError } from "./interrupt";

const INTERNAL_STACK_FRAME =
  /\n +at .*(node:|<anonymous>|[\\/]tslab[\\/]dist|environment[\\/]kernel).*?(?=( \{)?$)/gm;

/** Prints an error without the stack frames of the kernel and of Node. */
export function printError(...values: unknown[]): void {
  console.error(format(...values).replace(INTERNAL_STACK_FRAME, ""));
}

/**
 * tslab reports a cell as "ok" even if a promise that it did not await was rejected, or one of its
 * callbacks threw. Here such an error fails the running cell.
 */
export function failOnUnhandledErrors(executor: Executor): Executor {
  let failCell = (): void => {};
  const handleError = (error: unknown): void => {
    if (error instanceof InterruptError) return;
    printError("Unhandled", error);
    failCell();
  };
  process.on("unhandledRejection", handleError).on("uncaughtException", handleError);

  return {
    ...executor,
    execute: (source) =>
      new Promise((resolve, reject) => {
        failCell = (): void => resolve(false);
        // Node reports a rejection only at the end of the current event loop iteration.
        executor.execute(source).then((ok) => setImmediate(ok).then(resolve), reject);
      }),
  };
}
