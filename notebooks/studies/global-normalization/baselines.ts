// The baseline network of each task, built on treelab/neural: a linear CRF and two BiLSTMs.
import chunk from "lodash/chunk";
import maxBy from "lodash/maxBy";
import { arcStandard, chains, headsOf, projectivize, replay, scoreTable } from "treelab";
import { stateScores, tagOf, withHeads } from "treelab";
import type { Configuration, Random, Sentence, Word } from "treelab";
import type { Compression } from "treelab/models";
import * as neural from "treelab/neural";
import type { ParameterSet, Tensor, TensorFlow, Weights } from "treelab/neural";
import { countWords, detectTagColumn, getWords } from "../shared/splits";
import type { Predict } from "./metrics";

const EMBEDDING_SIZE = 32;
const LSTM_DROPOUT = 0.25;
const FEATURE_DROPOUT = 0.3;
const PREDICTION_BATCH_SIZE = 128;

type Batch = readonly Sentence[];

/** The members of a `Network` that do not depend on the training schedule, and its decoder. */
export interface Baseline {
  initialize(random: Random): ParameterSet;
  /** Summed over `batch`. */
  loss(weights: Weights, batch: Batch, context: { random?: Random }): Tensor;
  predict(weights: Weights, batch: Batch): Sentence[];
}

export function createPredictor(baseline: Baseline, parameters: ParameterSet): Predict {
  return (sentences) =>
    chunk(sentences, PREDICTION_BATCH_SIZE).flatMap((batch) =>
      neural.withWeights(parameters, (weights) => baseline.predict(weights, batch)),
    );
}

const getLengths = (batch: Batch): number[] => batch.map(({ words }) => words.length);
const getForm = (word: Word): string => word.form.toLowerCase();
const getFineTag = (word: Word): string => `${tagOf(word)} ${word.xpos}`;

/** The features of each word, as in the transition-based tagger: nearby forms, shapes and affixes. */
function extractFeatures({ words }: Sentence): string[] {
  const forms = words.map(getForm);
  const shapes = words.map(({ form }) =>
    form
      .replace(/\p{Ll}+|\p{Lo}+/gu, "x")
      .replace(/\p{Lu}+/gu, "X")
      .replace(/\p{N}+/gu, "0"),
  );
  return forms.flatMap((form, i) =>
    [
      ...[-2, -1, 0, 1, 2].map((offset) => forms[i + offset]),
      ...[-1, 0, 1].flatMap((offset) => [
        shapes[i + offset],
        forms[i + offset]?.slice(-2),
        forms[i + offset]?.slice(-3),
      ]),
      ...[form.slice(-1), form.slice(-4), form.slice(0, 1), form.slice(0, 2), form.slice(0, 3)],
      "bias",
    ].map((value, template) => `${template} ${value}`),
  );
}

/** A first-order linear-chain CRF, with a weight for each feature and tag. */
export function createLinearCrf(tf: TensorFlow, train: Batch): Baseline {
  const column = detectTagColumn(train);
  const tags = new neural.Vocabulary(getWords(train).map((word) => word[column]));
  const features = new neural.Vocabulary(train.flatMap(extractFeatures));
  const zeroTransitions = scoreTable([tags.size, tags.size], () => 0);
  const idCache = new WeakMap<Sentence, number[]>();

  function getFeatureIds(sentence: Sentence): number[] {
    if (!idCache.has(sentence)) idCache.set(sentence, features.encode(extractFeatures(sentence)));
    return idCache.get(sentence)!;
  }
  /** Returns each sentence's chain and its scores. `random` enables feature dropout. */
  function scoreChains(weights: Weights, batch: Batch, random?: Random) {
    const lengths = getLengths(batch);
    const ids = batch
      .flatMap(getFeatureIds)
      .map((id) => (random && random.uniform() < FEATURE_DROPOUT ? -1 : id));
    const rows = weights.rows("features", ids).mul(random ? 1 / (1 - FEATURE_DROPOUT) : 1);
    const emissions = rows.reshape([countWords(batch), -1, tags.size]).sum(1);
    // TensorFlow.js cannot differentiate a split into one piece.
    const pieces = batch.length === 1 ? [emissions] : tf.split(emissions, lengths);
    return pieces.map((scores, i) => {
      const zeroStates = stateScores(lengths[i], tags.size, () => 0);
      const chain = chains(zeroStates, zeroTransitions);
      return { chain, scores: [scores, weights.get("transitions")] };
    });
  }
  return {
    initialize: () => ({
      features: neural.constantParameter([features.size, tags.size]),
      transitions: neural.constantParameter([tags.size, tags.size]),
    }),
    loss: (weights, batch, { random }) =>
      tf.addN(
        scoreChains(weights, batch, random).map(({ chain, scores }, i) => {
          const states = tags.encode(batch[i].words.map((word) => word[column]));
          const gold = chain.given({ states });
          return neural.logPartition(chain, scores).sub(neural.logPartition(gold, scores));
        }),
      ),
    predict: (weights, batch) =>
      scoreChains(weights, batch).map(({ chain, scores }, i) => {
        const predicted = tags.decode(neural.rescored(chain, scores).argmax().states);
        return { words: batch[i].words.map((word, k) => ({ ...word, [column]: predicted[k] })) };
      }),
  };
}

/** Stacked BiLSTMs over embeddings of `properties`. `encode` returns [words, 2 × `units`]. */
function createEncoder(
  tf: TensorFlow,
  train: Batch,
  properties: ((word: Word) => string)[],
  { units, layers }: { units: number; layers: number },
) {
  // Row 0 embeds unknown values. Values that occur once are unknown, so that row is trained too.
  const vocabularies = properties.map((getValue) =>
    neural.Vocabulary.fromTokens(getWords(train).map(getValue), { minCount: 2 }),
  );
  return {
    initialize(random: Random): ParameterSet {
      const parameters: ParameterSet = {};
      vocabularies.forEach(({ size }, i) => {
        const shape = [size + 1, EMBEDDING_SIZE];
        parameters[`embedding${i}`] = neural.normalParameter(shape, 0.3, random);
      });
      for (let layer = 0; layer < layers; layer++) {
        const inputs = layer === 0 ? EMBEDDING_SIZE * properties.length : 2 * units;
        Object.assign(parameters, neural.biLstmParameters(`lstm${layer}`, inputs, units, random));
      }
      return parameters;
    },
    encode(weights: Weights, batch: Batch, random?: Random): Tensor {
      const applyDropout = (x: Tensor) => (random ? neural.dropout(x, LSTM_DROPOUT, random) : x);
      const embeddings = properties.map((getValue, i) => {
        const rows = getWords(batch).map((word) => vocabularies[i].getId(getValue(word)) + 1);
        return weights.rows(`embedding${i}`, rows);
      });
      let x = applyDropout(tf.concat(embeddings, 1));
      for (let layer = 0; layer < layers; layer++) {
        x = applyDropout(neural.biLstm(weights, `lstm${layer}`, x, getLengths(batch)));
      }
      return x;
    },
  };
}

/** A BiLSTM that classifies each word independently as kept or dropped. */
export function createLstmCompressor(
  tf: TensorFlow,
  train: Batch,
  size = { units: 64, layers: 1 },
): Baseline {
  const encoder = createEncoder(tf, train, [getForm, getFineTag, (word) => word.deprel], size);
  const computeLogits = (weights: Weights, batch: Batch, random?: Random): Tensor =>
    neural.linear(weights, "output", encoder.encode(weights, batch, random));
  return {
    initialize: (random) => ({
      ...encoder.initialize(random),
      ...neural.linearParameters("output", 2 * size.units, 2, random),
    }),
    loss(weights, batch, { random }) {
      const targets = (batch as Compression[]).flatMap(({ keep }) => keep.map(Number));
      return neural.softmaxCrossEntropy(computeLogits(weights, batch, random), targets);
    },
    predict(weights, batch) {
      const classes = computeLogits(weights, batch).argMax(1).dataSync();
      let index = 0;
      return batch.map(({ words }) => ({ words, keep: words.map(() => classes[index++] === 1) }));
    },
  };
}

/** A greedy, local parser on the BiLSTM vectors of s2, s1, s0, b0 (Kiperwasser and Goldberg 2016). */
export function createLstmParser(tf: TensorFlow, train: Batch): Baseline {
  type Query = { state: Configuration; sentenceIndex: number };
  const [units, hidden] = [48, 64];
  const encoder = createEncoder(tf, train, [getForm, getFineTag], { units, layers: 1 });
  const system = arcStandard({ labels: getWords(train).map((word) => word.deprel), roots: "many" });

  /** Encodes `batch` once, and returns a function that computes the action logits of states. */
  function createScorer(weights: Weights, batch: Batch, random?: Random) {
    const encoded = encoder.encode(weights, batch, random);
    const vectors = tf.concat([weights.get("absentAndRoot"), encoded]);
    let row = 1;
    const offsets = getLengths(batch).map((length) => (row += length) - length);
    return (queries: Query[]): Tensor => {
      const rows = queries.flatMap(({ state: { stack, buffer }, sentenceIndex }) =>
        [stack.next?.next, stack.next, stack, buffer].map((node) =>
          !node ? 0 : node.word === 0 ? 1 : offsets[sentenceIndex] + node.word,
        ),
      );
      const inputs = tf.gather(vectors, Int32Array.from(rows)).reshape([queries.length, -1]);
      return neural.linear(weights, "output", neural.linear(weights, "hidden", inputs).relu());
    };
  }
  function replayOracle(sentence: Sentence) {
    const tree = projectivize(sentence).sentence;
    const labels = ["_", ...tree.words.map((word) => word.deprel)];
    return replay(system, tree.words.length, system.oracle({ heads: headsOf(tree), labels }));
  }
  return {
    initialize: (random) => ({
      ...encoder.initialize(random),
      absentAndRoot: neural.normalParameter([2, 2 * units], 0.3, random),
      ...neural.linearParameters("hidden", 8 * units, hidden, random),
      ...neural.linearParameters("output", hidden, system.actions.length, random),
    }),
    loss(weights, batch, { random }) {
      const derivations = batch.map(replayOracle);
      const queries = derivations.flatMap(({ states }, sentenceIndex) =>
        states.slice(0, -1).map((state) => ({ state, sentenceIndex })),
      );
      const targets = derivations.flatMap(({ actions }) => actions);
      return neural.softmaxCrossEntropy(createScorer(weights, batch, random)(queries), targets);
    },
    predict(weights, batch) {
      const computeLogits = createScorer(weights, batch);
      const queries = getLengths(batch).map((length, sentenceIndex) => ({
        state: system.start(length),
        sentenceIndex,
      }));
      const isOpen = ({ state }: Query): boolean => system.legal(state).length > 0;
      for (let open = queries.filter(isOpen); open.length > 0; open = open.filter(isOpen)) {
        const logits = neural.tidily(() => computeLogits(open).arraySync() as number[][]);
        open.forEach((query, i) => {
          const best = maxBy(system.legal(query.state), (action) => logits[i][action])!;
          query.state = system.apply(query.state, best);
        });
      }
      return queries.map(({ state }, i) => {
        const { heads, labels } = system.describe(state);
        return withHeads(batch[i], heads, labels);
      });
    },
  };
}
