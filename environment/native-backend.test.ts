import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  createCodeCell,
  spawnCommand,
  createDirectory,
  serializeNotebook,
} from "./project.testing";

const PACKAGE = "node_modules/@tensorflow/tfjs-node";
const BINDING = "lib/napi-v8/binding.node";

/** A project with a mock tfjs-node, whose install script runs `script` and downloads nothing. */
function createProject(script) {
  const root = createDirectory({
    [`${PACKAGE}/package.json`]: JSON.stringify({ scripts: { install: "node install.cjs" } }),
    [`${PACKAGE}/install.cjs`]: `const fs = require("fs"); fs.writeFileSync("ran", "", { flag: "wx" }); ${script}`,
    [`${PACKAGE}/deps/partial-download`]: "",
    [`${PACKAGE}/${BINDING}`]: "",
    "notebooks/a.ipynb": serializeNotebook(createCodeCell('let scale = "quick";', "parameters")),
    // Makes any non-empty .node file loadable.
    "mock-loader.cjs": `const { dlopen } = process;
      process.dlopen = (module, path) =>
        require("fs").statSync(path).size > 0 && path.endsWith("binding.node") ? undefined : dlopen(module, path);`,
  });
  const env = {
    NODE_OPTIONS: `--require ${JSON.stringify(join(root, "mock-loader.cjs"))}`,
    npm_config_ignore_scripts: "true",
    npm_config_offline: "true",
  };
  const hasFile = (name) => existsSync(join(root, PACKAGE, name));
  return { root, hasFile, install: () => spawnCommand(root, ["install-native"], env) };
}

test("`install-native` runs the install script once, without any partial download", async () => {
  const { install, hasFile } = createProject(`fs.writeFileSync("${BINDING}", "built");`);
  const success = { status: 0, output: expect.stringContaining("TREELAB_BACKEND=native") };
  expect(await install()).toEqual(success);
  expect([hasFile("ran"), hasFile("deps")]).toEqual([true, false]);
  const repeated = await install();
  expect(repeated).toEqual(success);
  expect(repeated.output).not.toContain("install.cjs");
});

test.each(["process.exit(1);", ""])(
  "a script %j that builds no binding is an error",
  async (script) => {
    const { install } = createProject(script);
    expect(await install()).toEqual({
      status: 1,
      output: expect.stringContaining("does not load"),
    });
  },
);

test("without tfjs-node, the error says how to install it", async () => {
  const result = await spawnCommand(createDirectory(), ["install-native"]);
  expect(result).toEqual({ status: 1, output: expect.stringContaining("npm install") });
});

test("a first run does not install the native backend", async () => {
  const { root, hasFile } = createProject("");
  // With a scale given, the runner fetches no data.
  const env = { TREELAB_MIRROR: "", VITEST: "", npm_execpath: join(root, PACKAGE, "install.cjs") };
  expect(await spawnCommand(root, ["start", "--scale", "quick"], env)).toMatchObject({ status: 0 });
  expect([hasFile("ran"), existsSync(join(root, "ran"))]).toEqual([false, false]);
});
