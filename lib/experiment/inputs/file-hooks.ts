// Traces the synchronous, callback and promise forms of the functions of `node:fs`.
import fs, { type Stats } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import get from "lodash/get";
import { observe, wrapFunction } from "./intercept";
import type { RunTrace } from "./run-trace";

/** A call of a file system function, whose first argument is `path`. */
interface FileCall {
  run: RunTrace;
  path: string;
  args: unknown[];
  caller?: string;
  position: string;
}

type Recorder = (call: FileCall) => void;

/** Undefined for a file descriptor or a `FileHandle`, whose path was recorded by `open`. */
function parsePath(value: unknown): string | undefined {
  if (value instanceof URL) return value.protocol === "file:" ? fileURLToPath(value) : undefined;
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  return typeof value === "string" ? value : undefined;
}

function recordOpen({ run, path, caller }: FileCall, flags: unknown): void {
  const { O_APPEND, O_EXCL, O_TRUNC, O_WRONLY } = fs.constants;
  const hasFlag = (pattern: RegExp, mask: number): boolean =>
    typeof flags === "number" ? (flags & mask) !== 0 : pattern.test(String(flags));
  if (hasFlag(/x/, O_EXCL) && fs.existsSync(path)) return void run.recordRead("type", path, caller);
  if (hasFlag(/w/, O_TRUNC | O_EXCL)) return run.recordWrite(path);
  if (hasFlag(/a/, O_APPEND)) run.recordAppend(path);
  if (!hasFlag(/^[^r+]*$/, O_WRONLY)) run.recordRead("content", path, caller);
}

/** For a function that opens its path with the flags at `flagsPath` in its arguments. */
function createOpenRecorder(flagsPath: string, defaultFlags: string): Recorder {
  return (call) => {
    const flags: unknown = get(call.args, flagsPath);
    recordOpen(call, ["string", "number"].includes(typeof flags) ? flags : defaultFlags);
  };
}

/** Records the listing of each directory under `path`, and with `withContents` each file too. */
function recordTree(call: FileCall, withContents: boolean): void {
  const { run, path, caller } = call;
  let entries: fs.Dirent[];
  try {
    entries = fs.readdirSync(path, { withFileTypes: true });
  } catch {
    return void run.recordRead(withContents ? "content" : "entries", path, caller);
  }
  run.recordRead("entries", path, caller);
  for (const entry of entries) {
    const entryPath = join(path, entry.name);
    if (entry.isDirectory()) recordTree({ ...call, path: entryPath }, withContents);
    else if (withContents) run.recordRead("content", entryPath, caller);
  }
}

const recordType: Recorder = ({ run, path, position, caller }) =>
  run.recordProbe(path, position, caller);
const recordLink: Recorder = ({ run, path, caller }) => run.recordRead("link", path, caller);
const recordRemoval: Recorder = ({ run, path }) => run.recordWrite(path, { isRecursive: true });

const recordListing: Recorder = (call) => {
  if (get(call.args, "1.recursive")) recordTree(call, false);
  else call.run.recordRead("entries", call.path, call.caller);
};

const recordCopy: Recorder = (call) => {
  recordTree(call, true);
  const destination = parsePath(call.args[1]);
  if (destination === undefined) return;
  // A copy into an existing directory does not replace its other files.
  call.run.recordWrite(destination, { isRecursive: !fs.existsSync(destination) });
};

const RECORDERS: Record<string, Recorder> = {
  open: createOpenRecorder("1", "r"),
  openAsBlob: (call) => recordOpen(call, "r"),
  readFile: createOpenRecorder("1.flag", "r"),
  createReadStream: createOpenRecorder("1.flags", "r"),
  writeFile: createOpenRecorder("2.flag", "w"),
  appendFile: createOpenRecorder("2.flag", "a"),
  createWriteStream: createOpenRecorder("1.flags", "w"),
  access: recordType,
  exists: recordType,
  stat: recordType,
  lstat: (call) => [recordLink, recordType].forEach((record) => record(call)),
  readlink: recordLink,
  realpath: recordLink,
  readdir: recordListing,
  opendir: recordListing,
  copyFile: recordCopy,
  cp: recordCopy,
  link: recordCopy,
  rename: (call) => [recordCopy, recordRemoval].forEach((record) => record(call)),
  rm: recordRemoval,
  rmdir: recordRemoval,
  unlink: recordRemoval,
  symlink(call) {
    const linkPath = parsePath(call.args[1]) ?? "";
    recordTree({ ...call, path: resolve(dirname(linkPath), call.path) }, true);
    call.run.recordWrite(linkPath, { isRecursive: true });
  },
  mkdir({ run, path }) {
    let directory = resolve(path);
    while (!fs.existsSync(directory) && directory !== dirname(directory)) {
      run.recordWrite(directory);
      directory = dirname(directory);
    }
  },
};

/** Records only the fields that the job uses, so that `touch` does not invalidate a size check. */
function traceStats(stats: unknown, path: string): unknown {
  if (!stats || (stats as Stats).isSymbolicLink()) return stats;
  return new Proxy(stats as Stats, {
    get(target, key) {
      const value: unknown = Reflect.get(target, key);
      if (typeof value === "function") return key === "constructor" ? value : value.bind(target);
      if (typeof key === "string" && value !== undefined) {
        const field = key.replace(/time(Ns)?$/, "timeMs");
        observe((run, { caller }) => run.recordStatField(path, target, field, caller));
      }
      return value;
    },
  });
}

const RESULT_HANDLERS: Record<string, (result: unknown, path: string) => unknown> = {
  stat: traceStats,
  lstat: traceStats,
  mkdtemp(directory) {
    observe((run) => run.recordWrite(String(directory), { isRecursive: true }));
    return directory;
  },
};

function traceFunction(owner: object, name: string, operation: string): void {
  wrapFunction(owner, name, (args, callOriginal) => {
    const path = parsePath(args[0]);
    if (args[0] === 0) observe((run) => run.recordUntraceable("it reads standard input"));
    if (path === undefined) return callOriginal();
    observe((run, { caller, builtin, position }) => {
      // Module resolution probes many paths. What it then loads is recorded.
      if (builtin?.startsWith("node:internal/modules/") && operation !== "readFile") return;
      RECORDERS[operation]?.({ run, path, args, caller, position });
    });

    const handleResult = RESULT_HANDLERS[operation];
    if (!handleResult) return callOriginal();
    const callback = args.at(-1);
    if (typeof callback === "function") {
      args[args.length - 1] = (error: unknown, result: unknown) =>
        error ? callback(error) : callback(error, handleResult(result, path));
      return callOriginal();
    }
    const result = callOriginal();
    return result instanceof Promise
      ? result.then((value) => handleResult(value, path))
      : handleResult(result, path);
  });
}

export function installFileHooks(): void {
  for (const realpath of [fs.realpath, fs.realpathSync]) {
    traceFunction(realpath, "native", "realpath");
  }
  for (const operation of Object.keys({ ...RECORDERS, ...RESULT_HANDLERS })) {
    traceFunction(fs, operation, operation);
    traceFunction(fs, `${operation}Sync`, operation);
    traceFunction(fs.promises, operation, operation);
  }
}
