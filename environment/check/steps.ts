import { join } from "node:path";
import { CommandError } from "../errors";
import type { Project } from "../project";
import { runProgram } from "../subprocess";
import { withOfflineEnvironment } from "./offline-environment";

/** Runs a package's script by its path, because tslab also installs an older compiler as `tsc`. */
function runTool({ root }: Project, script: string, ...args: string[]): Promise<void> {
  return runProgram([process.execPath, join(root, "node_modules", script), ...args]);
}

async function runLinters(project: Project): Promise<void> {
  await runTool(project, "eslint/bin/eslint.js", "--max-warnings", "0", ".");
  // Without --transform, dpdm also reports cycles of type-only imports.
  const flags = ["--no-tree", "--no-warning", "--no-progress", "--exit-code", "circular:1"];
  const sources = "{lib,datasets,environment,notebooks/studies}/**/*.ts";
  await runTool(project, "dpdm/lib/bin/dpdm.js", sources, ...flags);
}

function runSampleNotebooks(): Promise<void> {
  const command = [process.execPath, join(__dirname, "../cli.js"), "start", "--scale", "sample"];
  return withOfflineEnvironment((_directory, env) => runProgram(command, env));
}

/** A step fails by throwing, or by returning error messages. */
const STEPS = new Map<string, (project: Project) => Promise<string[] | void>>([
  ["lint", runLinters],
  ["format", (project) => runTool(project, "prettier/bin/prettier.cjs", "--check", ".")],
  ["types", (project) => runTool(project, "typescript/bin/tsc")],
  ["cells", async (project) => (await import("./cells.js")).findCellErrors(project)],
  ["docs", async (project) => (await import("./docs/docs.js")).problemsInDocs(project)],
  ["unit", (project) => runTool(project, "vitest/vitest.mjs", "run")],
  ["notebooks", runSampleNotebooks],
]);

/** `npm test`: runs the steps in `names`, or all of them, and stops at the first failure. */
export async function runSteps(project: Project, names: string[]): Promise<void> {
  const allNames = [...STEPS.keys()];
  const unknown = names.find((name) => !STEPS.has(name));
  if (unknown !== undefined) {
    throw new CommandError(`There is no step "${unknown}". The steps are: ${allNames.join(", ")}.`);
  }
  for (const name of names.length > 0 ? names : allNames) {
    const startTime = performance.now();
    console.log(`… ${name}`);
    const errors = await STEPS.get(name)!(project);
    if (errors?.length) throw new CommandError(errors.join("\n"));
    console.log(`✓ ${name} in ${((performance.now() - startTime) / 1000).toFixed(0)} s`);
  }
}
