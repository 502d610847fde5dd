// Associates asynchronous code with the run that started it.
import { AsyncLocalStorage } from "node:async_hooks";
import type { RunTrace } from "./run-trace";

export interface TraceScope {
  run: RunTrace;
  /** If present, recording callbacks are queued here and not called. */
  deferred?: (() => void)[];
}

// A worker and each bundle that it loads have separate copies of this module.
const globals = globalThis as Record<symbol, AsyncLocalStorage<TraceScope | undefined>>;
const scopes = (globals[Symbol.for("treelab.traceScopes")] ??= new AsyncLocalStorage());

export function getTraceScope(): TraceScope | undefined {
  return scopes.getStore();
}

export function runInTraceScope<Value>(scope: TraceScope, callback: () => Value): Value {
  return scopes.run(scope, callback);
}

/**
 * Calls `callback` without recording what it reads, so that its files, environment variables, child
 * processes and network requests do not affect whether the job's result is cached.
 *
 * @example
 * await ignoreInputs(() => fetch(dashboard, { method: "POST", body }));
 */
export function ignoreInputs<Value>(callback: () => Value): Value {
  return getTraceScope() ? scopes.run(undefined, callback) : callback();
}
