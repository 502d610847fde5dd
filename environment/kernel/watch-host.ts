// Patches tslab's private compiler host, which determines most of the time to compile a cell.
import { createRequire } from "node:module";
import ts from "@tslab/typescript-for-tslab";
import type * as tslab from "tslab/dist/converter";

type Host = ts.WatchCompilerHostOfFilesAndCompilerOptions<ts.BuilderProgram>;
type SetTimeout = NonNullable<Host["setTimeout"]>;

/** Undeclared compiler members. They are stable because tslab pins the compiler's version. */
interface CompilerInternals {
  bindSourceFile(file: ts.SourceFile, options: ts.CompilerOptions): void;
  resolvedModules?: {
    forEach(visit: (resolution: ts.ResolvedModuleWithFailedLookupLocations) => void): void;
  };
}

/** Returns the names of `start` and of the non-declaration files that it transitively imports. */
function getTransitiveImports(program: ts.BuilderProgram, start: ts.SourceFile): string[] {
  const visited = new Set([start]);
  for (const file of visited) {
    (file as Partial<CompilerInternals>).resolvedModules?.forEach(({ resolvedModule }) => {
      const next = resolvedModule && program.getSourceFile(resolvedModule.resolvedFileName);
      if (next && !next.isDeclarationFile) visited.add(next);
    });
  }
  return [...visited].map(({ fileName }) => fileName);
}

/**
 * tslab creates two programs per cell, the first only to list the names that the cell declares.
 * The default builder creates for each a type checker and a graph of about 1,000 declaration files.
 */
const createLightBuilder: Host["createProgram"] = (...args) => {
  const { bindSourceFile } = ts as unknown as CompilerInternals;
  const builder = ts.createAbstractBuilder(...args);
  return {
    ...builder,
    getSourceFile(name) {
      const file = builder.getSourceFile(name);
      if (file) bindSourceFile(file, builder.getCompilerOptions());
      return file;
    },
    getAllDependencies: (file) => getTransitiveImports(builder, file),
  };
};

function patchCompilerHost(host: Host): Host {
  return Object.assign(host, {
    createProgram: createLightBuilder,
    // By default every package in @types is read before the first cell. The other packages are
    // still found when a cell imports them.
    options: { ...host.options, types: ["node"] },
    watchFile: skipPackageWatches(host.watchFile),
    setTimeout: wrapResolutionTimer(host.setTimeout!),
  });
}

/** The system limits the number of file watches, and installed packages would use about 1,000. */
function skipPackageWatches(watch: Host["watchFile"]): Host["watchFile"] {
  return (path, ...rest) =>
    /\/node_modules\/.*\.d\.ts$/.test(path) ? { close() {} } : watch(path, ...rest);
}

/**
 * Invalidates failed import resolutions synchronously. tslab's `setTimeout` supports one timer, for
 * the next rebuild. A new file at a failed lookup path requests a second, which breaks compilation.
 */
function wrapResolutionTimer(schedule: SetTimeout): SetTimeout {
  return (callback, milliseconds) =>
    callback.name === "invalidateResolutionsOfFailedLookup"
      ? callback()
      : schedule(callback, milliseconds);
}

/** Reloads tslab's converter with a TypeScript module that patches the compiler host. */
export function createConverter(): tslab.Converter {
  const load = createRequire(__filename);
  load.cache[load.resolve("@tslab/typescript-for-tslab")]!.exports = {
    ...ts,
    createWatchProgram: (host: Host) => ts.createWatchProgram(patchCompilerHost(host)),
  };
  delete load.cache[load.resolve("tslab/dist/converter")];
  return (load("tslab/dist/converter") as typeof tslab).createConverter();
}
