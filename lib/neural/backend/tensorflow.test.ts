import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";

/** Runs a script on the built library, in a new process, and returns its output. */
const runScript = (script, env = {}) =>
  execFileSync(process.execPath, ["--eval", script], {
    cwd: __dirname,
    env: { ...process.env, ...env },
    encoding: "utf8",
    stdio: "pipe",
  }).trim();

test("importing the library loads no TensorFlow.js, and using it too soon says what to do", () => {
  const output = runScript(`
    for (const entry of ["models", "neural", "notebook"]) require("treelab/" + entry);
    console.log(Object.keys(require.cache).filter((path) => path.includes("@tensorflow")));
    try { require("treelab/neural").tidily(() => 1); } catch (error) { console.log(error.message); }`);
  expect(output).toMatch(/^\[\]\n.*await tensorFlow\(\)/);
});

test("WebAssembly starts quietly, and adds no listeners for unhandled errors", () => {
  const script = `require("treelab/neural").backendName().then((name) =>
    console.log(name, ["uncaughtException", "unhandledRejection"].map((e) => process.listenerCount(e))));`;
  expect(runScript(script, { TREELAB_BACKEND: "wasm" })).toBe("wasm [ 0, 0 ]");
});

test("a misspelt backend is rejected", () => {
  const script = 'require("treelab/neural").tensorFlow()';
  expect(() => runScript(script, { TREELAB_BACKEND: "wsam" })).toThrow("TREELAB_BACKEND");
});

/** Replaces tfjs-node with a module that runs `body` when it is required. */
const mockTfjsNode = (body) => `
  Object.defineProperty(require.cache[require.resolve("@tensorflow/tfjs-node")] = { loaded: true },
    "exports", { get() { ${body} } });`;

test("an installed tfjs-node is loaded only if TREELAB_BACKEND is native", () => {
  const script = `${mockTfjsNode(`
    const tf = require("@tensorflow/tfjs");
    tf.registerBackend("tensorflow", () => tf.findBackend("cpu"));
    return tf;`)}
    require("treelab/neural").backendName().then(console.log);`;
  expect(runScript(script, { TREELAB_BACKEND: "" })).toBe("wasm");
  expect(runScript(script, { TREELAB_BACKEND: "native" })).toBe("native");
});

test("requesting a native backend that does not load names the install command", () => {
  const script = `${mockTfjsNode('throw new Error("no binding");')}
    require("treelab/neural").tensorFlow();`;
  expect(() => runScript(script, { TREELAB_BACKEND: "native" })).toThrow("treelab install-native");
});
