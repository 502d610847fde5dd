// tslab reloads an edited file but not the files that import it, which keep using the old version.
import { join } from "node:path/posix";
import ts from "@tslab/typescript-for-tslab";
import type { SideOutput } from "tslab/dist/converter";

/** The compiled files of this session and the paths that each imports, keyed by path. */
const modules = new Map<string, SideOutput & { imports: string[] }>();

/** Adds the transitive importers of `outputs`. tslab evicts every output from its module cache. */
export function addImporters(outputs: SideOutput[] = []): SideOutput[] {
  for (const { path, data } of outputs) {
    const { importedFiles } = ts.preProcessFile(data, true, true);
    const stems = importedFiles.map(({ fileName }) => fileName.replace(/\.js$/, ""));
    modules.set(path, { path, data, imports: stems.map((stem) => join(path, `../${stem}.js`)) });
  }
  const stale = new Set(outputs.map(({ path }) => modules.get(path)!));
  for (const { path } of stale) {
    for (const module of modules.values()) if (module.imports.includes(path)) stale.add(module);
  }
  return [...stale];
}
