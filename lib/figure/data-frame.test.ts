import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { dataFrame, linePlot, show } from ".";
import { tensorFlow } from "../neural";
import { requireLazily } from "../platform/lazy-require";

const rows = [
  { model: "a", step: 1, uas: 0.1 },
  { model: "b", step: 2, uas: 0.7 },
];

test("a DataFrame computes without warnings, and plots like its rows", () => {
  const warn = vi.spyOn(console, "warn");
  const frame = dataFrame(rows);
  expect(frame).toBeInstanceOf(requireLazily("danfojs-node").DataFrame);
  expect(frame.loc({ columns: ["step"] }).add(1).values).toEqual([[2], [3]]);
  expect(linePlot(frame, { x: "step", y: "uas" }).rows).toEqual(rows);
  expect(warn).not.toHaveBeenCalled();
});

test("a Series is shown with its values, and a summary with its row labels", () => {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  const frame = dataFrame(rows);
  show(frame.column("model"), frame.loc({ columns: ["step"] }).describe());
  expect(log.mock.calls).toEqual([["model\na\nb"], [expect.stringMatching(/mean +1.50/)]]);
});

test("a DataFrame computes the same before and after a network has started its backend", async () => {
  const frame = dataFrame(rows).loc({ columns: ["step", "uas"] });
  const compute = () =>
    [frame.add(1), frame.div(2), frame.pow(2), frame.mod(2), frame.gt(1), frame.describe()]
      .flatMap(({ values }) => values.flat())
      .map((value) => Number(value).toFixed(4));
  const before = compute();
  await tensorFlow();
  expect(compute()).toEqual(before);
});

const binding = join(dirname(requireLazily.resolve("@tensorflow/tfjs-node")), "../lib");

test.skipIf(existsSync(binding))("danfo still needs a substitute for an unbuilt tfjs-node", () => {
  const { stderr } = spawnSync(process.execPath, ["-e", "require('danfojs-node')"], {
    cwd: __dirname,
    encoding: "utf8",
  });
  expect(stderr).toContain("tfjs_binding.node");
});
