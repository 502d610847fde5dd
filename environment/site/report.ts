import { join } from "node:path";
import { writeFiles } from "../files";
import type { Project } from "../project";
import type { Execution } from "../runner/execute";
import { getSitePaths, type NotebookResult, readExports } from "./notebook-result";
import { renderSite } from "./site";

/** Writes the site of a run to `directory`, and returns the path of its entry page. */
export async function writeReport(
  project: Project,
  executions: Execution[],
  directory: string,
  signal: AbortSignal,
): Promise<string> {
  const results: NotebookResult[] = [];
  for (const execution of executions) {
    const { notebook, parameters, records } = execution;
    const figuresPath = join(directory, "figures", notebook.name);
    if (records.length > 0 && !signal.aborted) {
      const { publishRecords } = await import("../../lib/figure/index.js");
      // If the export fails, the report is still written, without this notebook's figure files.
      await publishRecords(records, figuresPath, { notebook: notebook.name, ...parameters }).catch(
        (error: Error) => console.error(`The report omits ${figuresPath}: ${error.message}`),
      );
    }
    results.push({ ...execution, exports: readExports(figuresPath) });
  }
  writeFiles(directory, await renderSite(project, results));
  const page = results.length === 1 ? getSitePaths(results[0].notebook).page : "index.html";
  return join(directory, page);
}
