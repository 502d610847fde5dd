import { encodeModel, type ModelFile, readModelFile, writeModelFile } from "../training/model-file";
import { assertValid } from "../validation/numbers";
import { ConcaveModel } from "./dmv/concave";
import { Dmv } from "./dmv/model";
import { GraphParser } from "./graph-parser/parser";
import { Compressor } from "./transition/compressor";
import { TransitionParser } from "./transition/parser";
import { Tagger } from "./transition/tagger";
import { TsgDmv } from "./tsg/dependency-model";
import { Tsg } from "./tsg/model";
import { TreeLstm } from "./tree-lstm/classifier";
import { ReverseDictionary } from "./tree-lstm/dictionary";

/** For each built-in kind, restores a model from its file and its custom components. */
const LOADERS = {
  dmv: Dmv.restore,
  concave: ConcaveModel.restore,
  "graph-parser": GraphParser.restore,
  "transition-parser": TransitionParser.restore,
  tagger: Tagger.restore,
  compressor: Compressor.restore,
  tsg: Tsg.restore,
  "tsg-dmv": TsgDmv.restore,
  "tree-lstm": TreeLstm.restore,
  "reverse-dictionary": ReverseDictionary.restore,
};

type Loader = (typeof LOADERS)[keyof typeof LOADERS];
export type Model = Awaited<ReturnType<Loader>>;
export type OwnParts = NonNullable<Parameters<Loader>[1]>;

/** The methods that `registerModel` adds to a user-defined model. */
export interface Saveable {
  save(path: string): Promise<void>;
  toBytes(): Uint8Array;
}

const customFactories = new Map<string, (data: never) => object>();

/**
 * Lets `loadModel` open a user-defined kind of model, which `loader` builds from plain data.
 * Returns a factory that calls `loader` and adds `save` and `toBytes` to its result. Registering
 * a kind again replaces its loader, so a cell can be rerun.
 *
 * @example
 * const createScaler = registerModel("scaler", (data: { factor: number }) => ({
 *   scale: (x: number) => data.factor * x,
 * }));
 * await createScaler({ factor: 2 }).save("scaler.model");
 */
export function registerModel<Data, Custom extends object>(
  kind: string,
  loader: (data: Data) => Custom,
): (data: Data) => Custom & Saveable {
  const isAvailable = typeof kind === "string" && kind !== "" && !Object.hasOwn(LOADERS, kind);
  assertValid(isAvailable, "kind", kind, "a name that no built-in model has");
  assertValid(typeof loader === "function", "loader", loader, "a function");
  function createModel(data: Data): Custom & Saveable {
    const model = loader(data);
    const isObject = Object(model) === model && !("then" in model);
    assertValid(isObject, `The result of the ${kind} loader`, model, "an object, not a promise");
    const file: ModelFile = { kind, data };
    const methods: Saveable = {
      save: (path) => writeModelFile(path, file),
      toBytes: () => encodeModel(file),
    };
    return Object.assign(model, methods);
  }
  customFactories.set(kind, createModel);
  return createModel;
}

/**
 * Opens a saved model, from its path or its bytes. A file contains no code, so custom functions that
 * the model predicts with must be passed again in `components`. Pass a type argument to access
 * the members of a specific model.
 *
 * @example
 * const dmv = await loadModel<Dmv>("english.model");
 */
export async function loadModel<Loaded extends Saveable = Model>(
  source: string | Uint8Array,
  components: OwnParts = {},
): Promise<Loaded> {
  const file = await readModelFile(source);
  const model: unknown = Object.hasOwn(LOADERS, file.kind)
    ? LOADERS[file.kind as keyof typeof LOADERS](file, components as never)
    : customFactories.get(file.kind)?.(file.data as never);
  if (model) return model as Loaded;
  const kinds = [...Object.keys(LOADERS), ...customFactories.keys()];
  throw new Error(
    `${typeof source === "string" ? source : "The saved model"} holds a ${file.kind}, and only ` +
      `these models can be loaded: ${kinds.join(", ")}. For a custom kind, call registerModel first.`,
  );
}
