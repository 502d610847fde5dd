// A run may use a value that an earlier run memoized: in a variable of its bundle, in a module
// outside the bundle, or in a global. So it inherits the reads that could have been stored there.
import { syncBuiltinESMExports } from "node:module";
import { basename, sep } from "node:path";
import escapeRegExp from "lodash/escapeRegExp";
import { installFileHooks } from "./file-hooks";
import {
  type Input,
  type SweepContext,
  createInputValidator,
  deduplicateInputs,
  fingerprintPath,
  getInputId,
  hashModules,
} from "./input";
import { installModuleHooks, listModuleFiles } from "./module-hooks";
import { installProcessHooks } from "./process-hooks";
import { type InitialState, type Observation, RunTrace } from "./run-trace";
import { runInTraceScope } from "./scope";
import { hashVariables } from "./variables";

/** An input of a finished run. */
interface RetainedInput extends Observation {
  /** The values of that run's settings that occur in the input's name. */
  settingValues: string[];
}

/** The `caller` of a read that any bundle may depend on. */
const ANY_MODULE = "*";

/** The reads by modules outside the bundles, which stay loaded for the life of the process. */
const processInputs = new Map<string, RetainedInput>();
/** The content of each such module when it was loaded, by path. */
const moduleInputs = new Map<string, Input>();
const activeRuns = new Map<RunTrace, BundleTrace>();
let initialState: InitialState | undefined;

/** Installs the hooks, which last for the life of the process, on the first call. */
function startTracing(): InitialState {
  if (initialState) return initialState;
  initialState = { workingDirectory: process.cwd(), variableHashes: hashVariables() };
  installFileHooks();
  installProcessHooks();
  installModuleHooks();
  syncBuiltinESMExports();
  return initialState;
}

/** The strings and numbers anywhere in `settings`. A path is reduced to its last segment. */
function listSettingValues(settings: unknown): string[] {
  if (typeof settings === "object") return Object.values(settings ?? {}).flatMap(listSettingValues);
  return ["string", "number"].includes(typeof settings) ? [basename(String(settings))] : [];
}

function findSettingValues({ name }: Input, values: string[]): string[] {
  if (name.includes(`${sep}node_modules${sep}`)) return [];
  const relativeName = name.replace(initialState!.workingDirectory + sep, "");
  return values.filter((value) => {
    if (value === "" || !relativeName.includes(value)) return false;
    const neighbor = /^\d/.test(value) ? "\\d" : "\\p{L}";
    const pattern = `(?<!${neighbor})${escapeRegExp(value)}(?!${neighbor})`;
    return new RegExp(pattern, "u").test(relativeName);
  });
}

/**
 * Whether a run with `settings` should inherit `retained`. It must not if an input has changed. Nor
 * should it if other settings selected one, since an edit of that input would invalidate both runs.
 */
function canInherit(retained: RetainedInput[], settings: object, context: SweepContext): boolean {
  const values = new Set(listSettingValues(settings));
  const isCurrent = createInputValidator(context);
  return retained.every(
    ({ input, settingValues }) =>
      settingValues.every((value) => values.has(value)) && isCurrent(input),
  );
}

/** False if the run needs a new process, because of state that reloading a bundle cannot reset. */
export function canReuseProcess(settings: object, context: SweepContext): boolean {
  if (initialState && initialState.workingDirectory !== process.cwd()) return false;
  const modules = [...moduleInputs.values()].map((input) => ({ input, settingValues: [] }));
  return canInherit([...processInputs.values(), ...modules], settings, context);
}

/** TensorFlow.js's globals begin with an underscore, and hold no input. */
const countGlobals = (): number =>
  Object.keys(globalThis).filter((key) => !/^_tf/.test(key)).length;

/** The inputs of all the runs of one loaded copy of a bundle. */
export class BundleTrace {
  private readonly retained = new Map<string, RetainedInput>();
  private readonly modules = new Set<NodeJS.Module>();
  /** The bundle may go on assigning to a global that an earlier run created. */
  private hasSharedState = false;

  constructor(private readonly internalImports: ReadonlySet<string>) {}

  canReuse(settings: object, context: SweepContext): boolean {
    return canInherit([...this.retained.values()], settings, context);
  }

  /** Calls `callback` as a run of this bundle, and records what it reads. */
  async traceRun<Value>(
    settings: object,
    context: SweepContext,
    callback: (run: RunTrace) => Promise<Value>,
  ): Promise<Value> {
    const run = new RunTrace(context, startTracing(), this.internalImports);
    const globalCount = countGlobals();
    activeRuns.set(run, this);
    try {
      return await runInTraceScope({ run }, () => callback(run));
    } finally {
      activeRuns.delete(run);
      this.hasSharedState ||= run.hasSharedState || countGlobals() > globalCount;
      this.retainInputs(run, listSettingValues(settings));
    }
  }

  /** Everything that a result or checkpoint of this bundle may depend on so far. */
  getInputs(): Input[] {
    const bundleRuns = [...activeRuns.keys()].filter((run) => activeRuns.get(run) === this);
    const files = listModuleFiles(
      [this.modules, ...bundleRuns.map((run) => run.modules)].flatMap((set) => [...set]),
    );
    const isReachable = ({ caller }: Observation): boolean =>
      caller === ANY_MODULE || files.has(caller!);
    const observations = [
      ...this.retained.values(),
      ...[...processInputs.values()].filter(isReachable),
      ...[...activeRuns].flatMap(([run, bundle]) =>
        run.getObservations().filter((observation) => bundle === this || isReachable(observation)),
      ),
    ];
    const isModuleInput = ({ name, hash }: Input): boolean =>
      files.has(name) && getModuleInput(name).hash === hash;
    const inputs = observations.map(({ input }) => input).filter((input) => !isModuleInput(input));
    if (files.size > 0) {
      const paths = [...files].sort();
      const hash = hashModules(paths, (path) => getModuleInput(path).hash);
      inputs.push({ kind: "modules", name: paths.join("\n"), hash });
    }
    return deduplicateInputs(inputs);
  }

  private retainInputs(run: RunTrace, values: string[]): void {
    const observations = run.getObservations();
    for (const module of run.modules) this.modules.add(module);
    const files = listModuleFiles(run.modules);
    for (const { input } of observations) {
      if (input.kind === "content" && files.has(input.name) && !moduleInputs.has(input.name)) {
        moduleInputs.set(input.name, input);
      }
    }
    for (const file of files) observations.push({ input: getModuleInput(file) });
    const addon = [...files].find((file) => file.endsWith(".node"));
    if (addon) observations.push({ input: run.createUntraceable(`it loads the addon ${addon}`) });

    const retain = ({ input, caller: module }: Observation): void => {
      const caller = this.hasSharedState ? ANY_MODULE : module;
      const retained = { input, caller, settingValues: findSettingValues(input, values) };
      this.retained.set(getInputId(input), retained);
      if (caller) processInputs.set(`${getInputId(input)}\0${caller}`, retained);
    };
    observations.forEach(retain);
    run.onLateRead = retain;
  }
}

function getModuleInput(path: string): Input {
  if (!moduleInputs.has(path)) {
    moduleInputs.set(path, { kind: "content", name: path, hash: fingerprintPath("content", path) });
  }
  return moduleInputs.get(path)!;
}
