// What the hooks share: wrapping Node's functions, and finding the run and module that call them.
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { BUNDLE_DIRECTORY, type RunTrace } from "./run-trace";
import { getTraceScope, ignoreInputs } from "./scope";

export interface CallSite {
  /** The innermost file on the stack that is not Node's, unless that is a job's bundle. */
  caller?: string;
  /** The module of Node that made the call, such as "node:internal/modules/cjs/loader". */
  builtin?: string;
  /** The line and column of the call in the innermost file that is not Node's. */
  position: string;
}

const MAX_STACK_FRAMES = 16;

function getCallSite(): CallSite {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Error.prepareStackTrace = (_, frames) => frames;
  Error.stackTraceLimit = MAX_STACK_FRAMES;
  const frames = new Error().stack as unknown as NodeJS.CallSite[];
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });

  const files = frames.flatMap((frame) => frame.getFileName() ?? []);
  const outerFiles = files.filter((file) => file !== __filename);
  const file = outerFiles.find((name) => !name.startsWith("node:"));
  const path = file?.startsWith("file:") ? fileURLToPath(file) : file;
  const frame = frames.find((candidate) => candidate.getFileName() === file);
  return {
    position: `${frame?.getLineNumber()}:${frame?.getColumnNumber()}`,
    caller: path && dirname(path) !== BUNDLE_DIRECTORY ? path : undefined,
    builtin: outerFiles[0] === file ? undefined : outerFiles[0],
  };
}

let isRecording = false;

/** Calls `record` if the current code belongs to a run. What `record` itself reads is not traced. */
export function observe(record: (run: RunTrace, site: CallSite) => void): void {
  const scope = isRecording ? undefined : getTraceScope();
  if (!scope) return;
  const site = getCallSite();
  const apply = (): void => {
    isRecording = true;
    try {
      ignoreInputs(() => record(scope.run, site));
    } finally {
      isRecording = false;
    }
  };
  if (scope.deferred) scope.deferred.push(apply);
  else apply();
}

/** Replaces `owner[name]`, if this version of Node has it, and preserves its properties. */
export function wrapFunction(
  owner: object,
  name: string,
  wrapper: (args: unknown[], callOriginal: () => unknown, receiver: unknown) => unknown,
): void {
  const original: unknown = Reflect.get(owner, name);
  if (typeof original !== "function") return;
  const wrapCall = (args: unknown[], call: () => unknown, receiver?: unknown): unknown =>
    getTraceScope() ? wrapper(args, call, receiver) : call();
  const handler: ProxyHandler<typeof original> = {
    apply: (_, receiver, args) =>
      wrapCall(args, () => Reflect.apply(original, receiver, args), receiver),
    construct: (_, args, newTarget) =>
      wrapCall(args, () => Reflect.construct(original, args, newTarget)) as object,
  };
  Reflect.set(owner, name, new Proxy(original, handler));
}
