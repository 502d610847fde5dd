// tslab stores cell variables behind a Proxy, named `exports` in compiled code, which slows a hot
// loop hundreds of times. Here each variable is boxed in a one-property object that cells access
// directly. A single object would change shape with every cell, and V8 would deoptimise it.
import ts from "@tslab/typescript-for-tslab";
import type { Executor } from "tslab/dist/executor";
import { applyEdits, parseNodes, type TextEdit } from "./syntax";

type Box = Record<PropertyKey, unknown>;

const boxes = new Map<PropertyKey, Box>();

function getBox(name: PropertyKey): Box {
  if (!boxes.has(name)) boxes.set(name, {});
  return boxes.get(name)!;
}

function bindVariable(name: string, get: () => unknown, set: (value: unknown) => void): void {
  Object.defineProperty(getBox(name), name, { get, set, configurable: true });
}

Object.assign(globalThis, { __variables__: { getBox, bindVariable } });

/** Forwards the remaining accesses to tslab's `exports`, such as imports, to the boxes. */
export function storeVariablesInBoxes({ locals }: Executor): void {
  const handler: ProxyHandler<object> = {
    get: (_, name) => getBox(name)[name],
    set: (_, name, value) => Reflect.set(getBox(name), name, value),
  };
  Object.setPrototypeOf(locals, new Proxy({}, handler));
}

const isExports = (node: ts.Node): boolean => ts.isIdentifier(node) && node.text === "exports";

function getDeclaredNames({ name }: ts.VariableDeclaration | ts.BindingElement): string[] {
  if (ts.isIdentifier(name)) return [name.text];
  return [...name.elements].filter(ts.isBindingElement).flatMap(getDeclaredNames);
}

/**
 * Returns code that makes a box read and write the variable `name` itself. tslab copies a `let` to
 * `exports`, so functions from the declaring cell would miss a later cell's assignments.
 */
function formatBinding(name: string): string {
  return `__variables__.bindVariable("${name}", () => ${name}, (${name}$) => (${name} = ${name}$));`;
}

/** Returns the top-level `let` and `var` names, each with the end offset of its statement. */
function findMutableVariables(nodes: ts.Node[]): { name: string; end: number }[] {
  return nodes
    .filter(ts.isVariableStatement)
    .filter(({ parent }) => ts.isSourceFile(parent))
    .filter(({ declarationList }) => !(declarationList.flags & ts.NodeFlags.Const))
    .flatMap(({ declarationList, end }) =>
      declarationList.declarations.flatMap(getDeclaredNames).map((name) => ({ name, end })),
    );
}

/** Rewrites `exports.x` to `exports$x.x`, unless `source` itself uses the name `exports`. */
export function redirectToBoxes(compiled: string, source: string): string {
  if (parseNodes(source).some(isExports)) return compiled;
  const nodes = parseNodes(compiled);
  const references = nodes
    .filter(ts.isPropertyAccessExpression)
    .filter((node) => isExports(node.expression));
  const usedNames = new Set(references.map(({ name }) => name.text));
  // The compiler's generated helpers are not exported.
  const boundVariables = findMutableVariables(nodes).filter(({ name }) => usedNames.has(name));

  const redirections = references.map((node): TextEdit => {
    const isCopy = boundVariables.some(({ name }) => name === node.name.text);
    // `exports.x = x = 1` becomes `x = 1`.
    return isCopy && ts.isBinaryExpression(node.parent)
      ? [node.getStart(), "", node.parent.operatorToken.end]
      : [node.expression.end, `$${node.name.text}`];
  });
  const prologue = [...usedNames].map(
    (name) => `const exports$${name} = __variables__.getBox("${name}");`,
  );
  const bindings = boundVariables.map(({ name, end }): TextEdit => [end, formatBinding(name)]);
  return prologue.join("") + applyEdits(compiled, [...redirections, ...bindings]);
}
