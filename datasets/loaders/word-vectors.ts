import { readPackagedFiles } from "../catalog/data-files";
import { readCustomFiles } from "../custom/read-source";
import { recordSource } from "../recording";
import { createSampleVectors } from "../sample/tasks";
import { formatSource, type OwnTreebank } from "../custom/source";
import { parseVectors, type WordVectors } from "../custom/vector-file";

/**
 * Loads "glove" (100 dimensions, lower case), "sample", or a text file in the format of
 * GloVe, word2vec or fastText, as in "words.vec" or "words.vec,encoding=latin1". GloVe's
 * `values` are shared within a process: do not change them.
 */
export async function loadWordVectors(
  source: string | Pick<OwnTreebank, "path" | "encoding">,
): Promise<WordVectors> {
  if (source === "sample") return createSampleVectors();
  if (source === "glove") {
    const [wordList, floats] = await readPackagedFiles("glove");
    const words = wordList.toString().split("\n");
    const values = new Float32Array(floats.buffer, floats.byteOffset, floats.length / 4);
    return { words, dimensions: values.length / words.length, values };
  }
  const kind = "own vectors";
  const { splits, hash } = await readCustomFiles(source, kind);
  const files = Object.values(splits).flat();
  if (files.length > 1) {
    throw new Error(`${formatSource(source)} matches ${files.length} files. Name one.`);
  }
  recordSource({ kind, name: source, hash });
  return parseVectors(files[0]);
}

/** Returns the rows of `vectors` whose word is in `words`, in their original order. */
export function selectVectors(vectors: WordVectors, words: Iterable<string>): WordVectors {
  const requestedWords = new Set(words);
  const { dimensions } = vectors;
  const rows = [...vectors.words.keys()].filter((row) => requestedWords.has(vectors.words[row]));
  const values = new Float32Array(rows.length * dimensions);
  rows.forEach((row, i) =>
    values.set(vectors.values.subarray(row * dimensions, (row + 1) * dimensions), i * dimensions),
  );
  return { words: rows.map((row) => vectors.words[row]), dimensions, values };
}
