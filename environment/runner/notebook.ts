// The .ipynb format (nbformat 4). Text is one string in memory, and an array of lines on disk.
import { mapValues } from "lodash";
import { readJson } from "../../lib/figure/export/provenance";
import { CommandError } from "../errors";
import { KERNELSPEC } from "../kernel/spec";
import { getNotebookPath, type Project } from "../project";

const CELL_TYPES = ["code", "markdown", "raw"] as const;

export type MimeBundle = Record<string, unknown>;

export type Output =
  | { output_type: "stream"; name: string; text: string }
  | { output_type: "display_data"; data: MimeBundle; metadata: object };

export interface Cell {
  cell_type: (typeof CELL_TYPES)[number];
  id?: string;
  metadata: { tags?: string[]; jupyter?: object; [key: string]: unknown };
  source: string;
  attachments?: Record<string, MimeBundle>;
  execution_count?: number | null;
  outputs?: Output[];
}

export interface Notebook {
  name: string;
  cells: Cell[];
  metadata: object;
}

const LANGUAGE_INFO = {
  codemirror_mode: { mode: "typescript", name: "javascript", typescript: true },
  file_extension: ".ts",
  mimetype: "text/typescript",
  name: "typescript",
};

export function hasTag(cell: Cell, tag: string): boolean {
  return cell.metadata.tags?.includes(tag) ?? false;
}

/** Cells are numbered from 1, including Markdown cells, as in JupyterLab's status bar. */
export function formatCellLocation(notebook: Notebook, cellIndex: number): string {
  return `${notebook.name}.ipynb, cell ${cellIndex + 1}`;
}

const joinLines = (text: unknown): string => [text].flat().join("");
const splitLines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** Also converts the `execute_result` and `error` outputs that editors save. */
function parseOutput(stored: Record<string, unknown>): Output {
  const { output_type, name, text, traceback, data, metadata = {} } = stored;
  if (output_type === "stream") return { output_type, name: String(name), text: joinLines(text) };
  if (Array.isArray(traceback)) {
    return { output_type: "stream", name: "stderr", text: traceback.join("\n") };
  }
  const bundle = mapValues(data as MimeBundle, (value, type) =>
    type.endsWith("json") ? value : joinLines(value),
  );
  return { output_type: "display_data", data: bundle, metadata: metadata as object };
}

/** Reads a notebook's sources, and also its saved outputs if `withOutputs` is true. */
export function readNotebook(
  project: Project,
  name: string,
  { withOutputs = false } = {},
): Notebook {
  const file = getNotebookPath(project, name);
  const getOutputFields = ({ outputs = [] }: Cell): Partial<Cell> =>
    withOutputs ? { outputs: outputs.map(parseOutput) } : { execution_count: null, outputs: [] };
  try {
    const { nbformat, cells, metadata } = readJson<Notebook & { nbformat: number }>(file);
    if (nbformat !== 4 || !Array.isArray(cells)) throw new Error("it is not in nbformat 4");
    const invalidIndex = cells.findIndex((cell) => !CELL_TYPES.includes(cell?.cell_type));
    if (invalidIndex >= 0) throw new Error(`cell ${invalidIndex + 1} has an invalid cell_type`);
    return {
      name,
      metadata,
      cells: cells.map((cell: Cell) => ({
        ...cell,
        metadata: cell.metadata ?? {},
        source: joinLines(cell.source).replaceAll("\r\n", "\n"),
        ...(cell.cell_type === "code" && getOutputFields(cell)),
      })),
    };
  } catch (error) {
    throw new CommandError(`${file} cannot be read as a notebook: ${(error as Error).message}`);
  }
}

function serializeOutput(output: Output): object {
  if (output.output_type === "stream") return { ...output, text: splitLines(output.text) };
  const data = mapValues(output.data, (value, type) =>
    /^text\/|\+xml$/.test(type) ? splitLines(String(value)) : value,
  );
  return { ...output, data };
}

function serializeCell(cell: Cell, id: string): object {
  // Omit the execution timestamps that editors add.
  const metadata = { ...cell.metadata, execution: undefined, ExecuteTime: undefined };
  if (cell.cell_type === "code" && hasTag(cell, "solution")) {
    metadata.jupyter = { ...metadata.jupyter, source_hidden: true };
  }
  return {
    attachments: cell.attachments,
    cell_type: cell.cell_type,
    execution_count: cell.execution_count,
    id,
    metadata,
    outputs: cell.outputs?.map(serializeOutput),
    source: splitLines(cell.source),
  };
}

/** Serializes a notebook as nbformat 4.5, which requires a unique id on every cell. */
export function formatNotebook(notebook: Notebook): string {
  const ids = new Set<string>();
  const cells = notebook.cells.map((cell) => {
    let id = cell.id ?? "";
    for (let n = ids.size + 1; !/^[\w-]{1,64}$/.test(id) || ids.has(id); n++) id = `cell-${n}`;
    ids.add(id);
    return serializeCell(cell, id);
  });
  const metadata = { ...notebook.metadata, kernelspec: KERNELSPEC, language_info: LANGUAGE_INFO };
  return `${JSON.stringify({ cells, metadata, nbformat: 4, nbformat_minor: 5 }, null, 1)}\n`;
}
