export { type Compressor, type CompressorOptions, trainCompressor } from "./compressor";
export {
  defaultCompressorFeatures,
  defaultParserFeatures,
  defaultTaggerFeatures,
  paperParserFeatures,
  type StateProperty,
  type TransitionFeatures,
} from "./features";
export { type BeamLoss, crfLoss, hingeLoss } from "./losses";
export type { ActionScores, DecodingOptions, Step } from "./model";
export {
  trainTransitionParser,
  type TransitionParser,
  type TransitionParserOptions,
} from "./parser";
export { type Compression, compressionScore, taggingAccuracy } from "./metrics";
export { type Tagger, type TaggerOptions, trainTagger } from "./tagger";
