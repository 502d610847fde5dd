// Checks the declarations in dist/, so it needs a build.
import { join } from "node:path";
import tslabTypeScript from "@tslab/typescript-for-tslab";
import typeScript from "typescript";
import { expect, test } from "vitest";

const INTERNAL_MEMBERS = {
  trees: ["solver", "scores", "family", "toStructure", "withScores", "mapScores", "toTables"],
  spans: ["toStructure", "assertLayout", "requireFeasible"],
  chain: ["toStructure"],
  parses: ["toStructure"],
  cells: ["toStructure"],
  arcs: ["needsValidation"],
  grammar: ["structure", "phrasalScores"],
};

const CONSUMER = `
  import * as treelab from "../../dist/lib";
  const arcs = treelab.arcScores(3, () => 0);
  const trees = treelab.projectiveTrees(arcs, { roots: "one" });
  const spans = treelab.binaryTrees(treelab.spanScores(3, () => 0));
  const pairs = treelab.pairScores(arcs, {});
  const grammar = treelab.contextFreeGrammar([{ parent: "S", word: "a" }]);
  const parses = treelab.parses(grammar.withScores(() => 0), ["a"]);
  const cells = treelab.defineChart((_, score) => score(0))(treelab.scoreTable([1], () => 0));
  declare const chain: treelab.Chains;
  const heads: number[] = treelab.sparseMap(trees).support[0].heads;
  const offsets: Int32Array[] = [pairs.first, pairs.second];
  const offset: number = trees.tables[0].offsetOf(arcs.indexAt(1));
  for (const distribution of [trees, spans, chain, parses, cells]) treelab.chartItems(distribution, "inside");
  treelab.meanField(trees, pairs, { iterations: 1 }).backward(arcs).pairs;
`;

test.each([typeScript, tslabTypeScript])(
  "under TypeScript $version, the declarations compile and omit the internal members",
  (ts) => {
    const accesses = Object.entries(INTERNAL_MEMBERS).flatMap(([object, members]) =>
      members.map((member) => ({ object, member })),
    );
    const source = CONSUMER + accesses.map(({ object, member }) => `${object}.${member};`).join("");
    const options = {
      strict: true,
      skipLibCheck: false,
      skipDefaultLibCheck: true,
      target: ts.ScriptTarget.ES2022,
      module: ts.ModuleKind.CommonJS,
      types: [],
    };
    const host = ts.createCompilerHost(options);
    const { readFile } = host;
    host.readFile = (path) => (path.endsWith("/consumer.ts") ? source : readFile(path));
    const program = ts.createProgram([join(__dirname, "consumer.ts")], options, host);
    const errors = ts.getPreEmitDiagnostics(program);
    expect(
      errors.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n")),
    ).toEqual(
      accesses.map(({ member }) => expect.stringContaining(`Property '${member}' does not exist`)),
    );
  },
);
