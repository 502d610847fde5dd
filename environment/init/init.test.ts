// The packed library, outside the checkout, as a user installs it.
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { isBuiltin } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import spawn from "cross-spawn";
import { globSync } from "tinyglobby";
import { afterAll, beforeAll, expect, test } from "vitest";
import { loadTreebank } from "../../datasets";
import { formatConll } from "../../lib";
import { CHECKOUT, createCodeCell, serializeNotebook } from "../project.testing";
import { writeFiles } from "../files";

const temporaryDirectory = realpathSync(mkdtempSync(join(tmpdir(), "tree lab ")));
const [toolDirectory, project] = [
  join(temporaryDirectory, "tool"),
  join(temporaryDirectory, "My project"),
];
const readText = (...path) => readFileSync(join(...path), "utf8");
const writeProjectFiles = (files) => writeFiles(project, new Map(Object.entries(files)));
const readManifest = (directory) => JSON.parse(readText(directory, "package.json"));

function runCommand(cwd, program, ...args) {
  const env = {
    ...process.env,
    INIT_CWD: cwd,
    npm_config_offline: "true",
    npm_config_cache: join(temporaryDirectory, "npm"),
    TREELAB_CACHE: join(temporaryDirectory, "cache"),
    TREELAB_MIRROR: join(temporaryDirectory, "no mirror"),
    TREELAB_WORKERS: "1",
  };
  const { status, stdout, stderr } = spawn.sync(program, args, { cwd, env, encoding: "utf8" });
  if (status !== 0) throw new Error(`${program} ${args.join(" ")}\n${stdout}${stderr}`);
  return stdout;
}

function createLink(target, path) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path, "junction");
}

/**
 * Simulates `npm install`, which needs a registry. Each package gets only its declared
 * dependencies, as symbolic links into the checkout's node_modules.
 */
function installOffline(directory) {
  for (const [name, version] of Object.entries(readManifest(directory).dependencies)) {
    const packageDirectory = join(directory, "node_modules", name);
    if (!version.startsWith("file:")) {
      createLink(join(CHECKOUT, "node_modules", name), packageDirectory);
      continue;
    }
    mkdirSync(packageDirectory, { recursive: true });
    runCommand(
      packageDirectory,
      "tar",
      "-xzf",
      join(directory, version.slice("file:".length)),
      "--strip-components=1",
    );
    installOffline(packageDirectory);
    createLink(
      join(packageDirectory, readManifest(packageDirectory).bin.treelab),
      join(directory, "node_modules/.bin/treelab"),
    );
  }
}

const runInit = (directory) =>
  runCommand(
    temporaryDirectory,
    join(toolDirectory, "node_modules/.bin/treelab"),
    "init",
    directory,
    "--no-install",
  );

let initOutput;
beforeAll(() => {
  mkdirSync(toolDirectory);
  const tarball = runCommand(
    toolDirectory,
    "npm",
    "pack",
    CHECKOUT,
    "--ignore-scripts",
    "--silent",
  ).trim();
  const manifest = JSON.stringify({ dependencies: { treelab: `file:${tarball}` } });
  writeFiles(toolDirectory, new Map([["package.json", manifest]]));
  installOffline(toolDirectory);
  writeProjectFiles({ "README.md": "mine" });
  initOutput = runInit("My project");
  installOffline(project);
}, 300_000);
afterAll(() => rmSync(temporaryDirectory, { recursive: true }));

test("a project has the notebooks and studies, and none of the user's files is overwritten", () => {
  const listNotebookFiles = (cwd) =>
    globSync("notebooks/**", { cwd, ignore: "**/*.test.ts" }).sort();
  expect(listNotebookFiles(project)).toEqual(listNotebookFiles(CHECKOUT));
  expect(readManifest(project).name).toBe("my-project");
  expect(readText(project, "README.md")).toBe("mine");
  expect(initOutput).toContain("Kept the existing README.md");
  expect(() => runInit("My project")).toThrow("already has a package.json");
  expect(() => runInit("My project/README.md")).toThrow("is a file");
});

test("the package declares every package that it loads, and leaves danfo and tfjs-node to the project", () => {
  const cwd = join(project, "node_modules/treelab");
  const declared = ["treelab", ...Object.keys(readManifest(cwd).dependencies)];
  const loaded = globSync("dist/**/*.js", { cwd }).flatMap((file) =>
    [
      ...readText(cwd, file).matchAll(
        /\b(?:require|import|(?:requireLazily|load)\)?)(?:\.resolve)?\(["`]((?:@[\w-]+\/)?\w[\w.:-]*)/g,
      ),
    ].map(([, name]) => name),
  );
  const undeclared = new Set(loaded.filter((name) => !isBuiltin(name) && !declared.includes(name)));
  // The last two are used by the `cells` step of `npm test`.
  expect([...undeclared].sort()).toEqual([
    "@tensorflow/tfjs-node",
    "danfojs-node",
    "eslint",
    "typescript",
  ]);
});

test("every entry point imports from ESM and CommonJS, with types", () => {
  const source = `import { arcScores, projectiveTrees } from "treelab";
    import { trainDmv } from "treelab/models";
    import { tensorFlow } from "treelab/neural";
    import { show } from "treelab/notebook";
    import { sweep } from "treelab/study";
    const trees = projectiveTrees(arcScores(3, () => 0), { roots: "one" });
    console.log(Math.exp(trees.logPartition()).toFixed(6), [trainDmv, tensorFlow, show, sweep].map((f) => typeof f).join());
    // @ts-expect-error
    () => trainDmv(1);`;
  writeProjectFiles({ "imports/a.mts": source, "imports/b.cts": source });
  const options = "--strict --skipLibCheck --module node20 --types node".split(" ");
  const tsc = "node_modules/typescript/bin/tsc";
  runCommand(project, process.execPath, tsc, ...options, "imports/a.mts", "imports/b.cts");
  for (const file of ["imports/a.mjs", "imports/b.cjs"]) {
    expect(runCommand(project, process.execPath, file)).toBe(
      `7.000000 ${Array(4).fill("function")}\n`,
    );
  }
}, 300_000);

test("`npm start` runs a paper, and its report has the verdicts and the figures' files", () => {
  const output = runCommand(project, "npm", "start", "--", "concave");
  expect(output).toMatch(/Running at sample scale.*✓ 01-concave-dmv/s);
  const report = dirname(dirname(output.match(/^Report: (.*)$/m)[1]));
  expect(readText(report, "index.html")).toMatch(/synthetic sample.*Model B parses better/s);
  expect(readText(report, "gallery.html")).toContain("figures/01-concave-dmv/em-curves.pdf");
  expect(readText(report, "figures/01-concave-dmv/em-curves.pdf")).toMatch(/^%PDF/);
}, 600_000);

test("the manual's example, in under 30 lines, tabulates a new template on a custom treebank", async () => {
  const manual = readText(CHECKOUT, "docs/own-project.md").split("\n## ");
  const example = manual.find((section) => section.startsWith("A feature"));
  const [study, ...cells] = [...example.matchAll(/```ts\n(.*?)\n```/gs)].map(([, block]) => block);
  expect([study, ...cells].join("\n").split("\n").length).toBeLessThan(30);

  const { train } = await loadTreebank("sample");
  writeProjectFiles({
    [study.match(/^\/\/ (.*)/)[1]]: study,
    "notebooks/endings.ipynb": serializeNotebook(
      createCodeCell(cells[0], "parameters"),
      createCodeCell(cells[1]),
    ),
    "my data/all.conllu": formatConll(train.slice(0, 60)),
  });
  runCommand(project, "npm", "start", "--", "endings", "--set", "treebank=my data/all.conllu");

  const latex = readText(project, "paper/endings.tex").replace(/\$|\\ensuremath|[{}]/g, "");
  const rows = [...latex.matchAll(/^[UL]AS & (\S+) & (\S+) & (\S+) .*\[(\S+),\s*(\S+)\]/gm)];
  expect(rows).toHaveLength(2);
  for (const [baseline, variant, gain, low, high] of rows.map((row) => row.slice(1).map(Number))) {
    expect(baseline).toBeGreaterThan(50);
    expect(gain).toBeCloseTo(variant - baseline, 1);
    expect([low <= gain, gain <= high]).toEqual([true, true]);
  }
  // Only a job that ran in a worker, from a module, is cached.
  const bundles = readdirSync(join(temporaryDirectory, "cache/bundles"));
  expect(
    bundles.some((name) =>
      readText(temporaryDirectory, "cache/bundles", name).includes("dep.ending"),
    ),
  ).toBe(true);
}, 600_000);
