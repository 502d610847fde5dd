import { existsSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { unzipSync } from "fflate";
import { describe, expect, test } from "vitest";
import {
  attachmentScore,
  bracketCounts,
  bracketScore,
  decodeText,
  formatBrackets,
  formatConll,
  isProjective,
  parseBrackets,
  parseConll,
  taggedWords,
  toDependencies,
} from ".";

const DATA_DIRECTORY = join(__dirname, "../../../shared/data");

const readText = (path) => decodeText(gunzipSync(readFileSync(join(DATA_DIRECTORY, path))), path);
const listFiles = (directory, pattern) =>
  readdirSync(join(DATA_DIRECTORY, directory))
    .filter((name) => pattern.test(name))
    .map((name) => `${directory}/${name}`);
const readZipMembers = (path, pattern) =>
  Object.entries(
    unzipSync(readFileSync(join(DATA_DIRECTORY, path)), {
      filter: ({ name }) => pattern.test(name),
    }),
  ).sort(([a], [b]) => a.localeCompare(b));
const countWords = (sentences) => sentences.reduce((total, { words }) => total + words.length, 0);
const formatPercent = (fraction) => (100 * fraction).toFixed(2);

describe.skipIf(!existsSync(DATA_DIRECTORY))("public corpora", () => {
  test("every UD file has its published counts, and is written back unchanged", () => {
    const { datasets } = JSON.parse(readFileSync(join(DATA_DIRECTORY, "manifest.json"), "utf8"));
    const files = datasets
      .flatMap((dataset) => dataset.files)
      .filter(({ local }) => /^ud-.*conllu/.test(local));
    expect(files.length).toBeGreaterThan(50);
    for (const file of files) {
      const text = readText(file.local);
      const sentences = parseConll(text, { source: file.local });
      expect(file).toMatchObject({
        sentences: sentences.length,
        tokens: countWords(sentences),
        nonProjectiveSentences: sentences.filter((sentence) => !isProjective(sentence)).length,
      });
      expect(formatConll(sentences) === text, file.local).toBe(true);
    }
  });

  test("the CoNLL 2007 sets read", () => {
    const sentences = readZipMembers("conll2007-nltk/conll2007.zip", /\.(train|test)$/).flatMap(
      ([source, bytes]) =>
        parseConll(decodeText(bytes, source, source.includes("eus") ? "latin1" : undefined), {
          format: "conllx",
          source,
        }),
    );
    expect([sentences.length, countWords(sentences)]).toEqual([6687, 145_156]);
  });

  test("head rules recover the WSJ sample's dependencies from its brackets", () => {
    const gold = readZipMembers("ptb-sample-dependency/dependency_treebank.zip", /\.dp$/).flatMap(
      ([source, bytes]) => parseConll(decodeText(bytes), { format: "malt", source }),
    );
    const trees = readZipMembers("ptb-sample/treebank.zip", /\.mrg$/).flatMap(([source, bytes]) =>
      parseBrackets(decodeText(bytes), { source }),
    );
    const { uas, words } = attachmentScore(
      gold,
      trees.map((tree) => toDependencies(tree)),
    );
    expect(words).toBe(94_084);
    expect(uas).toBeGreaterThan(0.995);
  });

  test.each([
    ["craft-const", /\.tree\.gz$/, 30_830, 793_651],
    ["gum-const", /\.ptb\.gz$/, 13_263, 233_926],
    ["sst", /\.txt\.gz$/, 11_855, 227_242],
  ])("%s reads", (directory, pattern, sentences, words) => {
    const trees = listFiles(directory, pattern).flatMap((source) =>
      parseBrackets(readText(source), { source }),
    );
    expect(trees).toHaveLength(sentences);
    expect(trees.flatMap(taggedWords).filter(({ tag }) => tag !== "-NONE-")).toHaveLength(words);
    expect(parseBrackets(formatBrackets(trees.slice(0, 500)))).toHaveLength(500);
  });

  test("well-formed validator cases round-trip", () => {
    for (const path of ["valid", "invalid-level3", "invalid-level4-5"].flatMap((level) =>
      listFiles(`format-cases/conllu/${level}`, /conllu/),
    )) {
      expect(formatConll(parseConll(readText(path))), path).toBe(readText(path));
    }
  });

  test("ill-formed validator cases are rejected by line, apart from harmless ones", () => {
    const harmless = /empty-line|final-line|non-unix|mwt-nonempty|unicode/;
    const invalidPaths = [
      ...listFiles("format-cases/conllu/invalid-level1", /conllu/).filter(
        (path) => !harmless.test(path),
      ),
      ...listFiles(
        "format-cases/conllu/invalid-level2",
        /^(cyclic-deps|extra-field|invalid-head|invalid-range|multiple-roots|self-cycle-head|space-in)/,
      ),
    ];
    expect(invalidPaths).toHaveLength(40);
    for (const source of invalidPaths) {
      expect(() => parseConll(readText(source), { source })).toThrow(
        new RegExp(`^${source}:\\d+: \\w`),
      );
    }
  });

  test("the scored pair gets the official CoNLL 2018 scores", () => {
    const [gold, system] = listFiles("format-cases/conllu/eval", /conllu/).map((path) =>
      parseConll(readText(path)),
    );
    const { uas, las, words, predictedWords, correctHeads, correctLabelled } = attachmentScore(
      gold,
      system,
    );
    const getOfficialScores = (metric) =>
      readText("format-cases/conllu/eval/eval.txt.gz")
        .match(new RegExp(`^${metric} .*`, "m"))[0]
        .match(/[\d.]+/g)
        .slice(0, 3);
    expect([correctHeads / predictedWords, correctHeads / words, uas].map(formatPercent)).toEqual(
      getOfficialScores("UAS"),
    );
    expect(
      [correctLabelled / predictedWords, correctLabelled / words, las].map(formatPercent),
    ).toEqual(getOfficialScores("LAS"));
  });

  test("the EVALB sample gets its official result, sentence by sentence", () => {
    const [gold, predicted] = ["gld", "tst"].map((suffix) =>
      parseBrackets(readText(`format-cases/evalb/sample.${suffix}.gz`), { onePerLine: true }),
    );
    const options = {
      deleteLabels: ["TOP", "-NONE-", ",", ":", "``", "''"],
      equalLabels: [["T", "TT"]],
      equalWords: [["This", "this"]],
    };
    const report = readText("format-cases/evalb/sample.rsl.gz");
    const table = report
      .split("\n")
      .map((line) => line.trim().split(/ +/).map(Number))
      .filter((cells) => cells.length === 12 && cells[0] > 0);
    expect(bracketCounts(gold, predicted, options)).toMatchObject(
      table.map(
        ([
          ,
          length,
          status,
          ,
          ,
          matchedBrackets,
          goldBrackets,
          predictedBrackets,
          crossingBrackets,
          ,
          correctTags,
        ]) => ({
          status: ["scored", "skipped", "failed"][status],
          length,
          matchedBrackets,
          goldBrackets,
          predictedBrackets,
          crossingBrackets,
          correctTags,
        }),
      ),
    );
    const all = bracketScore(gold, predicted, options);
    const summary = [all, all.short].flatMap((totals) => [
      ...[totals.sentences, totals.skipped, totals.failed, totals.scored].map(String),
      ...[totals.recall, totals.precision, totals.exactMatch].map(formatPercent),
      totals.averageCrossing.toFixed(2),
      ...[totals.noCrossing, totals.atMostTwoCrossing, totals.taggingAccuracy].map(formatPercent),
    ]);
    expect(summary).toEqual(report.match(/(?<== +)[\d.]+$/gm));
  });
});
