import ts from "@tslab/typescript-for-tslab";

/** Inserts `text` at offset `start`, or replaces the range from `start` to `end` with it. */
export type TextEdit = [start: number, text: string, end?: number];

/** Returns every syntax node of `code`, parsed as a module to allow top-level `await`. */
export function parseNodes(code: string): ts.Node[] {
  const nodes: ts.Node[] = [];
  const visit = (node: ts.Node): void => {
    nodes.push(node);
    node.forEachChild(visit);
  };
  visit(ts.createSourceFile("cell.ts", `${code}\nexport {};`, ts.ScriptTarget.Latest, true));
  return nodes;
}

/** Whether a node is `await x` or `for await (… of x)`. */
export function isAwait(node: ts.Node): node is ts.AwaitExpression | ts.ForOfStatement {
  return ts.isAwaitExpression(node) || (ts.isForOfStatement(node) && !!node.awaitModifier);
}

export function applyEdits(code: string, edits: TextEdit[]): string {
  // Edit from the end, so that the remaining offsets stay valid.
  for (const [start, text, end = start] of edits.toSorted(([a], [b]) => b - a)) {
    code = code.slice(0, start) + text + code.slice(end);
  }
  return code;
}
