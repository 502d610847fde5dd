import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import groupBy from "lodash/groupBy";
import type { Project } from "../../project";
import type { VirtualModule } from "../types";
import { type Excerpt, type Page, formatLocation } from "./page";

/** The code under one heading, in a separate scratch project. */
export interface Example {
  root: string;
  /** Its blocks in order, as a reader would paste them into a notebook. */
  cells: VirtualModule;
  /** Blocks that start by naming their file, as in `// notebooks/studies/x.ts`. */
  studies: VirtualModule[];
}

const CELLS = "notebooks/example.ts";

const getFileName = ({ text }: Excerpt): string => text.match(/^\/\/ (\S+\.ts)\n/)?.[1] ?? CELLS;

/** Each block keeps the line numbers that it has on the page. */
function joinBlocks(blocks: Excerpt[]): string {
  return blocks.reduce(
    (before, { line, text }) => before + "\n".repeat(line + 1 - before.split("\n").length) + text,
    "",
  );
}

function writeExample(project: Project, page: Page, blocks: Excerpt[], root: string): Example {
  const files = Object.entries({ [CELLS]: [], ...groupBy(blocks, getFileName) });
  const [cells, ...studies] = files.map(([name, fileBlocks]): VirtualModule => {
    const [file, text] = [join(root, name), joinBlocks(fileBlocks)];
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
    return { file, text, formatLocation: (line) => formatLocation(page.path, line) };
  });
  symlinkSync(project.figures, join(root, "figures"), "junction");
  return { root, cells, studies };
}

/** Writes the examples under `directory`, with links to the project's packages and figures. */
export function writeExamples(project: Project, pages: Page[], directory: string): Example[] {
  symlinkSync(join(project.root, "node_modules"), join(directory, "node_modules"), "junction");
  return pages.flatMap((page) =>
    page.sections
      .filter((blocks) => blocks.length > 0)
      .map((blocks) =>
        writeExample(project, page, blocks, join(directory, page.path, `${blocks[0].line}`)),
      ),
  );
}
