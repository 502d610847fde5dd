import ts from "typescript";
import type { Notebook } from "../runner/notebook";

/** A line of the generated script, and its zero-based location in the notebook. */
export interface ScriptLine {
  text: string;
  cellIndex: number;
  lineIndex: number;
}

/** Returns one import declaration per binding, so that duplicates can be removed. */
function splitImport({ importClause: clause, moduleSpecifier }: ts.ImportDeclaration): string[] {
  const source = moduleSpecifier.getText();
  if (!clause) return [`import ${source};`];
  const { name, namedBindings: named } = clause;
  const bindings = name ? [name.text] : [];
  if (named && ts.isNamespaceImport(named)) bindings.push(named.getText());
  else if (named) bindings.push(...named.elements.map((element) => `{ ${element.getText()} }`));
  const keyword = clause.isTypeOnly ? "import type" : "import";
  return bindings.map((binding) => `${keyword} ${binding.replace(/\s+/g, " ")} from ${source};`);
}

/**
 * Joins the code cells into one module. Each cell is a function nested in the previous cell's, so
 * that, as in the kernel, earlier names are in scope, can be redeclared, and are not narrowed.
 */
export function createScript(notebook: Notebook): ScriptLine[] {
  const imports = new Map<string, ScriptLine>();
  const body: ScriptLine[] = [];
  const closingBraces: ScriptLine[] = [];
  for (const [cellIndex, { cell_type, source }] of notebook.cells.entries()) {
    if (cell_type !== "code") continue;
    const file = ts.createSourceFile("cell.ts", source, ts.ScriptTarget.Latest, true);
    let code = source;
    for (const node of file.statements.filter(ts.isImportDeclaration)) {
      const { line: lineIndex } = file.getLineAndCharacterOfPosition(node.getStart());
      for (const text of splitImport(node)) {
        if (!imports.has(text)) imports.set(text, { text, cellIndex, lineIndex });
      }
      const blank = node.getText().replace(/./g, " ");
      code = code.slice(0, node.getStart()) + blank + code.slice(node.end);
    }
    const lines = code.split("\n").map((text, lineIndex) => ({ text, cellIndex, lineIndex }));
    const opening = `; void $cell${cellIndex}; async function $cell${cellIndex}() {`;
    body.push({ text: opening, cellIndex, lineIndex: 0 }, ...lines);
    closingBraces.unshift({ text: "}", cellIndex, lineIndex: lines.length - 1 });
  }
  const moduleMarker = { text: "export {};", cellIndex: 0, lineIndex: 0 };
  return [...imports.values(), ...body, ...closingBraces, moduleMarker];
}
