import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, sep } from "node:path";
import memoize from "lodash/memoize";
import { globSync } from "tinyglobby";

/** The real path of the package.json in `directory`, if it has one. */
function findManifest(directory: string): string | undefined {
  const path = `${directory}${sep}package.json`;
  return existsSync(path) ? realpathSync.native(path) : undefined;
}

/** The `node_modules` directories that Node searches from `directory`, nearest first. */
const listSearchDirectories = memoize(
  (directory: string): string[] =>
    createRequire(join(directory, "index.js")).resolve.paths("package") ?? [],
);

/** The package.json of `specifier`. Not `require.resolve`, because `exports` may hide the file. */
export function resolveManifest(
  specifier: string,
  importDirectory: string,
  find = findManifest,
): string | undefined {
  const name = /^(@[^/]+\/)?[^/]+/.exec(specifier)![0];
  for (const directory of listSearchDirectories(importDirectory)) {
    const manifest = find(directory + sep + name);
    if (manifest) return manifest;
  }
  return undefined;
}

export const TFJS_NODE = "@tensorflow/tfjs-node";

const loadableBindings = new Set<string>();

/** Whether tfjs-node has a binding that loads. It is large, so a child process loads it. */
export function hasNativeBinding(manifest: string): boolean {
  return globSync("lib/*/*.node", { cwd: dirname(manifest), absolute: true }).some((binding) => {
    const args = ["--eval", "require(process.argv[1])", binding];
    if (!loadableBindings.has(binding) && spawnSync(process.execPath, args).status === 0) {
      loadableBindings.add(binding);
    }
    return loadableBindings.has(binding);
  });
}

/** The contents of these package.json files and those of all their dependencies, by path. */
function readManifests(manifests: Iterable<string>): Map<string, Record<string, unknown>> {
  const paths = new Set(manifests);
  const contents = new Map<string, Record<string, unknown>>();
  const findOnce = memoize(findManifest);
  for (const path of paths) {
    const manifest = JSON.parse(readFileSync(path, "utf8"));
    contents.set(path, manifest);
    // Its dependencies are used only by its installer, except for a pinned TensorFlow.js.
    if (manifest.name === TFJS_NODE) continue;
    const { dependencies, peerDependencies, optionalDependencies } = manifest;
    const names = Object.keys({ ...dependencies, ...peerDependencies, ...optionalDependencies });
    for (const name of names) {
      const dependencyPath = resolveManifest(name, dirname(path), findOnce);
      if (dependencyPath) paths.add(dependencyPath);
    }
  }
  return contents;
}

/** `name@version` for these packages and all that they depend on. */
export function listVersions(manifests: Iterable<string>): string[] {
  const versions = [...readManifests(manifests).values()].map(({ name, version }) => {
    // TensorFlow.js's backend determines the last digits of a result.
    const native = name === TFJS_NODE && process.env.TREELAB_BACKEND === "native";
    return `${name}@${version}${native ? " native" : ""}`;
  });
  return [...new Set(versions)].sort();
}

/** The modules of the installed package that contains `file`, and those of its dependencies. */
export function listPackageFiles(file: string): string[] {
  const root = /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(file)?.[0];
  const manifest = root && join(root, "package.json");
  if (!manifest || !existsSync(manifest)) return [];
  return [...readManifests([manifest]).keys()].flatMap((path) =>
    globSync("**/*.{js,cjs,mjs}", { cwd: dirname(path), ignore: "node_modules" }).map((name) =>
      join(dirname(path), name),
    ),
  );
}
