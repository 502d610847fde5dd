import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { expect, test, vi } from "vitest";
import {
  createCodeCell,
  spawnCommand,
  createDirectory,
  serializeNotebook,
  createProject,
} from "../project.testing";
import { table } from "../../lib/figure";
import { CommandError } from "../errors";
import { resolveProject } from "../project";
import { readNotebook } from "./notebook";
import { assertCanPublish, publishNotebooks } from "./publish";

vi.mock("node:fs", async (importOriginal) => {
  const original = await importOriginal();
  return { ...original, writeFileSync: vi.fn(original.writeFileSync) };
});

const PUBLISH_ARGS = ["start", "--scale", "sample", "--publish"];
const TABLE_CELLS = [
  createCodeCell(`import { show, table } from "treelab/notebook";`),
  createCodeCell(`let scale = "quick"; let n = 1;`, "parameters"),
  createCodeCell(`show(table([{ n }], { name: "counts" })); console.log(process.cwd());`),
];

function checkPublish(root, options) {
  const project = resolveProject(root);
  assertCanPublish(project, [readNotebook(project, "a")], options);
}

function readFiles(root, pattern = "{notebooks,figures}/**") {
  const files = globSync(pattern, { cwd: root });
  return Object.fromEntries(files.map((file) => [file, readFileSync(join(root, file), "utf8")]));
}

test("publishing replaces a notebook and its figures, and `figures` redraws them", async () => {
  const userFiles = { "figures/a/my-figure.svg": "mine", "figures/a/drafts/old.csv": "mine" };
  const root = createProject({
    "notebooks/a.ipynb": serializeNotebook(...TABLE_CELLS),
    "figures/a/results.json": JSON.stringify({
      figures: [table([{ n: 1 }], { name: "old" })],
      claims: [],
    }),
    "figures/a/old.csv": "",
    ...userFiles,
  });
  expect(await spawnCommand(root, [...PUBLISH_ARGS, "--set", "n=4321"])).toMatchObject({
    status: 0,
  });
  const published = readFiles(root);
  expect(published).not.toHaveProperty(["figures/a/old.csv"]);
  expect(published).toMatchObject(userFiles);
  expect(published["figures/a/counts.tex"]).toMatch(/4\D*321/);

  const saved = published["notebooks/a.ipynb"];
  const { cells, metadata } = JSON.parse(saved);
  expect(cells.map((cell) => cell.source.join(""))).toEqual(TABLE_CELLS.map((cell) => cell.source));
  expect(cells.map((cell) => cell.execution_count)).toEqual([1, 2, 3]);
  expect(cells[2].outputs[1].text).toEqual([expect.stringMatching(/^\.[\\/]notebooks\n$/)]);
  expect(metadata.treelab.parameters).toEqual({ scale: "sample", n: 4321 });
  expect(saved).not.toContain("vnd.treelab");

  rmSync(join(root, "figures/a/counts.tex"));
  expect(await spawnCommand(root, ["figures"])).toMatchObject({ status: 0 });
  expect(readFiles(root)).toEqual(published);
});

test("the cache and mirror are shortened as complete paths, relative or absolute", async () => {
  const mirror = createDirectory();
  const line = JSON.stringify(`a cache of ${join(mirror, "x")}`);
  const root = createProject({
    "notebooks/a.ipynb": serializeNotebook(createCodeCell(`console.log(${line})`)),
  });
  await spawnCommand(root, PUBLISH_ARGS, { TREELAB_CACHE: "cache", TREELAB_MIRROR: `${mirror}/` });
  const [output] = JSON.parse(readFiles(root)["notebooks/a.ipynb"]).cells[0].outputs;
  expect(output.text).toEqual([`a cache of ${join("$TREELAB_MIRROR", "x")}\n`]);
});

test.each([
  ["fails", "throw 1", "Did not finish: b"],
  ["is too large", `"x".repeat(1.5e6)`, "over the limit of 1.5 MB"],
])("nothing is published when a later notebook %s", async (_, source, message) => {
  const root = createProject({
    "notebooks/a.ipynb": serializeNotebook(...TABLE_CELLS),
    "notebooks/b.ipynb": serializeNotebook(createCodeCell(source)),
    "figures/a/old.svg": "",
  });
  const before = readFiles(root);
  const result = await spawnCommand(root, PUBLISH_ARGS);
  expect(result).toEqual({ status: 1, output: expect.stringContaining(message) });
  expect(readFiles(root)).toEqual(before);
});

test("an edit made during the run is kept", async () => {
  const edited = serializeNotebook(createCodeCell("1"));
  const edit = `require("fs").writeFileSync("a.ipynb", ${JSON.stringify(edited)});`;
  const root = createProject({ "notebooks/a.ipynb": serializeNotebook(createCodeCell(edit)) });
  expect((await spawnCommand(root, PUBLISH_ARGS)).output).toContain("edited during the run");
  expect(readFiles(root)).toEqual({ "notebooks/a.ipynb": edited });
});

test("a full disk is reported in one line that names the file, and changes no notebook's files", async () => {
  const root = createDirectory({
    "notebooks/a.ipynb": serializeNotebook(),
    "notebooks/b.ipynb": serializeNotebook(),
  });
  const publishValue = (n) => {
    const executions = ["a", "b"].map((name) => ({
      notebook: readNotebook(resolveProject(root), name),
      parameters: { n },
      records: [table([{ n }], { name: "counts" })],
    }));
    return publishNotebooks(resolveProject(root), executions, new AbortController().signal);
  };
  await publishValue(1);
  const before = readFiles(root);
  const fullPath = join(root, "figures/b/results.json");
  const writeFile = writeFileSync.getMockImplementation();
  const writeUntilFull = (path, contents) => {
    writeFile(path, contents);
    if (path.startsWith(fullPath)) throw Object.assign(new Error("write"), { code: "ENOSPC" });
  };
  await writeFileSync.withImplementation(writeUntilFull, async () => {
    const error = await publishValue(2).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(CommandError);
    expect(error.message.split("\n")).toEqual([expect.stringContaining(`${fullPath}: the disk`)]);
  });
  expect(readFiles(root)).toEqual(before);
});

test.each([
  ["full", {}, "the full results of a with quick ones"],
  ["quick", { scale: "sample" }, "the quick results of a with sample ones"],
  ["paper", { scale: "full" }, "--force"],
  ["full", { scale: "sample", force: true }, undefined],
  ["full", { scale: "full" }, undefined],
  ["sample", {}, undefined],
  [undefined, { scale: "sample" }, undefined],
])("publishing over %s results with %j", (scale, options, message) => {
  const metadata = { treelab: { parameters: { scale } } };
  const provenance = JSON.stringify({ scale });
  for (const files of [
    {
      "notebooks/a.ipynb": serializeNotebook(...TABLE_CELLS),
      "figures/a/provenance.json": provenance,
    },
    { "notebooks/a.ipynb": JSON.stringify({ nbformat: 4, metadata, cells: TABLE_CELLS }) },
  ]) {
    const check = () => checkPublish(createDirectory(files), options);
    if (message) expect(check).toThrow(message);
    else expect(check).not.toThrow();
  }
});

test("a notebook with no scale parameter can be published at any scale", () => {
  const root = createDirectory({
    "notebooks/a.ipynb": serializeNotebook(createCodeCell("1")),
    "figures/a/provenance.json": `{ "scale": "full" }`,
  });
  expect(() => checkPublish(root, { scale: "sample" })).not.toThrow();
});
