export {
  type Label,
  type TreeLstm,
  type TreeLstmExample,
  type TreeLstmOptions,
  trainTreeLstm,
} from "./classifier";
export {
  type DefinitionExample,
  type ReverseDictionary,
  type ReverseDictionaryOptions,
  trainReverseDictionary,
} from "./dictionary";
export { flatTree, leftToRightTree } from "./fixed-trees";
export type { TreeLstmInput } from "./inputs";
export type { Composition, PredictionOptions } from "./model";
export type { TreeChoice, TreeLstmMeasures } from "./settings";
