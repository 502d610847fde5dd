import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { resolveProject } from "../project";
import {
  CHECKOUT,
  createCodeCell,
  serializeNotebook,
  createProject,
  createMarkdownCell,
} from "../project.testing";
import { findCellErrors } from "./cells";

test("cells are checked strictly, as the kernel scopes them, and errors name their location", async () => {
  const root = createProject({
    "eslint.config.mjs": readFileSync(join(CHECKOUT, "eslint.config.mjs")),
    "tsconfig.json": JSON.stringify({ extends: join(CHECKOUT, "tsconfig.json") }),
    "notebooks/studies/shared/find.ts": "export const find = (): number | undefined => 1;",
    "notebooks/studies/paper/jobs.ts": `export { find } from "../shared/find";`,
    "notebooks/good.ipynb": serializeNotebook(
      createCodeCell(
        `import { find } from "./studies/paper/jobs";\nconst answer = find();\nanswer`,
      ),
      createCodeCell(`let scale: "quick" | "full" = "quick";`, "parameters"),
      createCodeCell(
        `import {\n  find,\n} from "./studies/paper/jobs";\nconst answer = await find();`,
      ),
      createCodeCell(`[answer, scale === "full"]`),
    ),
    "notebooks/bad.ipynb": serializeNotebook(
      createMarkdownCell("# Title"),
      createCodeCell(`import { find, missing } from "./studies/paper/jobs";\nfind() * missing;`),
      createCodeCell(`\n\nconst unused = 1;`),
    ),
  });
  expect(await findCellErrors(resolveProject(root))).toEqual([
    expect.stringMatching(/^bad.ipynb, cell 2, line 1: .* no exported member 'missing'/),
    expect.stringMatching(/^bad.ipynb, cell 2, line 2: .*possibly 'undefined'/),
    expect.stringMatching(/^bad.ipynb, cell 3, line 3: .*no-unused-vars/),
  ]);
});
