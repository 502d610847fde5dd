// Checks that the README and the manual agree with the rest of the project.
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { countBy, uniq } from "lodash";
import { globSync } from "tinyglobby";
import ts from "typescript";
import { describe, expect, test } from "vitest";
import { CHECKOUT } from "../../project.testing";

const readText = (path) => readFileSync(join(CHECKOUT, path), "utf8");
const findFiles = (pattern) => globSync(pattern, { cwd: CHECKOUT }).sort();
const readme = readText("README.md");

test("the scoreboard counts the published verdicts", () => {
  const rows = readme.matchAll(
    /^\|.*\(notebooks\/(.*)\.ipynb\).*?\| +(\d+) \| +(\d+) \| +(\d+) \|/gm,
  );
  const documented = [...rows].map(([, name, ...counts]) => [name, ...counts.map(Number)]);
  const published = findFiles("figures/*/claims.json").flatMap((path) => {
    const claims = JSON.parse(readText(path));
    const { reproduced = 0, inconclusive = 0, contradicted = 0 } = countBy(claims, "verdict");
    return claims.length > 0 ? [[path.split("/")[1], reproduced, inconclusive, contradicted]] : [];
  });
  expect(documented).toEqual(published);
});

test("the README links every page and notebook", () => {
  const unlinked = findFiles(["docs/*.md", "notebooks/*.ipynb"]).filter(
    (path) => !readme.includes(`(${path})`),
  );
  expect(unlinked).toEqual([]);
});

test("every documented git install has the flag that npm 12 requires", () => {
  const commands = ["README.md", ...findFiles("docs/*.md")].flatMap(
    (path) => readText(path).match(/\bnp[mx] [^`\n]*git\+/g) ?? [],
  );
  expect(commands.length).toBeGreaterThan(0);
  expect(commands.filter((command) => !command.includes("--allow-git="))).toEqual([]);
});

test("Plotly has an exact version, because the renderer reads its private layout", () => {
  const { dependencies } = JSON.parse(readText("package.json"));
  expect(dependencies["plotly.js-dist"]).toMatch(/^\d+\.\d+\.\d+$/);
});

describe("the API index", () => {
  const { paths } = JSON.parse(readText("tsconfig.json")).compilerOptions;
  const getEntryFile = (entry) => join(CHECKOUT, paths[entry][0]);
  const program = ts.createProgram(Object.keys(paths).map(getEntryFile), {
    module: ts.ModuleKind.Preserve,
    target: ts.ScriptTarget.ES2022,
    lib: ["lib.es2023.d.ts"],
    strict: true,
    types: [],
  });
  const checker = program.getTypeChecker();
  const getExports = (entry) =>
    checker.getExportsOfModule(
      checker.getSymbolAtLocation(program.getSourceFile(getEntryFile(entry))),
    );
  const sections = readText("docs/api.md").split(/(?<=\n)(?=## )/);
  const getEntry = (section) => /^## `(.*)`/.exec(section)?.[1];
  const VALUE_LINE = /^- `(?:new )?(\w+).*\n/gm;

  /** A declaration's type as it is written, or as it is inferred if there is no annotation. */
  const formatType = (node, inferredType) =>
    (node?.getText() ?? checker.typeToString(checker.getBaseTypeOfLiteralType(inferredType)))
      .replace(/\s+/g, " ")
      .replace(/([(<]) |[,;] (?=[)>])|;(?= })/g, "$1")
      .replace(/\boption\.Options<typeof \w+>/g, "Options");

  function formatParameter({ valueDeclaration: node }) {
    const name = ts.isIdentifier(node.name) ? node.name.text : "options";
    const isOptional = node.questionToken || node.initializer;
    const type = formatType(node.type, checker.getTypeAtLocation(node));
    return `${node.dotDotDotToken ? "..." : ""}${name}${isOptional ? "?" : ""}: ${type}`;
  }

  function formatSignatures(symbol) {
    const type = checker.getTypeOfSymbol(symbol);
    const formatCall = ({ parameters }, typeNames = "") =>
      `${symbol.name}${typeNames && `<${typeNames}>`}(${parameters.map(formatParameter).join(", ")})`;
    const signatures = [
      ...type.getConstructSignatures().map((signature) => `new ${formatCall(signature)}`),
      ...type.getCallSignatures().map((signature) => {
        const typeNames = signature.typeParameters?.map((each) => each.symbol.name).join(", ");
        const result = formatType(signature.declaration.type, signature.getReturnType());
        return `${formatCall(signature, typeNames)}: ${result}`;
      }),
    ];
    return signatures.length > 0 ? signatures : [`${symbol.name}: ${checker.typeToString(type)}`];
  }

  test.each(Object.keys(paths))("lists exactly the exports of %s", (entry) => {
    const inherited = entry === "treelab/notebook" ? getExports("treelab/study") : [];
    const expected = getExports(entry)
      .map(({ name }) => name)
      .filter((name) => !inherited.some((symbol) => symbol.name === name));
    const section = sections.find((text) => getEntry(text) === entry);
    const values = uniq([...section.matchAll(VALUE_LINE)].map(([, name]) => name));
    const types = section.match(/^Types:.*/gm).flatMap((line) => line.match(/(?<= `)\w+/g));
    expect([...values, ...types].sort()).toEqual(expected.sort());

    const otherPages = findFiles("docs/*.md").filter((path) => basename(path) !== "api.md");
    const codeSpans = otherPages.flatMap((path) => readText(path).match(/`[^`\n]+`/g));
    const describedNames = new Set(codeSpans.join().match(/\w+/g));
    expect(values.filter((name) => !describedNames.has(name))).toEqual([]);
  });

  test("has the current signatures", async () => {
    const updated = sections.map((section) => {
      const seenNames = new Set();
      return section.replace(VALUE_LINE, (_, name) => {
        if (seenNames.has(name)) return "";
        seenNames.add(name);
        const symbol = getExports(getEntry(section)).find((each) => each.name === name);
        return formatSignatures(symbol)
          .map((signature) => `- \`${signature}\`\n`)
          .join("");
      });
    });
    await expect(updated.join("")).toMatchFileSnapshot(join(CHECKOUT, "docs/api.md"));
  });
});
