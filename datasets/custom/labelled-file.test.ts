import { expect, test } from "vitest";
import { loadLabelled } from "..";
import { createScratchDirectory } from "../scratch.testing";

/** Loads `text` as the training file, and formats each example as "words | second => label". */
async function loadRows(nameAndOptions, text) {
  const [name] = nameAndOptions.split(",");
  // The test file has the same columns, and more rows.
  const testName = `other-${name}`;
  const extraRow = text
    .trimEnd()
    .split(/[\r\n]/)
    .at(-1);
  createScratchDirectory({ [name]: text, [testName]: `${text.trimEnd()}\n${extraRow}\n` });
  const { train } = await loadLabelled(`test=${testName},train=${nameAndOptions}`);
  return train.map(
    ({ words, second, label }) =>
      `${words.join(" ")}${second ? ` | ${second.join(" ")}` : ""} => ${label}`,
  );
}

test.each([
  ["a.tsv", "index\tquestion\tsentence\tlabel\n0\tWho\tOwls\tyes\n", ["Who | Owls => yes"]],
  ["a.csv", "question1,question2,is_duplicate\nWho,What,0\n", ["Who | What => 0"]],
  ["a.csv,text=sentence", "question,sentence,label\nWho,Owls,yes\n", ["Owls => yes"]],
  ["a.csv,text=hypothesis", "premise,hypothesis,label\na,b,yes\n", ["b => yes"]],
  ["a.tsv", 'text\tlabel\n"a ""fine"" film"\tpos\n', ['a " fine " film => pos']],
  [
    "a.tsv",
    'text\tlabel\n"a\tb"\tpos\n"c\r\nd"\tneg\ne\tneg\n',
    ["a b => pos", "c d => neg", "e => neg"],
  ],
  ["a.tsv", 'text\tlabel\n"slow, long"\tneg\nfine\tpos\n', ["slow , long => neg", "fine => pos"]],
  ["a.tsv", 'text\tlabel\n"Jaws"\tpos\nfine\tpos\n', ['" Jaws " => pos', "fine => pos"]],
  [
    "a.tsv",
    'text\tlabel\n"Jaws" is\tpos\n"a ""b"""\tneg\n',
    ['" Jaws " is => pos', 'a " b " => neg'],
  ],
  [
    "a.txt",
    'text\tlabel\n"So\tpos\nit ends"\tneg\nok\tpos\n',
    ['" So => pos', 'it ends " => neg', "ok => pos"],
  ],
  ["a.tsv,quoting=csv", 'text\tlabel\n"a\tb\nc"\tpos\nd\tneg\n', ["a b c => pos", "d => neg"]],
  ["a.csv,quoting=none", 'text,label\n"a,pos\n', ['" a => pos']],
  ["a.csv", "\uFEFFsep=;\r\ntext;label\r\nslow, long;neg\r\n", ["slow , long => neg"]],
  ["a.csv", "sep=|\ntext|label\nfine|pos\n", ["fine => pos"]],
  ["a.csv", 'text,label\na 5" screen,pos\n"a, b",neg\n', ['a 5 " screen => pos', "a , b => neg"]],
  ["a.csv", "text,label\nfine,pos,\n", ["fine => pos"]],
  ["a.csv", "text,label,note\nfine,pos,x,\nbad,neg,,\n", ["fine => pos", "bad => neg"]],
  ["a.csv", "text,label,note\nfine,pos\nbad,neg,x\n", ["fine => pos", "bad => neg"]],
  ["a.csv", "text,label,note\na,mixed,pos\nb,pos,\n", ["a => mixed", "b => pos"]],
  ["a.csv", "text, label, note\na, mixed, pos\nb, pos, pos\n", ["a => mixed", "b => pos"]],
  [
    "a.tsv",
    'question\tsentence\tlabel\n"Who said\tIt is so."\tpos\n',
    ['" Who said | It is so . " => pos'],
  ],
  ["a.csv", "text,label\nfine,+\nbad,-\n", ["fine => +", "bad => -"]],
  ["a.csv", "text,label\na,-1\nb,0\nc,1\n", ["a => -1", "b => 0", "c => 1"]],
  ["a.csv,missing=NA", "text,label\na,NA\nb,pos\n", ["b => pos"]],
  ["a.csv,missing=", "text,label\na,NA\nb,\nc,EU\n", ["a => NA", "c => EU"]],
  [
    "a.jsonl",
    '{"text":"good film","label":1}\n\n{"label":0.0,"x":[],"text":"bad"}',
    ["good film => 1", "bad => 0"],
  ],
  ["a.txt,text=body", '{"Body":"good","label":true}\r\n', ["good => true"]],
])("%s reads %j", async (source, text, expected) => {
  expect(await loadRows(source, text)).toEqual(expected);
});

test.each([
  ["a.csv", "context,text,label\na,b,pos\n", /:1: the column "context" would be ignored/],
  ["a.csv,label=text", "text,label\na,pos\n", /:1: .* must be different columns/],
  ["a.csv", "text,label,note\ngood, really,pos,\n", /:2: the row has 4 fields/],
  ["a.csv", "text,label,note\ngood, really,pos\nbad,neg,\nfine,pos,\n", /:2: the label "really"/],
  ["a.csv", "text,label,note\na, too,pos\nb, too,pos\nfine,pos,\n", /:2: the label "too"/],
  ["a.csv", "text,label,,\ngood, really,pos,\n", /:2: the row has 4 fields/],
  [
    "a.csv",
    "text,label,note\nok,pos\ngood, really,pos\n",
    /:3: the label "really" occurs only here/,
  ],
  ["a.csv", "id,text,label,note\n1,ok,pos,x\ngood,pos,y\n", /:3: the label "y" occurs only here/],
  ["a.csv", "text,label\na,pos\n\uFEFFText,Label\nb,neg\n", /:3: the header is repeated/],
  [
    "a.csv",
    'text,label\r\n"a\r\nb",1\r\nc,1.0\r\n',
    /:4: the label "1.0" is another spelling of "1" \(.*:2\)/,
  ],
  ["a.csv", "text,label\na,pos\nb,Pos\n", /:3: the label "Pos" is another spelling/],
  ["a.csv", "text,label\na,pos\nb,ｐｏｓ.\n", /:3: .* is another spelling of "pos"/],
  ["a.csv", "text,label\na,1\nb,NA\n", /:3: the label "NA" looks like a missing value/],
  ["a.csv", "text,label\na,1\nb,None\n", /:3: the label "None" looks like a missing value/],
  ["a.csv", "text,label\na,pos\nb,-\n", /:3: the label "-" looks like a missing value/],
  ["a.csv", 'text,label\n"a,pos\n"b",neg\n', /Invalid Closing Quote/],
  ["a.csv", 'sep=,\ntext,label\né,pos\n"a,pos\nb,neg\n', /:4: Quote Not Closed/],
  ["a.tsv", 'text\tlabel\n"a\tb\nc"\tpos\nd\tneg\n', /:2: .*quoting=csv/],
  ["a.tsv,quoting=yes", "text\tlabel\na\tpos\n", /quoting must be one of "csv", "none", got "yes"/],
  ["a.jsonl", '{"text":"a","label":1}\n{"text":"b",', /:2: expected one JSON object/],
  ["a.json", '[{"text":"a","label":1}]', /:1: expected one JSON object/],
  ["a.jsonl", '{"text":"a","label":1}\n{"text":"b","label":null}', /:2: the row has no "label"/],
  ["a.jsonl", '{"text":"a","label":[1,2]}', /:1: the row has no "label" that is a non-empty/],
])("%s rejects %j", async (source, text, message) => {
  await expect(loadRows(source, text)).rejects.toThrow(message);
});

test("SNLI's two formats are read once, and unlabelled pairs are skipped and counted", async () => {
  const formatFiles = (split, rows) => ({
    [`snli_${split}.txt`]: [
      "gold_label\tsentence1\tsentence2",
      ...rows.map((row) => row.join("\t")),
    ].join("\n"),
    [`snli_${split}.jsonl`]: rows
      .map(([gold_label, sentence1, sentence2]) =>
        JSON.stringify({ gold_label, sentence1, sentence2 }),
      )
      .join("\n"),
  });
  createScratchDirectory({
    ...formatFiles("train", [
      ["neutral", "a", "b"],
      ["-", "a", "c"],
    ]),
    ...formatFiles("test", [
      ["-", "d", "e"],
      ["entailment", "d", "f"],
    ]),
  });
  for (const source of [".", "*.txt", "*"]) {
    const { train, test, note } = await loadLabelled(source);
    expect([train, test].map((split) => split.map(({ label }) => label))).toEqual([
      ["neutral"],
      ["entailment"],
    ]);
    expect(note).toContain('Skipped 2 rows with the label "-".');
  }
});

test("-1 beside the class indices of SNLI is skipped", async () => {
  const text = "premise,hypothesis,label\na,b,-1\nc,d,2\n";
  expect(await loadRows("a.csv", text)).toEqual(["c | d => 2"]);
});

test("labels are compared across splits", async () => {
  createScratchDirectory({ "train.csv": "text,label\na,1\n", "test.csv": "text,label\nb,1.0\n" });
  await expect(loadLabelled(".")).rejects.toThrow(/\.csv:2: .* is another spelling/);
});
