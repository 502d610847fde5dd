import { expect, test } from "vitest";
import { spawnCommand, createProject } from "../../project.testing";

const createBlock = (...lines) => ["```ts", ...lines, "```"];

async function findProblems(pages) {
  const files = Object.entries(pages).map(([path, lines]) => [path, lines.flat().join("\n")]);
  const { status, output } = await spawnCommand(createProject(Object.fromEntries(files)), [
    "test",
    "docs",
  ]);
  expect(status).toBe(1);
  return output.trim().split("\n").slice(1);
}

test("an example's wrong values, errors and use of the network are named by page and line", async () => {
  const problems = await findProblems({
    "README.md": [
      "# Right",
      createBlock("// notebooks/studies/x.ts", "export const third: number = 1 / 3;"),
      createBlock('import { third } from "./studies/x";', "[third, 0.1 + 0.9]; // [0.33, 1]"),
      "The same example continues.",
      createBlock("const twice = 2 * third; // 0.667", "twice; // prose, not a value"),
    ],
    "docs/wrong.md": [
      "# Values",
      createBlock("1 / 3; // 0.30", "const sum = [", "  1.001,", "]; // [1]", '"a"; // "b"'),
      "# An error",
      createBlock("JSON.parse('1');", "JSON.parse('{');"),
      "# The network",
      createBlock('import { Socket } from "node:net";', "new Socket().connect('no-such.socket');"),
      "# A wait with no end",
      createBlock("await new Promise(() => {});"),
    ],
  });
  expect(problems).toEqual([
    "docs/wrong.md:3: The value is 0.33, not 0.30.",
    "docs/wrong.md:6: The value is [ 1.001 ], not [1].",
    `docs/wrong.md:7: The value is 'a', not "b".`,
    expect.stringMatching(/^docs\/wrong.md:12: SyntaxError/),
    expect.stringMatching(/^docs\/wrong.md:17: .*must not use the network/),
    expect.stringMatching(/^docs\/wrong.md:21: The examples ended here/),
  ]);
});

test("broken links, type errors and names from another section are reported by page and line", async () => {
  const problems = await findProblems({
    "README.md": [
      "[Good](docs/a%20b.md#the-x-option), [outside](https://example.com/none)",
      "and [lost](docs/none.md).",
      "",
      "| Table |\n| - |\n| [Here](docs) |\n| ![Lost](none.png) [too](#none) |",
    ],
    "docs/a b.md": [
      "# The `x` option",
      createBlock('import { mean, lost } from "treelab";', "const x = mean([lost]);"),
      "# Next",
      createBlock("x;"),
    ],
  });
  expect(problems).toEqual([
    "README.md:2: There is no docs/none.md.",
    "README.md:7: There is no none.png.",
    "README.md:7: README.md has no heading #none.",
    expect.stringMatching(/^docs\/a b.md:3: .* no exported member 'lost'/),
    "docs/a b.md:8: Cannot find name 'x'.",
  ]);
});
