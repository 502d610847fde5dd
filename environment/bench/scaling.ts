// `npm run bench -- scaling [model]`: the cost of reading, training and parsing at one and at ten
// times the size of EWT. Each size runs in a separate process, to measure its peak memory.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadTreebank } from "../../datasets";
import { timed } from "../../lib/platform/cpu-time";
import { trainDmv, trainGraphParser, trainTransitionParser } from "../../lib/models";
import { formatConll, type Sentence } from "../../lib/treebank";
import { withTemporaryDirectory } from "../files";

type Parser = { parse(sentences: readonly Sentence[]): Promise<unknown> };
type Costs = Record<"reading" | "training" | "parsing" | "megabytes", number>;

const COPY_COUNT = 10;
const OPEN_CLASSES = ["NOUN", "PROPN", "VERB", "ADJ"];

/** Training is short, since every epoch costs the same. */
const TRAINERS: Record<string, (sentences: Sentence[]) => Promise<Parser>> = {
  DMV: (sentences) => trainDmv(sentences, { iterations: 10 }),
  "Graph parser": (sentences) => trainGraphParser(sentences, { epochs: 1 }),
  "Transition parser": (sentences) =>
    trainTransitionParser(sentences, { localEpochs: 1, globalEpochs: 1, beam: 2 }),
};
export const SCALING_MODELS = Object.keys(TRAINERS).map((name) => ({ name }));

/** Makes each copy's content words distinct, so the vocabulary grows faster than a real one. */
function prefixContentWords(sentences: Sentence[], copyIndex: number): Sentence[] {
  return sentences.map((sentence) => ({
    ...sentence,
    words: sentence.words.map((word) =>
      OPEN_CLASSES.includes(word.upos)
        ? { ...word, form: copyIndex + word.form, lemma: copyIndex + word.lemma }
        : word,
    ),
  }));
}

async function measureCosts(model: string, filePattern: string): Promise<Costs> {
  const [{ train, test }, reading] = await timed(async () => {
    const treebank = await loadTreebank(filePattern);
    return { train: treebank.train, test: treebank.test };
  });
  const [parser, training] = await timed(() => TRAINERS[model](train));
  const [, parsing] = await timed(() => parser.parse(test));
  return { reading, training, parsing, megabytes: process.resourceUsage().maxRSS / 1024 };
}

export async function reportScaling(models: { name: string }[]): Promise<void> {
  const ewt = await loadTreebank("ud-en-ewt");
  await withTemporaryDirectory(async (directory) => {
    for (let copyIndex = 0; copyIndex < COPY_COUNT; copyIndex++) {
      for (const split of ["train", "test"] as const) {
        const text = formatConll(prefixContentWords(ewt[split], copyIndex));
        writeFileSync(join(directory, `${copyIndex}-${split}.conllu`), text);
      }
    }
    for (const { name: model } of models) {
      const [small, large] = ["0-*", "*"].map((filePattern): Costs => {
        const output = execFileSync(process.execPath, [__filename, model, filePattern], {
          cwd: directory,
          env: { ...process.env, TREELAB_WORKING_DIRECTORY: directory },
        });
        return JSON.parse(String(output));
      });
      console.log(`\n${model}: CPU seconds and peak memory at 1 and ${COPY_COUNT} times EWT`);
      for (const cost of Object.keys(small) as (keyof Costs)[]) {
        const values = [small[cost], large[cost], large[cost] / small[cost]];
        const columns = values.map((value) => value.toFixed(1).padStart(9));
        console.log(`  ${cost.padEnd(10)}${columns.join("")}×`);
      }
    }
  });
}

if (require.main === module) {
  const [model, filePattern] = process.argv.slice(2);
  measureCosts(model, filePattern).then((costs) => console.log(JSON.stringify(costs)));
}
