// Traces environment variables, the working directory, child processes and the network.
import childProcess from "node:child_process";
import net from "node:net";
import os from "node:os";
import workerThreads from "node:worker_threads";
import { type CallSite, observe, wrapFunction } from "./intercept";
import type { RunTrace } from "./run-trace";
import { getTraceScope } from "./scope";
import {
  VARIABLE_NAMES,
  WORKING_DIRECTORY,
  isIgnoredVariable,
  normalizeVariableName,
} from "./variables";

/** Finding a read's caller is slow, so later reads of a variable in the same run are skipped. */
const MAX_TRACED_READS = 100;
/** This common package enumerates the environment only to find its DEBUG_* options. */
const DEBUG_PACKAGE = /[\\/]node_modules[\\/]debug[\\/]/;

const readCounts = new WeakMap<RunTrace, Map<string, number>>();

/** Node's own reads, such as of TERM by `console.log`, are not inputs. */
const isJobCallSite = ({ builtin, caller = "" }: CallSite): boolean =>
  !builtin && !DEBUG_PACKAGE.test(caller);

function observeVariable(name: string | symbol, isInput = isJobCallSite): void {
  const scope = getTraceScope();
  if (!scope || typeof name !== "string") return;
  const counts = readCounts.get(scope.run) ?? new Map<string, number>();
  const count = counts.get(name) ?? 0;
  if (count >= MAX_TRACED_READS || isIgnoredVariable(name)) return;
  observe((run, site) => {
    if (!isInput(site)) return;
    readCounts.set(run, counts.set(name, count + 1));
    run.recordVariable(normalizeVariableName(name), site.caller);
  });
}

function traceVariables(): void {
  process.env = new Proxy(process.env, {
    get: (variables, name) => (observeVariable(name), Reflect.get(variables, name)),
    has: (variables, name) => (observeVariable(name), Reflect.has(variables, name)),
    ownKeys: (variables) => (observeVariable(VARIABLE_NAMES), Reflect.ownKeys(variables)),
    getOwnPropertyDescriptor(variables, name) {
      // Enumeration calls this trap for every name, but depends only on the list of names.
      const run = getTraceScope()?.run;
      if (run && !readCounts.get(run)?.has(VARIABLE_NAMES)) observeVariable(name);
      return Reflect.getOwnPropertyDescriptor(variables, name);
    },
    set(variables, name, value) {
      observe((run, site) => {
        run.hasSharedState ||= isJobCallSite(site) && !isIgnoredVariable(String(name));
      });
      return Reflect.set(variables, name, value);
    },
  });
  const homeVariable = process.platform === "win32" ? "USERPROFILE" : "HOME";
  wrapFunction(os, "homedir", (_, call) => (observeVariable(homeVariable), call()));
  wrapFunction(process, "cwd", (_, call) => {
    observeVariable(WORKING_DIRECTORY, () => true);
    return call();
  });
  wrapFunction(process, "loadEnvFile", ([path = ".env"], call) => {
    observe((run, { caller }) => {
      run.recordRead("content", String(path), caller);
      run.hasSharedState = true;
    });
    return call();
  });
}

export function installProcessHooks(): void {
  traceVariables();
  const untraceableFunctions: [reason: string, owner: object, names: string[]][] = [
    ["it starts a child process", childProcess.ChildProcess.prototype, ["spawn"]],
    ["it starts a child process", childProcess, ["spawnSync", "execSync", "execFileSync"]],
    ["it starts a worker thread", workerThreads, ["Worker"]],
    ["it uses the network", net.Socket.prototype, ["connect"]],
    // These modules are slow to import, and only workers need them.
    ["it uses the network", process.getBuiltinModule("node:dgram"), ["createSocket"]],
    // These two functions may reuse a connection that is already open.
    ["it uses the network", process.getBuiltinModule("node:http").Agent.prototype, ["addRequest"]],
    ["it uses the network", globalThis, ["fetch"]],
  ];
  for (const [reason, owner, names] of untraceableFunctions) {
    for (const name of names) {
      wrapFunction(owner, name, (_, callOriginal) => {
        observe((run, { caller }) => run.recordUntraceable(reason, caller));
        return callOriginal();
      });
    }
  }
}
