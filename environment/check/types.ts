import { join } from "node:path";
import ts from "typescript";

/** An in-memory module. Its imports are resolved relative to the path `file`. */
export interface VirtualModule {
  file: string;
  text: string;
  /** Returns the location in the user's file of a zero-based line of `text`. */
  formatLocation(lineIndex: number): string;
}

/** Returns the compiler's errors for `sources`, which may import each other. */
export function findTypeErrors(sources: VirtualModule[], options: ts.CompilerOptions): string[] {
  const host = ts.createCompilerHost(options);
  host.readFile = (path): string | undefined =>
    sources.find(({ file }) => file === join(path))?.text ?? ts.sys.readFile(path);
  const rootNames = sources.map(({ file }) => file);
  const program = ts.createProgram(rootNames, options, host);
  return sources.flatMap((source) => {
    const file = program.getSourceFile(source.file)!;
    return [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)].map(
      ({ start = 0, messageText }) => {
        const { line } = file.getLineAndCharacterOfPosition(start);
        return `${source.formatLocation(line)}: ${ts.flattenDiagnosticMessageText(messageText, "\n")}`;
      },
    );
  });
}
