import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { writeFiles } from "./files";

export const CHECKOUT = join(__dirname, "..");
export const BUILT_DIRECTORY = join(CHECKOUT, "dist/environment");

export const createMarkdownCell = (source) => ({ cell_type: "markdown", metadata: {}, source });
export const createCodeCell = (source, ...tags) => ({
  cell_type: "code",
  metadata: { tags },
  source,
});
export const createNotebook = (...cells) => ({ name: "essay", metadata: {}, cells });
export const serializeNotebook = (...cells) => JSON.stringify({ nbformat: 4, metadata: {}, cells });

/** Creates a directory with `files` and a space in its path, which is deleted after the test. */
export function createDirectory(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "tree lab ")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  writeFiles(root, new Map(Object.entries(files)));
  return root;
}

export function createProject(files) {
  const root = createDirectory(files);
  symlinkSync(join(CHECKOUT, "node_modules"), join(root, "node_modules"), "junction");
  return root;
}

/** Spawns a built command in the project `root`, with an empty mirror and an empty cache. */
export function spawnCommand(root, args, env = {}) {
  const child = spawn(process.execPath, [join(BUILT_DIRECTORY, "cli.js"), ...args], {
    cwd: root,
    env: {
      ...process.env,
      TREELAB_MIRROR: createDirectory(),
      TREELAB_CACHE: createDirectory(),
      ...env,
    },
  });
  let output = "";
  child.stdout.on("data", (data) => (output += data));
  child.stderr.on("data", (data) => (output += data));
  const finished = once(child, "close").then(([status]) => ({ status, output }));
  return Object.assign(finished, { child });
}
