export {
  type AttachmentCounts,
  type AttachmentOptions,
  type AttachmentScore,
  type Convention,
  attachmentCounts,
  attachmentScore,
} from "./evaluation/attachment";
export { type BinarizeOptions, binarizeTree, unbinarizeTree } from "./transforms/binarize";
export {
  type BracketCounts,
  type BracketOptions,
  bracketCounts,
} from "./evaluation/bracket-counts";
export { type ParseBracketsOptions, parseBrackets } from "./formats/bracket-reader";
export { type BracketScore, bracketScore } from "./evaluation/bracket-score";
export { formatBrackets } from "./formats/bracket-writer";
export { type Comparison, compare } from "./evaluation/compare";
export type { ConllFormat } from "./formats/conll-dialects";
export { type ParseConllOptions, parseConll } from "./formats/conll-reader";
export { formatConll } from "./formats/conll-writer";
export { toDependencies } from "./transforms/dependencies";
export { FormatError, type Origin } from "./errors";
export { HEAD_RULES, type HeadRules } from "./transforms/head-rules";
export { normalizeTree } from "./transforms/normalize";
export { crossingArcs, isProjective, projectivize } from "./transforms/projectivity";
export { removePunctuation } from "./transforms/punctuation";
export {
  type Sentence,
  type Word,
  headsOf,
  sentenceOf,
  tagOf,
  withHeads,
  withPredictedColumns,
} from "./sentence";
export { decodeText } from "./formats/text";
export { type Tree, foldTree, isFailedParse, isPreterminal, taggedWords, walkTree } from "./tree";
