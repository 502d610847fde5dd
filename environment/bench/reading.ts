import { sumBy } from "lodash";
import { catalog, readDataFile } from "../../datasets";
import { decodeText, parseBrackets, parseConll, taggedWords } from "../../lib";
import type { Benchmark, Case } from "./benchmark";

interface Reader {
  read(text: string): unknown;
  countWords(text: string): number;
}

const CONLLU_READER: Reader = {
  read: parseConll,
  countWords: (text) => sumBy(parseConll(text), ({ words }) => words.length),
};
const BRACKET_READER: Reader = {
  read: parseBrackets,
  countWords: (text) => sumBy(parseBrackets(text), (tree) => taggedWords(tree).length),
};

/** Times parsing the text of one split of a public treebank into sentences or trees. */
function createCase(label: string, id: string, split: string, { read, countWords }: Reader): Case {
  return {
    label,
    async prepare() {
      const { files } = catalog.find((dataset) => dataset.id === id)!;
      const names = files.filter((file) => file.split === split).map(({ name }) => name);
      const contents = await Promise.all(names.map((name) => readDataFile(id, name)));
      const text = decodeText(Buffer.concat(contents), id);
      return { itemCount: countWords(text), run: () => read(text) };
    },
  };
}

const target = { perSecond: 1e6 };

export const READER_BENCHMARKS: Benchmark[] = [
  {
    name: "Reading CoNLL-U",
    item: "word",
    target,
    cases: [
      createCase("EWT dev", "ud-en-ewt", "dev", CONLLU_READER),
      createCase("EWT train", "ud-en-ewt", "train", CONLLU_READER),
      createCase("Turkish IMST train", "ud-tr-imst", "train", CONLLU_READER),
    ],
  },
  {
    name: "Reading brackets",
    item: "word",
    target,
    cases: [
      createCase("GUM dev", "gum-const", "dev", BRACKET_READER),
      createCase("GUM train", "gum-const", "train", BRACKET_READER),
      createCase("SST train", "sst", "train", BRACKET_READER),
    ],
  },
];
