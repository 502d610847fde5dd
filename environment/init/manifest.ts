import kebabCase from "lodash/kebabCase";
import pick from "lodash/pick";
import { PACKAGE_MANIFEST } from "../project";

const COMMANDS = ["start", "lab", "kernel", "figures", "site", "cache"];

/**
 * The packages that notebooks and studies import besides treelab. danfojs-node and tfjs-node need
 * `overrides`, which npm reads only from the root package, so they must be direct dependencies.
 */
const PROJECT_DEPENDENCIES = [
  "@tensorflow/tfjs",
  "@tensorflow/tfjs-node",
  "@types/lodash",
  "@types/node",
  "danfojs-node",
  "lodash",
  "typescript",
];

/** Returns the package.json of a new project, with treelab's dependency versions. */
export function createProjectManifest(name: string, tarballPath: string): object {
  const versions = { ...PACKAGE_MANIFEST.devDependencies, ...PACKAGE_MANIFEST.dependencies };
  return {
    name: kebabCase(name.replace(/[^\x20-\xff]/g, " ")).replace(/^treelab$/, "") || "my-treelab",
    private: true,
    ...pick(PACKAGE_MANIFEST, "type", "engines"),
    scripts: {
      ...Object.fromEntries(COMMANDS.map((command) => [command, `treelab ${command}`])),
      test: "treelab test types notebooks",
    },
    dependencies: { ...pick(versions, PROJECT_DEPENDENCIES), treelab: `file:${tarballPath}` },
    overrides: PACKAGE_MANIFEST.overrides,
  };
}

export const PROJECT_TSCONFIG = {
  compilerOptions: {
    // The target of the kernel's compiler.
    target: "es2022",
    module: "node20",
    types: ["node"],
    strict: true,
    skipLibCheck: true,
    noEmit: true,
  },
  include: ["notebooks"],
};
