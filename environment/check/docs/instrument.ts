import ts from "typescript";
import type { VirtualModule } from "../types";

const EXPECTED_VALUE_PATTERN =
  /^[ \t]*\/\/ ((?:-?(?:\d|Infinity)|[[{"]|(?:true|false|null|undefined)$).*)/;

/**
 * Inserts calls to `$example` (run-examples.ts) that record the current location, and check each
 * comment such as `sum(1, 2); // 3`.
 */
export function instrumentExample({ file, text, formatLocation }: VirtualModule): string {
  const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true);
  const emitLocation = (position: number): string =>
    `$example.setLocation(${JSON.stringify(formatLocation(source.getLineAndCharacterOfPosition(position).line))});`;

  const instrumentStatement = (statement: ts.Statement): string => {
    const expected = text.slice(statement.end).split("\n", 1)[0].match(EXPECTED_VALUE_PATTERN)?.[1];
    if (expected === undefined) return statement.getText();
    const emitCheck = (value: string): string =>
      `${emitLocation(statement.end)} $example.checkValue(${value}, ${JSON.stringify(expected)});`;
    if (ts.isExpressionStatement(statement)) return emitCheck(statement.expression.getText());
    const declared = ts.isVariableStatement(statement)
      ? statement.declarationList.declarations[0].name.getText()
      : "undefined";
    return `${statement.getText()} ${emitCheck(declared)}`;
  };
  return source.statements
    .map((statement) => `${emitLocation(statement.getStart())} ${instrumentStatement(statement)}`)
    .join("\n");
}
