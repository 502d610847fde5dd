// On SIGINT tslab only stops waiting for an asynchronous cell, whose loop keeps running. A loop
// that only waits for settled promises also starves the event loop, so the signal is never handled.
// Every `await` in a cell is therefore compiled to a checkpoint that yields and can throw.
import { setImmediate } from "node:timers/promises";
import ts from "@tslab/typescript-for-tslab";
import { applyEdits, isAwait, parseNodes, type TextEdit } from "./syntax";

const YIELD_INTERVAL_MILLISECONDS = 50;

export class InterruptError extends Error {}

let interruptCount = 0;
let lastYieldTime = 0;

/** Makes every `await` now pending in a cell throw. */
export function interruptAwaits(): void {
  interruptCount++;
}

async function throwIfInterrupted(initialCount: number): Promise<void> {
  if (performance.now() - lastYieldTime > YIELD_INTERVAL_MILLISECONDS) {
    await setImmediate();
    lastYieldTime = performance.now();
  }
  if (interruptCount > initialCount) throw new InterruptError("Interrupted");
}

const checkpoints = {
  async wrapValue<T>(awaited: T): Promise<T> {
    const initialCount = interruptCount;
    const value = await awaited;
    await throwIfInterrupted(initialCount);
    return value;
  },
  async *wrapIterable<T>(values: AsyncIterable<T>): AsyncIterable<T> {
    const initialCount = interruptCount;
    for await (const value of values) {
      await throwIfInterrupted(initialCount);
      yield value;
    }
  },
};

Object.assign(globalThis, { __checkpoints__: checkpoints });

export function insertCheckpoints(code: string): string {
  const awaitNodes = parseNodes(code).filter(isAwait);
  const edits = awaitNodes.flatMap((node): TextEdit[] => {
    const method = ts.isAwaitExpression(node) ? "wrapValue" : "wrapIterable";
    return [
      [node.expression.pos, ` __checkpoints__.${method}(`],
      [node.expression.end, ")"],
    ];
  });
  return applyEdits(code, edits);
}
