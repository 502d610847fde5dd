import * as runtime from "../platform/runtime";
import { assertValid } from "../validation/numbers";
import { checkOptions } from "../validation/options";
import { serializeData, deserializeData } from "./plain-data";

/** The contents of a model file. */
export interface ModelFile<Data = unknown> {
  /** The type of model, such as "dmv". */
  kind: string;
  /** Objects, arrays, Maps, Sets, typed arrays, strings, booleans and any numbers. */
  data: Data;
  /** The names of the custom functions that the model needs: see `restoreComponents`. */
  ownParts?: string[];
}

const FORMAT_VERSION = 1;
/** The limit before compression. Node cannot read a larger file in one piece. */
const MAX_FILE_BYTES = 2e9;
const HEADER_PATTERN = /^treelab model (\d+)\n/;

function checkSize(source: string, byteCount: number): void {
  if (byteCount > MAX_FILE_BYTES) {
    throw new RangeError(
      `${source} is past the limit for a model file, ${MAX_FILE_BYTES / 1e9} GB.`,
    );
  }
}

/**
 * The file is one line of text with the version, then the gzipped data. Gzip shrinks the zeros of a
 * sparse weight table to almost nothing, and its checksum exposes truncation and damage.
 */
export function encodeModel(model: ModelFile): Uint8Array {
  const content = serializeData(model);
  checkSize(`The ${model.kind} model`, content.length);
  return runtime.concatBytes([`treelab model ${FORMAT_VERSION}\n`, runtime.compressGzip(content)]);
}

/** `source` names the bytes in errors. */
export function decodeModel(bytes: Uint8Array, source = "The saved model"): ModelFile {
  const header = HEADER_PATTERN.exec(String.fromCharCode(...bytes.subarray(0, 32)));
  if (!header) throw new Error(`${source} is not a treelab model file.`);
  if (Number(header[1]) > FORMAT_VERSION) {
    throw new Error(
      `${source} is from a newer treelab: it has format ${header[1]}, ` +
        `and this release reads up to ${FORMAT_VERSION}.`,
    );
  }
  try {
    // The gzip trailer has the size of the content, which bounds the output of a damaged stream.
    const size = new DataView(bytes.buffer).getUint32(bytes.byteOffset + bytes.length - 4, true);
    checkSize(source, size);
    const content = runtime.decompressGzip(bytes.subarray(header[0].length), size);
    const model = deserializeData(content) as ModelFile;
    if (typeof model.kind !== "string") throw new Error("kind is missing.");
    return model;
  } catch (cause) {
    throw new Error(`${source} is truncated or damaged.`, { cause });
  }
}

/** Replaces the file atomically, and creates its directory if necessary. */
export async function writeModelFile(path: string, model: ModelFile): Promise<void> {
  await runtime.writeAtomically(path, encodeModel(model));
}

/** The base class of the trained models. */
export abstract class SavedModel {
  protected abstract toFile(): ModelFile;

  async save(path: string): Promise<void> {
    await writeModelFile(path, this.toFile());
  }

  /** The bytes that `save` writes. A job can return them, and `loadModel` can read them. */
  toBytes(): Uint8Array {
    return encodeModel(this.toFile());
  }
}

/** `source` is a path, or the result of `toBytes`. */
export async function readModelFile(source: string | Uint8Array): Promise<ModelFile> {
  if (typeof source !== "string") {
    // `instanceof` would reject an array from another realm.
    const isBytes = source?.[Symbol.toStringTag] === "Uint8Array";
    assertValid(isBytes, "source", source, "a path, or the result of toBytes");
    return decodeModel(source);
  }
  checkSize(source, (await runtime.stat(source)).size);
  return decodeModel(await runtime.readFile(source), source);
}

/** The names of the components that differ from the defaults, to be saved as `ownParts`. */
export function listCustomComponents<Components extends object>(
  components: Components,
  defaults: Components,
): string[] {
  const names = Object.keys(defaults) as (keyof Components & string)[];
  return names.filter((name) => components[name] !== defaults[name]);
}

/**
 * The components of a loaded model. A file contains no code, so the caller must pass each custom
 * function again in `overrides`: the default would silently misinterpret the weights.
 */
export function restoreComponents<Components extends object>(
  { kind, ownParts = [] }: ModelFile,
  defaults: Components,
  overrides: Partial<Components> = {},
): Components {
  checkOptions<object>(`Loading a ${kind} model`, overrides, Object.keys(defaults) as never[]);
  const defined = Object.entries(overrides).filter(([, component]) => component !== undefined);
  const missing = ownParts.filter((name) => !defined.some(([key]) => key === name)).join(", ");
  if (missing) {
    throw new Error(
      `This ${kind} model was trained with custom ${missing}, and a model file contains no code. ` +
        `Pass it again: loadModel(path, { ${missing} }).`,
    );
  }
  return { ...defaults, ...Object.fromEntries(defined) };
}
