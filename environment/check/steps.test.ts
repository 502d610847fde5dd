import { expect, test } from "vitest";
import { createProject, spawnCommand } from "../project.testing";

const runLint = (files) =>
  spawnCommand(createProject({ "eslint.config.mjs": "export default [{}];", ...files }), [
    "test",
    "lint",
  ]);

test.each(["lib", "datasets", "environment", "notebooks/studies"])(
  "the lint step fails on a cycle of type imports in %s",
  async (directory) => {
    const result = await runLint({
      [`${directory}/x/a.ts`]: `import type { B } from "../b"; export type A = B[];`,
      [`${directory}/b.ts`]: `import type { A } from "./x/a"; export type B = { a: A };`,
    });
    expect(result).toEqual({
      status: 1,
      output: expect.stringMatching(/a\.ts[^]*dpdm\.js failed/),
    });
  },
);

test("the lint step passes without a cycle", async () => {
  const files = { "lib/a.ts": `import "./b";`, "lib/b.ts": "export {};" };
  expect(await runLint(files)).toMatchObject({ status: 0 });
});
