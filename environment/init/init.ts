import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import spawn from "cross-spawn";
import { globSync } from "tinyglobby";
import { CommandError } from "../errors";
import { type FileContents, resolveOutputDirectory, withTemporaryDirectory } from "../files";
import { PACKAGE_ROOT } from "../project";
import { runProgram } from "../subprocess";
import { createProjectManifest, PROJECT_TSCONFIG } from "./manifest";

const NPMRC = `# tfjs-node's install script downloads a binary from outside the registry, which can fail.
ignore-scripts=true
`;
const INSTALL_COMMAND = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"];

const formatJson = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
const readPackageFile = (path: string): Buffer => readFileSync(join(PACKAGE_ROOT, path));

/**
 * Packs the running copy of treelab in `directory`. npx does not report the tarball or URL that it
 * installed from, and that source may be unavailable at the next install.
 */
async function packTarball(directory: string): Promise<[vendorPath: string, bytes: Buffer]> {
  const flags = ["--ignore-scripts", "--loglevel=error", `--pack-destination=${directory}`];
  // Capture stdout, where npm prints the tarball's name.
  const { status, stderr, error } = spawn.sync("npm", ["pack", PACKAGE_ROOT, ...flags]);
  if (status !== 0) throw new CommandError(`npm pack failed: ${error?.message ?? stderr}`);
  const [name] = readdirSync(directory);
  return [`vendor/${name}`, readFileSync(join(directory, name))];
}

async function collectProjectFiles(name: string): Promise<FileContents> {
  const [tarballPath, tarball] = await withTemporaryDirectory(packTarball);
  const ignore = ["**/*.{test,testing}.*"];
  const copiedPaths = globSync(["notebooks/**", "figures/**"], { cwd: PACKAGE_ROOT, ignore });
  return new Map<string, string | Buffer>([
    ...copiedPaths.map((path) => [path, readPackageFile(path)] as const),
    [tarballPath, tarball],
    ["README.md", readPackageFile("environment/init/README.template.md")],
    [".gitignore", "node_modules/\nruns/\n.ipynb_checkpoints/\n"],
    [".npmrc", NPMRC],
    ["tsconfig.json", formatJson(PROJECT_TSCONFIG)],
    // Written last, so that an interrupted `init` can be run again.
    ["package.json", formatJson(createProjectManifest(name, tarballPath))],
  ]);
}

/** Returns false, and writes nothing, if `file` exists. */
function writeNewFile(file: string, contents: string | Buffer): boolean {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, contents, { flag: "wx" });
    return true;
  } catch (error) {
    const { code, syscall, message } = error as NodeJS.ErrnoException;
    if (code === "EEXIST" && syscall === "open") return false;
    throw new CommandError(`Cannot write ${file}: ${message}`);
  }
}

/** `treelab init`: creates a project in `directory`, without overwriting any existing file. */
export async function initProject(directory: string, options: { install: boolean }): Promise<void> {
  const root = resolveOutputDirectory(directory);
  if (existsSync(join(root, "package.json"))) {
    throw new CommandError(`${root} already has a package.json. Nothing was written.`);
  }
  for (const [path, contents] of await collectProjectFiles(basename(root))) {
    if (!writeNewFile(join(root, path), contents)) console.log(`Kept the existing ${path}`);
  }
  if (options.install) {
    console.log("Installing dependencies…");
    process.chdir(root);
    await runProgram(INSTALL_COMMAND).catch(() => {
      throw new CommandError(`The project was created, but \`npm install\` failed in ${root}.`);
    });
  }
  const steps = [...(options.install ? [] : ["npm install"]), "npm start -- tour", "npm run lab"];
  console.log(`Created a project in ${root}. In that directory, run:\n  ${steps.join("\n  ")}`);
}
