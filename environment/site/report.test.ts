import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { table } from "../../lib/figure";
import { resolveProject } from "../project";
import { createDirectory } from "../project.testing";
import { writeReport } from "./report";

function createExecution(name, values, failure) {
  const records = values.map((x) => table([{ x }], { name: "scores" }));
  const notebook = { name, cells: [], metadata: {} };
  return { notebook, parameters: {}, records, seconds: 1, failure };
}

test("a report is written despite a failed notebook, and figures that cannot be exported", async () => {
  const root = createDirectory();
  const error = vi.spyOn(console, "error").mockImplementation(() => {});
  const executions = [createExecution("a", [1, 2]), createExecution("b", [1], "Failed in cell 2")];
  const home = await writeReport(
    resolveProject(root),
    executions,
    root,
    new AbortController().signal,
  );
  const readPage = (path) => readFileSync(join(root, path), "utf8");
  expect(home).toBe(join(root, "index.html"));
  expect(readPage("index.html").match(/did not finish/g)).toHaveLength(1);
  expect(readPage("notebooks/b.html")).toContain("Failed in cell 2");
  expect(readPage("gallery.html").match(/figures\/.\/scores\.tex/g)).toEqual([
    "figures/b/scores.tex",
  ]);
  expect(error).toHaveBeenCalledWith(expect.stringContaining('are named "scores"'));
});
