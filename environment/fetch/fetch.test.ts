import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { createScratchDirectory } from "../../datasets/scratch.testing";
import { resolveProject, selectNotebooks } from "../project";
import {
  CHECKOUT,
  createCodeCell,
  spawnCommand,
  createDirectory,
  serializeNotebook,
  createMarkdownCell,
} from "../project.testing";
import { fetchMirror } from "./fetch";
import { findRequiredDatasets } from "./required-datasets";

const getDatasetIds = (root, name) =>
  findRequiredDatasets(resolveProject(root), name).map(({ id }) => id);

test("required datasets come from the published sweeps, the cells, their studies and the metadata", () => {
  const cells = [
    createMarkdownCell('"ud-tr-imst" is only mentioned.'),
    createCodeCell(
      `import { a } from "./studies/paper/jobs"; // not "ud-zh-gsd"\nlet treebank = "conll2007-nltk:eu";`,
    ),
  ];
  const root = createDirectory({
    "notebooks/n.ipynb": JSON.stringify({ nbformat: 4, cells, metadata: { needs: ["glove"] } }),
    "notebooks/studies/paper/jobs.ts": `export * from "./data.js"; export const a = "sst";`,
    "notebooks/studies/paper/data.ts": `import "./jobs"; import "../shared";`,
    "notebooks/studies/shared/index.ts": "load(`snli`);",
    "notebooks/studies/paper/unused.ts": `load("ud-el-gdt");`,
    "figures/n/provenance.json": JSON.stringify({ data: [{ name: "ud-eu-bdt" }, { name: {} }] }),
  });
  expect(getDatasetIds(root, "n").sort()).toEqual([
    "conll2007-nltk",
    "glove",
    "snli",
    "sst",
    "ud-eu-bdt",
  ]);
});

test("the datasets of the project's notebooks are found, including computed names", () => {
  const [dmv] = selectNotebooks(resolveProject(CHECKOUT), ["concave"]);
  expect(getDatasetIds(CHECKOUT, "00-tour")).toContain("ud-en-ewt");
  expect(getDatasetIds(CHECKOUT, dmv).filter((id) => id.startsWith("ud-"))).toHaveLength(18);
});

test("the size is printed before any download, and a failure names the dataset to resume from", async () => {
  const root = createDirectory({
    "notebooks/a.ipynb": serializeNotebook(createCodeCell(`load("ud-en-ewt")`)),
  });
  const { status, output } = await spawnCommand(root, ["fetch", "--to", "out"], { INIT_CWD: root });
  expect(status).toBe(1);
  expect(output).toMatch(/a has not been published.*ud-en-ewt +17\.8 MB +CC BY-SA/s);
  expect(output).toMatch(/18\.\d MB in total.*Cannot get ud-en-ewt.*resume from ud-en-ewt/s);
});

test("a dry run writes nothing, even outside a project, and invalid options are named", async () => {
  const { directory } = createScratchDirectory();
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  const fetch = (options) => fetchMirror(resolveProject(directory), ["tour"], options);
  await fetch({ to: "out", data: ["glove"], dryRun: true });
  expect(log.mock.calls.join("\n")).toMatch(/ud-en-ewt.*ptb-sample-dependency.*glove +139\.5 MB/s);
  log.mockRestore();
  await expect(fetch({})).rejects.toThrow("--to");
  await expect(fetch({ to: "out", data: ["glov"] })).rejects.toThrow('Did you mean "glove"');
  expect(readdirSync(directory)).toEqual([]);
});

const { TREELAB_MIRROR } = process.env;
test.runIf(existsSync(`${TREELAB_MIRROR}/ptb-sample`))(
  "a mirror of real data can be the source of another",
  async () => {
    const root = createDirectory({
      "notebooks/a.ipynb": serializeNotebook(createCodeCell(`load("ptb-sample")`)),
    });
    const fetch = (from, to) =>
      spawnCommand(root, ["fetch", "--to", to], { INIT_CWD: root, TREELAB_MIRROR: from });
    await fetch(TREELAB_MIRROR, "first");
    expect(await fetch("first", "second")).toMatchObject({ status: 0 });
    expect(readdirSync(join(root, "second"))).toEqual(["ptb-sample", "ptb-sample-dependency"]);
  },
);
