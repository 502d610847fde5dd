// Validation and batching of the network's inputs.
import sum from "lodash/sum";
import type { Heads } from "../../neural/layers/subtree-dag";
import { findInvalidHead } from "../../treebank/heads";
import { isStringArray } from "../sentences";
import { hasArcScorer, type TreeChoice } from "./settings";

/** One sentence. It needs `heads` only with `trees: "given"`. */
export interface TokenList {
  readonly words: readonly string[];
  readonly heads?: Heads;
}

/** A sentence, or a sentence pair. */
export interface TreeLstmInput extends TokenList {
  readonly second?: readonly string[];
  readonly secondHeads?: Heads;
}

const MAX_WORDS = 50_000;
/** The arc scorer's memory is quadratic in the sentence length. */
const MAX_WORDS_WITH_ARC_SCORER = 500;
/** A batch exceeds these sizes only if it is a single input. */
const [MAX_BATCH_ARCS, MAX_BATCH_WORDS] = [250_000, 10_000];
const PREDICTION_BATCH_SIZE = 64;

export function getTokenLists({ words, heads, second, secondHeads }: TreeLstmInput): TokenList[] {
  const first = { words, heads };
  return second ? [first, { words: second, heads: secondHeads }] : [first];
}

/** Returns the reason why the sentence is invalid, if it is. */
function findInputError({ words, heads }: TokenList, trees: TreeChoice): string | undefined {
  if (!isStringArray(words)) return "words must be an array of strings, as splitWords returns";
  const { length } = words;
  if (length === 0) return "there are no words";
  if (length > MAX_WORDS) return `there are ${length} words, and the limit is ${MAX_WORDS}`;
  if (hasArcScorer(trees) && length > MAX_WORDS_WITH_ARC_SCORER) {
    return `there are ${length} words, and the limit is ${MAX_WORDS_WITH_ARC_SCORER}. Shorten it, or use trees: "flat"`;
  }
  if (trees !== "given") return undefined;
  if (heads?.length !== length + 1 || !heads.every(Number.isInteger)) {
    return 'trees: "given" needs heads: −1, and then the head of each word';
  }
  return findInvalidHead(heads)?.reason;
}

/** Throws for the first invalid input, citing it as "`kind` 3". */
export function checkInputs(
  inputs: readonly TreeLstmInput[],
  kind: string,
  trees: TreeChoice,
  expectsPairs: boolean,
): void {
  if (!Array.isArray(inputs)) throw new TypeError(`Expected an array of ${kind}s.`);
  for (const [i, input] of inputs.entries()) {
    const sentences = getTokenLists(input ?? {});
    const reason =
      sentences.map((sentence) => findInputError(sentence, trees)).find(Boolean) ??
      (expectsPairs !== sentences.length > 1 &&
        `there ${expectsPairs ? "must" : "cannot"} be a second sentence`);
    if (reason) throw new RangeError(`In ${kind} ${i + 1}, ${reason}.`);
  }
}

/** Consecutive batches of `batchSize` inputs, or fewer where long sentences need more memory. */
export function* generateBatches<Input extends TreeLstmInput>(
  inputs: readonly Input[],
  trees: TreeChoice,
  batchSize: number = PREDICTION_BATCH_SIZE,
): Generator<Input[]> {
  const getMemoryFraction = ({ words: { length } }: TokenList): number =>
    hasArcScorer(trees) ? (length + 1) ** 2 / MAX_BATCH_ARCS : length / MAX_BATCH_WORDS;
  let [batch, usedFraction]: [Input[], number] = [[], 0];
  for (const input of inputs) {
    const fraction = sum(getTokenLists(input).map(getMemoryFraction));
    if (batch.length === batchSize || (batch.length > 0 && usedFraction + fraction > 1)) {
      yield batch;
      [batch, usedFraction] = [[], 0];
    }
    batch.push(input);
    usedFraction += fraction;
  }
  if (batch.length > 0) yield batch;
}
