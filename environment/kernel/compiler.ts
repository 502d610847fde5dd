// tslab's cell compiler, with workarounds for its bugs.
import ts from "@tslab/typescript-for-tslab";
import type { Converter } from "tslab/dist/converter";
import { insertCheckpoints } from "./interrupt";
import { addImporters } from "./reload";
import { applyEdits, isAwait, parseNodes, type TextEdit } from "./syntax";
import { redirectToBoxes } from "./variables";
import { createConverter } from "./watch-host";

/**
 * tslab compiles `x`, when an earlier cell declared it, to `exports.x`. It misses the shorthand
 * `{ x }`, and wrongly rewrites the key of `const { x: y } = …`. So emit `{ x: x }` and `"x": y`.
 */
function expandPropertyNames(source: string): string {
  const edits = parseNodes(source).flatMap((node): TextEdit[] => {
    if (ts.isShorthandPropertyAssignment(node) && node.name.text !== "__proto__") {
      return [[node.name.end, `: ${node.name.text}`]];
    }
    const key = ts.isBindingElement(node) && node.propertyName;
    if (!key || !ts.isIdentifier(key)) return [];
    return [key.getStart(), key.end].map((offset) => [offset, '"']);
  });
  return applyEdits(source, edits);
}

/** Replaces tslab's detection, which misses `await (x)` and `for await`. */
function hasToplevelAwait(source: string): boolean {
  const awaitNodes = parseNodes(source).filter(isAwait);
  return awaitNodes.some((node) => !ts.findAncestor(node, ts.isFunctionLike));
}

export function createCompiler(): Converter {
  const converter = createConverter();
  return {
    ...converter,
    convert(declarations, source) {
      const converted = converter.convert(declarations, expandPropertyNames(source));
      // Compile the original source, so that diagnostics have the user's line and column.
      if (converted.diagnostics.length > 0) return converter.convert(declarations, source);
      return {
        ...converted,
        output: converted.output && insertCheckpoints(redirectToBoxes(converted.output, source)),
        sideOutputs: addImporters(converted.sideOutputs),
        hasToplevelAwait: hasToplevelAwait(source),
      };
    },
  };
}
