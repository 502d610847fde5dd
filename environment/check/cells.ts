import { join } from "node:path";
import { ESLint } from "eslint";
import ts from "typescript";
import { getNotebookPath, type Project, selectNotebooks } from "../project";
import { formatCellLocation, hasTag, readNotebook } from "../runner/notebook";
import { createScript } from "./script";
import { type VirtualModule, findTypeErrors } from "./types";

interface Script extends VirtualModule {
  isParameter(lineIndex: number): boolean;
}

function readScript(project: Project, name: string): Script {
  const notebook = readNotebook(project, name);
  const lines = createScript(notebook);
  return {
    file: `${getNotebookPath(project, name)}.ts`,
    text: lines.map(({ text }) => text).join("\n"),
    formatLocation: (i) =>
      `${formatCellLocation(notebook, lines[i].cellIndex)}, line ${lines[i].lineIndex + 1}`,
    isParameter: (i) => hasTag(notebook.cells[lines[i].cellIndex], "parameters"),
  };
}

async function findLintErrors(linter: ESLint, script: Script): Promise<string[]> {
  const [{ messages }] = await linter.lintText(script.text, { filePath: script.file });
  return messages.flatMap(({ ruleId, line, message }) => {
    // Parameters are declared with `let` so that the runner can assign them.
    if (ruleId === "prefer-const" && script.isParameter(line - 1)) return [];
    return `${script.formatLocation(line - 1)}: ${message} (${ruleId ?? "syntax"})`;
  });
}

/** Returns the type errors and lint errors in the code cells of every notebook. */
export async function findCellErrors(project: Project): Promise<string[]> {
  const scripts = selectNotebooks(project).map((name) => readScript(project, name));
  const { config } = ts.readConfigFile(join(project.root, "tsconfig.json"), ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, project.root);
  const linter = new ESLint({ cwd: project.root });
  const lintResults = await Promise.all(scripts.map((script) => findLintErrors(linter, script)));
  return [...findTypeErrors(scripts, options), ...lintResults.flat()];
}
