import { join } from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { removeStaleOutputs } from "./build.mjs";
import { getInstallCommand } from "./install.mjs";
import { createDirectory } from "./project.testing";

const formatLockfile = (packages) => JSON.stringify({ packages });
const createInstalledFiles = (packages) => ({
  "node_modules/.package-lock.json": formatLockfile(packages),
});
const UPDATE_COMMAND = ["install", "--no-save"];

test.each([
  ["a bare clone", {}, ["ci"]],
  ["an interrupted install", { "node_modules/a/index.js": "" }, UPDATE_COMMAND],
  ["a missing package", createInstalledFiles({}), UPDATE_COMMAND],
  ["another version", createInstalledFiles({ a: { version: "0" } }), UPDATE_COMMAND],
  [
    "an extra package",
    createInstalledFiles({ a: { version: "1" }, c: { version: "1" } }),
    undefined,
  ],
])("the install command for %s", (_, files, expected) => {
  const lockfile = formatLockfile({
    "": {},
    a: { version: "1" },
    b: { version: "1", optional: true },
  });
  expect(getInstallCommand(createDirectory({ "package-lock.json": lockfile, ...files }))).toEqual(
    expected,
  );
});

test("a build removes the outputs of deleted sources", () => {
  const expectedFiles = ["lib/a.d.ts", "lib/a.js", "lib/c.json", "x.tsbuildinfo"];
  const outputs = [...expectedFiles, "lib/b.js", "lib/b.d.ts", "old/d.js"].map(
    (name) => `dist/${name}`,
  );
  const root = createDirectory(
    Object.fromEntries(["lib/a.ts", "lib/c.json", ...outputs].map((name) => [name, ""])),
  );
  removeStaleOutputs(root);
  expect(globSync("**", { cwd: join(root, "dist") }).sort()).toEqual(expectedFiles);
});

test("a build removes the compiled kernels of moved sources, and their outputs", () => {
  const expectedFiles = ["lib/a/assembly/x.kernel.ts", "lib/a/x.compiled.ts", "lib/precompiled.ts"];
  const staleFiles = ["lib/b/x.compiled.ts", "lib/b/compiled.ts", "dist/lib/b/compiled.js"];
  const root = createDirectory(
    Object.fromEntries([...expectedFiles, ...staleFiles].map((name) => [name, ""])),
  );
  removeStaleOutputs(root);
  expect(globSync("**", { cwd: root }).sort()).toEqual(expectedFiles);
});
