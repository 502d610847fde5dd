// The esbuild options and plugins that bundle a study.
import { readFile } from "node:fs/promises";
import { createRequire, isBuiltin } from "node:module";
import { dirname, extname, join, sep } from "node:path";
import { pathToFileURL } from "node:url";
import type { BuildOptions, BuildResult, Loader, Plugin } from "esbuild";
import pLimit from "p-limit";
import { resolveManifest } from "./packages";

export const LIB = join(__dirname, "..", "..");
const ENTRY_POINTS = new Map([
  ["treelab", join(LIB, "index")],
  ["treelab/models", join(LIB, "models", "index")],
  ["treelab/neural", join(LIB, "neural", "index")],
  ["treelab/study", join(LIB, "study")],
]);

const SOURCE_DIRECTORIES = [LIB, join(LIB, "..", "datasets")];
// Overrides any tsconfig.json above the study, so that its location does not affect its bundle.
const TSCONFIG = { compilerOptions: { alwaysStrict: true } };

/** Matches `import.meta` both in a source and in a bundle. */
export const SOURCE_LOCATION = /__dirname|__filename|import[._]meta/;

const isTreelabFile = (path: string): boolean =>
  SOURCE_DIRECTORIES.some((directory) => path.startsWith(directory + sep));

/** The installed packages that a bundle imports. */
export class PackageImports {
  readonly manifests = new Set<string>();
  /** For each imported file, whether only treelab imports it. */
  readonly files = new Map<string, boolean>();
}

const runExclusively = pLimit(1);

/**
 * Stops esbuild's service process after each build: esbuild cannot restart one that SIGINT killed.
 */
export function build(
  options: BuildOptions,
): Promise<BuildResult<{ write: false; metafile: true }>> {
  return runExclusively(async () => {
    const esbuild = await import("esbuild");
    try {
      return await esbuild.build({
        bundle: true,
        platform: "node",
        target: "node20",
        tsconfigRaw: TSCONFIG,
        logLevel: "silent",
        ...options,
        write: false,
        metafile: true,
      });
    } finally {
      await esbuild.stop();
    }
  });
}

/** Resolves "treelab" to this copy of the library, and marks installed packages as external. */
export function createResolver(imports: PackageImports, { withTreelab = true } = {}): Plugin {
  return {
    name: "packages",
    setup(bundler) {
      bundler.onResolve({ filter: /^\.\.\/datasets$/ }, ({ importer, resolveDir, kind }) =>
        importer.startsWith(join(LIB, "study."))
          ? bundler.resolve(join(LIB, "experiment/inputs/loaders"), { kind, resolveDir })
          : undefined,
      );
      bundler.onResolve({ filter: /^[@\w][^:]*$/ }, ({ path, importer, resolveDir, kind }) => {
        if (kind === "entry-point" || isBuiltin(path)) return undefined;
        if (path === "treelab/notebook") {
          return {
            errors: [{ text: 'A study must import "treelab/study", not "treelab/notebook".' }],
          };
        }
        const entryPoint = ENTRY_POINTS.get(path);
        if (entryPoint)
          return withTreelab
            ? bundler.resolve(entryPoint, { kind, resolveDir })
            : { external: true };
        const manifest = resolveManifest(path, resolveDir);
        // A linked package changes without a new version, so its code is bundled.
        if (!manifest?.includes(`${sep}node_modules${sep}`)) return undefined;
        const file = createRequire(join(resolveDir, "index.js")).resolve(path);
        imports.manifests.add(manifest);
        imports.files.set(file, isTreelabFile(importer) && imports.files.get(file) !== false);
        return { path: file, external: true };
      });
    },
  };
}

/** Makes `__dirname` and `import.meta` refer to a module's source file, and not to the bundle. */
export const sourceLocationPlugin: Plugin = {
  name: "source-locations",
  setup(bundler) {
    bundler.onLoad({ filter: /\.[cm]?[jt]s$/, namespace: "file" }, async ({ path }) => {
      if (isTreelabFile(path)) return undefined;
      const source = await readFile(path, "utf8");
      if (!SOURCE_LOCATION.test(source)) return undefined;
      const [filename, directory] = [JSON.stringify(path), JSON.stringify(dirname(path))];
      const { code } = await bundler.esbuild.transform(source, {
        loader: extname(path).slice(-2) as Loader,
        sourcefile: path,
        sourcemap: "inline",
        tsconfigRaw: TSCONFIG,
        define: {
          __filename: filename,
          __dirname: directory,
          "import.meta.filename": filename,
          "import.meta.dirname": directory,
          "import.meta.url": JSON.stringify(pathToFileURL(path)),
        },
      });
      return { contents: code, loader: "js" };
    });
  },
};
