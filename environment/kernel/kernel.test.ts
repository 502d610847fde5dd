// Each patch is tested on our kernel and on stock tslab. If the stock assertion fails,
// the bug was fixed upstream and the patch can be removed.
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { ZmqServer } from "tslab/dist/jupyter";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { Dealer } from "zeromq";
import { writeFiles } from "../files";
import { BUILT_DIRECTORY, CHECKOUT, createDirectory, createProject } from "../project.testing";
import { KernelClient } from "../runner/client";
import { createConnection } from "../runner/connection";
import { encodeMessage } from "../runner/wire";
import { createServer } from "./server";

const KERNEL = join(BUILT_DIRECTORY, "kernel/main.js");
const STOCK_KERNEL = join(__dirname, "stock.testing.mjs");
let patched, stock;

const startKernel = (script, directory = CHECKOUT) => KernelClient.start(script, directory);

beforeAll(async () => {
  patched = await startKernel(KERNEL);
  stock = await startKernel(STOCK_KERNEL);
});
afterAll(() => Promise.all([patched.stop(), stock.stop()]));

async function runCell(kernel, code, onOutput = () => {}) {
  const result = { ok: false, text: "" };
  result.ok = await kernel.execute(code, ({ content }) => {
    result.text += content.text ?? "";
    if (content.text) onOutput();
  });
  // After a failure, tslab cancels requests that arrive in the next 200 ms.
  if (!result.ok) await setTimeout(300);
  return result;
}

test.each([
  ["an unhandled rejection", `void Promise.reject(new Error("lost"));`],
  [
    "an exception in a callback",
    `setTimeout(() => { throw new Error("lost"); }); await new Promise((r) => setTimeout(r, 50));`,
  ],
])("%s fails its cell", async (_, code) => {
  expect(await runCell(patched, code)).toEqual({ ok: false, text: "Unhandled Error: lost\n" });
  expect((await runCell(stock, code)).ok).toBe(true);
});

test.each([
  ["a shorthand property", "console.log({ point }.point.x)"],
  ["a renamed property", "const { x: renamed } = point; console.log(renamed)"],
  ["await before a parenthesis", "console.log(await (Promise.resolve(point.x)))"],
  ["for await", "for await (const x of [point.x]) console.log(x)"],
])("a cell may contain %s", async (_, code) => {
  for (const kernel of [patched, stock]) await runCell(kernel, "const point = { x: 7 };");
  expect(await runCell(patched, code)).toEqual({ ok: true, text: "7\n" });
  expect((await runCell(stock, code)).ok).toBe(false);
});

test("a type error points into the cell as the user wrote it", async () => {
  const code = "const a = 1; ({ a }).b";
  expect((await runCell(patched, code)).text).toMatch(
    `1:${code.length} - Property 'b' does not exist`,
  );
});

test("a cell accesses the variables of earlier cells without a Proxy", async () => {
  async function isProxied(kernel) {
    await runCell(kernel, "function getReceiver() { return this; }");
    const code = `import { types } from "node:util"; console.log(types.isProxy(getReceiver()))`;
    return (await runCell(kernel, code)).text.includes("true");
  }
  expect(await isProxied(patched)).toBe(false);
  expect(await isProxied(stock)).toBe(true);
});

test("a function sees what a later cell assigns to a variable of the function's cell", async () => {
  async function getObservedValues(kernel) {
    await runCell(kernel, "let n = 1, { size: [ñ] } = { size: [1] }; const read = () => [n++, ñ];");
    return (await runCell(kernel, "n = 3; [ñ] = [5]; console.log([...read(), n].join())")).text;
  }
  expect(await getObservedValues(patched)).toBe("3,5,4\n");
  expect(await getObservedValues(stock)).toBe("1,1,2\n");
});

test.each([
  ["a constant", "const again = 2;"],
  ["a variable", "let again = 1; again++;"],
  ["a loop", "let again: number; for (again of [1, 2]);"],
  ["an enum", "enum again { two = 2 }", ".two"],
  ["an import", `import { W_OK as again } from "node:constants";`],
  ["a cell that declares `exports`", "const again = ((exports) => exports.two)({ two: 2 });"],
])("a variable can be declared again by %s, even after a failure", async (_, code, suffix = "") => {
  await runCell(patched, "let again = 0;");
  expect((await runCell(patched, `let again = JSON.parse("");`)).ok).toBe(false);
  await runCell(patched, code);
  expect((await runCell(patched, `again${suffix}`)).text).toBe("2\n");
});

test("what a study imports is type-checked, and run again once it is fixed", async () => {
  const root = createProject({
    "study.ts": `export { value } from "./helper";`,
    "helper.ts": `export const value: number = "seven";`,
  });
  const kernel = await startKernel(KERNEL, root);
  onTestFinished(() => kernel.stop());
  const getOutput = async () =>
    (await runCell(kernel, `import { value } from "./study"; value`)).text;
  expect(await getOutput()).toMatch("helper.ts 1:14 - Type 'string' is not assignable");
  writeFileSync(join(root, "helper.ts"), "export const value: number = 7;");
  await expect.poll(getOutput, { timeout: 30_000 }).toBe("7\n");
});

test("a study in a new subdirectory can be imported, and an edit to its import is reloaded", async () => {
  const directory = join(createProject({ "notebooks/studies/early.ts": "" }), "notebooks");
  const kernel = await startKernel(KERNEL, directory);
  onTestFinished(() => kernel.stop());
  const code = `import { value } from "./studies/paper/jobs"; value`;
  const getOutput = async () => (await runCell(kernel, code)).text;
  expect(await getOutput()).toMatch("Cannot find module");
  const writeStudy = (path, text) => writeFiles(directory, new Map([[`studies/${path}`, text]]));
  writeStudy("paper/jobs.ts", `export { value } from "../shared/value";`);
  await expect.poll(getOutput, { timeout: 30_000 }).toMatch("../shared/value");
  for (const value of [7, 8]) {
    writeStudy("shared/value.ts", `export const value = ${value};`);
    await expect.poll(getOutput, { timeout: 30_000 }).toBe(`${value}\n`);
  }
});

test("an edit to a file reloads its transitive importers, and no other file", async () => {
  async function getOutputAfterEdit(script) {
    const root = createProject({
      "jobs.ts": `export { value } from "./data.js";`,
      "data.ts": `export { value } from "./value";`,
      "value.ts": "export const value: number = 1;",
      "counter.ts": "export const counter = { count: 0 };",
    });
    const kernel = await startKernel(script, root);
    onTestFinished(() => kernel.stop());
    const code = `import { value } from "./jobs"; import { counter } from "./counter";
      console.log(value, counter.count++)`;
    await runCell(kernel, code);
    writeFileSync(join(root, "value.ts"), "export const value: number = 2;");
    const importDirectly = async () =>
      (await runCell(kernel, `import { value as direct } from "./value"; direct`)).text;
    await expect.poll(importDirectly, { timeout: 30_000 }).toBe("2\n");
    return (await runCell(kernel, code)).text;
  }
  expect(await getOutputAfterEdit(KERNEL)).toBe("2 1\n");
  expect(await getOutputAfterEdit(STOCK_KERNEL)).toBe("1 1\n");
});

test("only Node's types are preloaded", async () => {
  const code = "type Counts = _.Dictionary<number>;";
  expect((await runCell(patched, code)).text).toMatch("Cannot find namespace '_'");
  expect((await runCell(stock, code)).ok).toBe(true);
});

test("a file that appears during a session can be imported", async () => {
  async function importLate(main) {
    const directory = join(createProject({ "notebooks/studies/early.ts": "" }), "notebooks");
    const kernel = await startKernel(main, directory);
    onTestFinished(() => kernel.stop());
    const code = `import { late } from "./studies/late"; late`;
    await runCell(kernel, code);
    writeFileSync(join(directory, "studies/late.ts"), "export const late = 7;");
    let text;
    const retry = async () => (text = (await runCell(kernel, code)).text);
    await expect.poll(retry, { timeout: 30_000 }).not.toMatch("Cannot find module");
    return text;
  }
  expect(await importLate(KERNEL)).toBe("7\n");
  expect(await importLate(STOCK_KERNEL)).toMatch("pending rebuildTimer");
});

describe.skipIf(process.platform === "win32")("an interrupt", () => {
  const runAndInterrupt = (kernel, loop) => {
    let sent = false;
    const send = () => (sent ||= kernel.process.kill("SIGINT"));
    // Node can drop a signal that comes just as a script's synchronous part ends.
    const pause = loop.includes("await") ? "await new Promise((r) => setTimeout(r));" : "";
    return runCell(kernel, `${pause} console.log("looping"); ${loop}`, send);
  };

  test("ends an asynchronous loop", async () => {
    async function keepsRunning(kernel) {
      await runCell(
        kernel,
        "let iterationCount = 0; const sleep = (ms) => new Promise((r) => setTimeout(r, ms));",
      );
      await runAndInterrupt(
        kernel,
        "await sleep(1); while (iterationCount++ >= 0) { if (iterationCount > 1) await sleep(5); }",
      );
      const probe =
        "const before = iterationCount; await sleep(100); console.log(iterationCount > before); iterationCount = -9;";
      return (await runCell(kernel, probe)).text.startsWith("true");
    }
    expect(await keepsRunning(patched)).toBe(false);
    expect(await keepsRunning(stock)).toBe(true);
  });

  test.each([
    "for (;;) await null;",
    "for await (const _ of (function* () { for (;;) yield 0; })());",
    "for (;;);",
  ])("ends `%s` and keeps the session", async (loop) => {
    await runCell(patched, "const kept = 3;");
    const { ok, text } = await runAndInterrupt(patched, loop);
    expect([ok, text]).toEqual([false, expect.stringMatching(/interrupted/i)]);
    expect((await runCell(patched, "kept")).text).toBe("3\n");
  });
});

test("a message signed with another key is not run, and the valid signature is not logged", async () => {
  async function getErrorOutput(kernel) {
    const latest = await runCell(kernel, "let intact = true;");
    const socket = new Dealer({ linger: 0 });
    socket.connect(`tcp://127.0.0.1:${kernel.connection.shell_port}`);
    await socket.send(
      encodeMessage("stale key", "1", "execute_request", { code: "intact = false" }),
    );
    await expect.poll(() => latest.text, { timeout: 20_000 }).toMatch("invalid hmac");
    socket.close();
    expect((await runCell(kernel, "intact")).text).toBe("true\n");
    return latest.text;
  }
  expect(await getErrorOutput(patched)).not.toMatch(/[0-9a-f]{64}/);
  expect(await getErrorOutput(stock)).toMatch(/want [0-9a-f]{64}/);
});

test.each([
  [{ ip: "0.0.0.0" }, "loopback only"],
  [{ key: "" }, "has no key"],
])("the kernel does not start with %j", async (change, message) => {
  const directory = createDirectory({
    "c.json": JSON.stringify({ ...(await createConnection()), ...change }),
  });
  const { status, stderr } = spawnSync(process.execPath, [KERNEL, "c.json"], {
    cwd: directory,
    timeout: 60_000,
  });
  expect([status, String(stderr)]).toEqual([1, expect.stringContaining(message)]);
});

test("the server can send from the moment that it starts to listen", async () => {
  async function canSend(create) {
    const directory = createDirectory({ "c.json": JSON.stringify(await createConnection()) });
    const server = create({ close() {} }, join(directory, "c.json"));
    const bind = server.bindSocket.bind(server);
    let sending;
    server.bindSocket = (socket, port) => {
      const binding = bind(socket, port);
      sending ??= (async () => server.iopub.send("early"))().then(
        () => true,
        () => false,
      );
      return binding;
    };
    await server.init();
    server.close();
    return sending;
  }
  expect(await canSend(createServer)).toBe(true);
  expect(await canSend((...args) => new ZmqServer(...args))).toBe(false);
});

// Last, since stock tslab may never finish the cell.
test("a burst of output arrives complete", async () => {
  const code = "for (let i = 0; i < 5000; i++) console.log(i);";
  const expectedText = Array.from({ length: 5000 }, (_, i) => `${i}\n`).join("");
  expect((await runCell(patched, code)).text).toBe(expectedText);

  let text = "";
  stock.execute(code, ({ content }) => (text += content.text ?? "")).catch(() => {});
  await expect.poll(() => text, { timeout: 20_000 }).not.toBe("");
  await setTimeout(2000);
  expect(text.length).toBeLessThan(expectedText.length);
});

test("the kernel is started again if another process has bound one of its ports", async () => {
  const directory = createDirectory({
    "main.cjs": `const fs = require("node:fs");
      const { ip, shell_port } = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));
      const startKernel = () => require(${JSON.stringify(KERNEL)});
      fs.appendFileSync(__dirname + "/attempts", "x");
      if (fs.statSync(__dirname + "/attempts").size > 1) startKernel();
      else require("node:net").createServer().listen(shell_port, ip, startKernel);`,
  });
  const kernel = await startKernel(join(directory, "main.cjs"));
  onTestFinished(() => kernel.stop());
  expect(await runCell(kernel, "6 * 7")).toEqual({ ok: true, text: "42\n" });
  expect(readFileSync(join(directory, "attempts"), "utf8").length).toBeGreaterThan(1);
});
