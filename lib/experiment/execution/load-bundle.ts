import { createRequire } from "node:module";
import { type DataSource, isUnchanged, recordInto } from "../../../datasets/recording";
import type { runWithCheckpoints } from "../../platform/job-context";
import { BundleTrace } from "../inputs/bundle-trace";
import { type Job, serializeSettings } from "../job";
import type { useScale } from "../scale";
import type { Task } from "./task";

type BundleExports = Record<string, Job> & {
  $useScale: typeof useScale;
  $runWithCheckpoints: typeof runWithCheckpoints;
};

export interface LoadedBundle {
  /** The first call evaluates the bundle, so call it in a traced run. */
  getExports(): BundleExports;
  trace: BundleTrace;
  /** The data that the top level of its modules has loaded. */
  topLevelSources: DataSource[];
  /** All the data that its runs have read since it was loaded. */
  sources: DataSource[];
}

const loadedBundles = new Map<string, LoadedBundle>();

/** True for the user's files. Catalog and sample data change only with treelab's code. */
export const isMutable = ({ kind }: DataSource): boolean => kind !== "catalog" && kind !== "sample";

async function canReuse(bundle: LoadedBundle, { settings, context }: Task): Promise<boolean> {
  const runSources = bundle.sources.filter(isMutable);
  const settingsText = serializeSettings(settings);
  if (!runSources.every(({ name }) => settingsText.includes(serializeSettings(name)))) return false;
  const sources = [...runSources, ...bundle.topLevelSources.filter(isMutable)];
  return (
    bundle.trace.canReuse(settings, context) &&
    (await Promise.all(sources.map(isUnchanged))).every(Boolean)
  );
}

/**
 * A bundle stays loaded between runs, with its compiled code and parsed treebanks. A study may
 * memoize data, so a result depends on all the user's files that its bundle has read. The bundle is
 * therefore reloaded if one of them has changed, or is not named in the settings.
 */
export async function loadBundle(task: Task): Promise<LoadedBundle> {
  const activePaths = [...task.bundles.values()].map(({ path }) => path);
  for (const path of loadedBundles.keys())
    if (!activePaths.includes(path)) loadedBundles.delete(path);

  const { path, internalImports } = task.bundles.get(task.job)!;
  const cached = loadedBundles.get(path);
  if (cached && (await canReuse(cached, task))) return cached;

  const topLevelSources: DataSource[] = [];
  let exports: BundleExports | undefined;
  function evaluateBundle(): BundleExports {
    const load = createRequire(path);
    const value = recordInto(topLevelSources, () => load(path));
    delete load.cache[load.resolve(path)];
    return value;
  }
  const bundle: LoadedBundle = {
    getExports: () => (exports ??= evaluateBundle()),
    trace: new BundleTrace(internalImports),
    topLevelSources,
    sources: [],
  };
  loadedBundles.set(path, bundle);
  return bundle;
}

/** Call after a failed run, whose inputs are unknown. */
export function unloadBundles(): void {
  loadedBundles.clear();
}
