export type { TsgDecoder } from "./decoders";
export type { TsgDmv } from "./dependency-model";
export { trainTsgDmv, type TsgDmvOptions } from "./dependency-train";
export type { Tsg, TsgParseOptions, TsgSearchOptions } from "./model";
export type { TsgGrammar, TsgParse } from "./parser";
export type { SweepMeasures } from "./sampler";
export { type TsgChain, tsgChain, type TsgChainOptions, type TsgSampler } from "./segmentation";
export { trainTsg, type TsgOptions } from "./train";
