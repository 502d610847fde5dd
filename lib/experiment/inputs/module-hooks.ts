// Traces the code and JSON that a job loads from outside its bundle.
import Module, { createRequire, isBuiltin } from "node:module";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { isModuleNamespaceObject } from "node:util/types";
import { listPackageFiles } from "../bundle/packages";
import { observe, wrapFunction } from "./intercept";
import { BUNDLE_DIRECTORY, type RunTrace } from "./run-trace";
import { getTraceScope, ignoreInputs } from "./scope";

/** Built-in modules that read files without `node:fs`. */
const UNTRACEABLE_BUILTINS = /^(node:sqlite|(node:)?wasi)$/;
const TENSORFLOW_PACKAGE = /(^|[\\/])@tensorflow[\\/]/;

/** Records the paths at which a module that could not be resolved may later appear. */
function recordUnresolved(run: RunTrace, specifier: string, parentFile: string): void {
  const isPath = specifier.startsWith(".") || isAbsolute(specifier);
  const directories = createRequire(parentFile).resolve.paths(specifier) ?? [];
  const candidates = isPath
    ? ["", ".js", ".json"].map((extension) => resolve(dirname(parentFile), specifier + extension))
    : directories.map((directory) => join(directory, specifier));
  for (const path of candidates) run.recordRead("type", path);
}

function recordModule(run: RunTrace, specifier: string, parentFile: string): void {
  const requireFromParent = createRequire(parentFile);
  try {
    const module = requireFromParent.cache[requireFromParent.resolve(specifier)];
    // A bundle's hash already covers its code.
    if (module && dirname(module.filename) !== BUNDLE_DIRECTORY) run.modules.add(module);
  } catch {
    recordUnresolved(run, specifier, parentFile);
  }
}

export function installModuleHooks(): void {
  wrapFunction(Module.prototype, "require", ([specifier], callOriginal, receiver) => {
    if (typeof specifier !== "string") return callOriginal();
    if (UNTRACEABLE_BUILTINS.test(specifier)) {
      observe((run, { caller }) => run.recordUntraceable(`it uses ${specifier}`, caller));
    }
    // The versions of treelab's dependencies are part of the bundle's hash.
    const isInternal =
      getTraceScope()!.run.internalImports.has(specifier) || TENSORFLOW_PACKAGE.test(specifier);
    if (isInternal || isBuiltin(specifier)) return ignoreInputs(callOriginal);
    try {
      return callOriginal();
    } finally {
      const { filename } = receiver as NodeJS.Module;
      if (filename) observe((run) => recordModule(run, specifier, filename));
    }
  });
}

const esModuleFiles = new WeakMap<NodeJS.Module, string[]>();

/** The files of `modules` and of everything that they have loaded. */
export function listModuleFiles(modules: Iterable<NodeJS.Module>): Set<string> {
  const reachedModules = new Set(modules);
  const files = new Set<string>();
  for (const module of reachedModules) {
    if (TENSORFLOW_PACKAGE.test(module.filename)) continue;
    files.add(module.filename);
    for (const child of module.children) reachedModules.add(child);
    if (!isModuleNamespaceObject(module.exports)) continue;
    // Node does not expose the imports of an ES module.
    if (!esModuleFiles.has(module)) esModuleFiles.set(module, listPackageFiles(module.filename));
    for (const file of esModuleFiles.get(module)!) files.add(file);
  }
  return files;
}
