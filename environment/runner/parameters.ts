import ts from "@tslab/typescript-for-tslab";
import { formatSuggestion } from "../../lib/validation/options";
import { CommandError } from "../errors";
import { hasTag, type Notebook } from "./notebook";

type Scalar = string | number | boolean;
type Value = Scalar | Scalar[];
/** Parameter values by name. */
export type ValueMap = Map<string, Value>;

function parseScalar(node: ts.Node): Scalar | undefined {
  if (ts.isStringLiteralLike(node)) return node.text;
  if (ts.isNumericLiteral(node)) return Number(node.text);
  if (node.kind === ts.SyntaxKind.TrueKeyword) return true;
  if (node.kind === ts.SyntaxKind.FalseKeyword) return false;
  if (ts.isPrefixUnaryExpression(node) && node.operator === ts.SyntaxKind.MinusToken) {
    return ts.isNumericLiteral(node.operand) ? -node.operand.text : undefined;
  }
  return undefined;
}

function parseLiteral(node: ts.Node): Value | undefined {
  if (ts.isAsExpression(node)) return parseLiteral(node.expression);
  if (!ts.isArrayLiteralExpression(node)) return parseScalar(node);
  const items = node.elements.map(parseScalar);
  return items.every((item) => item !== undefined) ? items : undefined;
}

/** Returns the defaults: each `let name = literal` in the cell tagged `parameters`. */
export function getDeclaredParameters(notebook: Notebook): ValueMap {
  const cells = notebook.cells.filter((cell) => hasTag(cell, "parameters"));
  if (cells.length > 1) {
    throw new CommandError(`${notebook.name}.ipynb has more than one cell tagged "parameters".`);
  }
  const declarations = ts
    .createSourceFile("cell.ts", cells[0]?.source ?? "", ts.ScriptTarget.Latest)
    .statements.filter(ts.isVariableStatement)
    .filter((statement) => statement.declarationList.flags & ts.NodeFlags.Let)
    .flatMap((statement) => statement.declarationList.declarations);
  const defaults: ValueMap = new Map();
  for (const { name, initializer } of declarations) {
    const value = initializer && parseLiteral(initializer);
    if (ts.isIdentifier(name) && value !== undefined) defaults.set(name.text, value);
  }
  return defaults;
}

/** Parses `text` as a value of the same type as `defaultValue`. */
function parseValue(defaultValue: Value, text: string, name: string): Value {
  if (Array.isArray(defaultValue)) {
    const items = text === "" ? [] : text.split(",");
    return items.map((item) => parseValue(defaultValue[0] ?? "", item.trim(), name) as Scalar);
  }
  if (typeof defaultValue === "string") return text;
  if (typeof defaultValue === "boolean") {
    if (text === "true" || text === "false") return text === "true";
    throw new CommandError(`${name} must be true or false, got "${text}".`);
  }
  if (text.trim() !== "" && Number.isFinite(Number(text))) return Number(text);
  throw new CommandError(`${name} must be a number, got "${text}".`);
}

/** Returns, per notebook, the settings that it declares, parsed to the types of their defaults. */
export function parseOverrides(notebooks: Notebook[], settings: Map<string, string>): ValueMap[] {
  const declared = notebooks.map(getDeclaredParameters);
  const knownNames = [...new Set(declared.flatMap((defaults) => [...defaults.keys()]))];
  for (const name of settings.keys()) {
    // A notebook with no `scale` is the same at every scale.
    if (name === "scale" || knownNames.includes(name)) continue;
    throw new CommandError(
      `There is no parameter "${name}".${formatSuggestion(name, knownNames)}\n` +
        `The parameters (each \`let name = literal\` in the cell tagged "parameters") are: ` +
        `${knownNames.join(", ") || "none"}.`,
    );
  }
  return declared.map((defaults) => {
    const overrides: ValueMap = new Map();
    for (const [name, text] of settings) {
      if (defaults.has(name)) overrides.set(name, parseValue(defaults.get(name)!, text, name));
    }
    return overrides;
  });
}

/** Returns code that assigns the values. `void` keeps the kernel from printing the last one. */
export function formatAssignments(overrides: ValueMap): string {
  return [...overrides]
    .map(([name, value]) => `void (${name} = ${JSON.stringify(value)});`)
    .join("\n");
}
