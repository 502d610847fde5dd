// The inputs of one run, as distinct from the files that the run itself wrote.
import { type BigIntStats, type Stats, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve, sep } from "node:path";
import { cacheDirectory } from "../../platform/directories";
import { CACHE_DIRECTORIES, getCachePath } from "../cache/directories";
import { getSignature } from "./file-hash";
import {
  type Input,
  MISSING,
  type PathKind,
  type SweepContext,
  fingerprintInput,
  fingerprintPath,
  formatStatField,
  getInputId,
  getVariableHash,
  hashEntries,
  listEntries,
} from "./input";
import { WORKING_DIRECTORY } from "./variables";

export interface Observation {
  input: Input;
  /** The file of the module that made the read, unless it is the job's bundle. */
  caller?: string;
  /** The absolute path, for an input that is a path. */
  path?: string;
  /** For "content", the file's signature before the read. */
  signature?: string;
  /** For "entries", the listing. */
  entries?: string[];
}

/** The worker's state before any job ran. A job may change `process.env` and call `chdir`. */
export interface InitialState {
  workingDirectory: string;
  variableHashes: Map<string, string>;
}

/** This file runs in the worker's bundle, which is in the same directory as the jobs' bundles. */
export const BUNDLE_DIRECTORY = __dirname;
const SYSTEM_PATH = /^\/(proc|sys)(\/|$)|^\/dev\/(null|zero|u?random|tty|stdout|stderr)$/;

function tryStat(path: string): BigIntStats | undefined {
  try {
    return statSync(path, { bigint: true });
  } catch {
    return undefined;
  }
}

function readSignature(path: string): string | undefined {
  const stats = tryStat(path);
  return stats?.isFile() ? getSignature(stats) : undefined;
}

export class RunTrace {
  /** The modules that the run required, other than treelab's dependencies. */
  readonly modules = new Set<NodeJS.Module>();
  /** Whether the run stored a value where other bundles can read it: a global or a variable. */
  hasSharedState = false;
  /** Set when the run ends. Work that it started and did not await may still read afterwards. */
  onLateRead?: (observation: Observation) => void;
  private readonly observations = new Map<string, Observation>();
  /** The paths that the run wrote. True if it also wrote everything under the path. */
  private readonly outputs = new Map<string, boolean>();
  /** The size of each file before the run first appended to it. */
  private readonly appendOffsets = new Map<string, number>();
  private readonly cacheRoot = cacheDirectory();
  private readonly ignoredPrefixes = [
    ...CACHE_DIRECTORIES.map((name) => getCachePath(name)),
    BUNDLE_DIRECTORY,
  ].map((directory) => directory + sep);
  /** The previous file operation, if it was an existence check. */
  private lastProbe?: { path: string; position: string; id: string };

  constructor(
    private readonly context: SweepContext,
    private readonly initialState: InitialState,
    /** The specifiers by which the bundle requires treelab's dependencies. */
    readonly internalImports: ReadonlySet<string>,
  ) {}

  /** Adds inputs that were recorded elsewhere: by a needed job, or before a checkpoint. */
  inherit(inputs: Input[]): void {
    for (const input of inputs) this.add({ input });
  }

  createUntraceable(reason: string): Input {
    return { kind: "untraceable", name: reason, hash: this.context.id };
  }

  recordUntraceable(reason: string, caller?: string): void {
    this.add({ input: this.createUntraceable(reason), caller });
  }

  recordVariable(name: string, caller?: string): void {
    const hash = getVariableHash(this.initialState.variableHashes, name);
    const remoteHash =
      hash !== getVariableHash(this.context.variableHashes, name) &&
      fingerprintInput({ kind: "remote variable", name }, this.context);
    const input: Input = remoteHash
      ? { kind: "remote variable", name, hash: remoteHash }
      : { kind: "variable", name, hash };
    this.add({ input, caller });
  }

  /**
   * Call before the read, so that a concurrent write cannot pair old data with a new hash. Returns the
   * observation's ID, if `givenPath` is an input.
   */
  recordRead(
    kind: Exclude<PathKind, "stat">,
    rawPath: string,
    caller?: string,
  ): string | undefined {
    const path = resolve(rawPath);
    this.lastProbe = undefined;
    // The bytes that precede the run's own are the only input in a file that it appended to.
    const detail = kind === "content" ? this.appendOffsets.get(path) : undefined;
    if (this.isIgnored(path) || (this.isOutput(path, kind) && !detail)) return undefined;

    const stats = kind === "type" || kind === "link" ? undefined : tryStat(path);
    if (kind === "content" && stats && !stats.isFile() && !stats.isDirectory()) {
      this.recordUntraceable(`it reads ${path}, which is not a regular file`, caller);
      return undefined;
    }
    const signature = stats?.isFile() && !detail ? getSignature(stats) : undefined;
    const hash = fingerprintPath(kind, path, detail);
    const isListed = kind === "entries" && !hash.startsWith("E");
    const input = { kind, name: this.getInputName(rawPath, caller), detail, hash };
    const entries = isListed ? listEntries(path) : undefined;
    return this.add({ input, caller, path, signature, entries });
  }

  /** A loop that polls a path from one source `position` depends on its last check alone. */
  recordProbe(path: string, position: string, caller?: string): void {
    const { lastProbe } = this;
    const id = this.recordRead("type", path, caller);
    if (!id) return;
    const isPolling = lastProbe?.path === path && lastProbe.position === position;
    if (isPolling && lastProbe.id !== id) this.observations.delete(lastProbe.id);
    this.lastProbe = { path, position, id };
  }

  recordStatField(rawPath: string, stats: Stats, field: string, caller?: string): void {
    const path = resolve(rawPath);
    if (this.isIgnored(path) || this.isOutput(path)) return;
    const [name, hash] = [this.getInputName(rawPath, caller), formatStatField(stats, field)];
    this.add({ input: { kind: "stat", name, detail: field, hash }, caller, path });
  }

  recordWrite(rawPath: string, { isRecursive = false } = {}): void {
    const path = resolve(rawPath);
    this.lastProbe = undefined;
    this.appendOffsets.delete(path);
    this.outputs.set(path, isRecursive || this.outputs.get(path) === true);
  }

  recordAppend(rawPath: string): void {
    const path = resolve(rawPath);
    this.lastProbe = undefined;
    if (this.isOutput(path)) return;
    this.recordWrite(path);
    this.appendOffsets.set(path, Number(tryStat(path)?.size ?? 0));
  }

  /** The observations so far, corrected for the run's own writes and for concurrent ones. */
  getObservations(): Observation[] {
    return [...this.observations.values()].map((observation) => ({
      input: this.resolveInput(observation),
      caller: observation.caller,
    }));
  }

  private resolveInput({ input, path, signature, entries }: Observation): Input {
    if (path === undefined) return input;
    if (entries) return { ...input, hash: hashEntries(this.applyWritesToEntries(path, entries)) };
    if (this.isOutput(path)) {
      if (input.hash !== MISSING) return input;
      // The run created a file that it had looked for, and a rerun would read that file.
      const kind = readSignature(path) && !this.appendOffsets.has(path) ? "content" : "type";
      return { kind, name: input.name, hash: fingerprintPath(kind, path) };
    }
    if (signature === undefined || signature === readSignature(path)) return input;
    return { kind: "unstable", name: `${path} changed during the run`, hash: "" };
  }

  private add(observation: Observation): string {
    const id = `${getInputId(observation.input)}\0${observation.caller}`;
    if (this.observations.has(id)) return id;
    this.observations.set(id, observation);
    this.onLateRead?.(observation);
    return id;
  }

  /** A relative path stays relative, so that it is validated from the next sweep's directory. */
  private getInputName(rawPath: string, caller?: string): string {
    if (isAbsolute(rawPath)) return rawPath;
    const { workingDirectory, variableHashes } = this.initialState;
    const isSweepDirectory =
      process.cwd() === workingDirectory &&
      variableHashes.get(WORKING_DIRECTORY) === this.context.variableHashes.get(WORKING_DIRECTORY);
    if (isSweepDirectory) return rawPath;
    this.recordVariable(WORKING_DIRECTORY, caller);
    return resolve(rawPath);
  }

  private isIgnored(path: string): boolean {
    return (
      SYSTEM_PATH.test(path) ||
      path === this.cacheRoot ||
      this.ignoredPrefixes.some((prefix) => (path + sep).startsWith(prefix))
    );
  }

  /** Other processes may add entries to a directory that the run created with `mkdir`. */
  private isOutput(path: string, kind?: PathKind): boolean {
    if (kind !== "entries" && this.outputs.has(path)) return true;
    for (let ancestor = path; ancestor !== dirname(ancestor); ancestor = dirname(ancestor)) {
      if (this.outputs.get(ancestor)) return true;
    }
    return false;
  }

  /** `entries`, with the current state of each entry of `directory` that the run wrote. */
  private applyWritesToEntries(directory: string, entries: string[]): string[] {
    const updatedEntries = entries.filter((name) => !this.outputs.has(resolve(directory, name)));
    for (const path of this.outputs.keys()) {
      const stats = path === join(directory, basename(path)) ? tryStat(path) : undefined;
      if (stats) updatedEntries.push(basename(path) + (stats.isDirectory() ? "/" : ""));
    }
    return updatedEntries;
  }
}
