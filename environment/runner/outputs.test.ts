import { expect, test } from "vitest";
import { OutputCollector } from "./outputs";

const RECORD_TYPE = "application/vnd.treelab.record+json";
const PROGRESS_TYPE = "application/vnd.treelab.progress+json";

const createStream = (text, name = "stdout") => ({ type: "stream", content: { name, text } });
const createClear = (wait) => ({ type: "clear_output", content: { wait } });
const createDisplay = (data, id?, type = "display_data") => ({
  type,
  content: { data, transient: { display_id: id } },
});
const createUpdate = (data, id) => createDisplay(data, id, "update_display_data");

function collectMessages(...cells) {
  const progress = [];
  const collector = new OutputCollector((step) => progress.push(step));
  cells.forEach((messages, cell) =>
    messages.forEach((message) => collector.addMessage(cell, message)),
  );
  const outputs = cells.map((_, cell) => collector.getOutputs(cell).map((o) => o.text ?? o.data));
  return { outputs, progress, records: collector.getRecords() };
}

test("consecutive writes to one stream are joined", () => {
  expect(
    collectMessages([createStream("a"), createStream("b"), createStream("c", "stderr")]).outputs,
  ).toEqual([["ab", "c"]]);
});

test("an update replaces its display, even in an earlier cell", () => {
  const { outputs } = collectMessages(
    [createDisplay({ a: 1 }, "x"), createDisplay({ b: 1 })],
    [createUpdate({ a: 2 }, "x")],
  );
  expect(outputs).toEqual([[{ a: 2 }, { b: 1 }], []]);
});

test("output is cleared immediately, or at the next output", () => {
  const { outputs } = collectMessages(
    [createStream("a"), createClear(false)],
    [createStream("a"), createClear(true)],
    [createStream("a"), createClear(true), createStream("b"), createStream("c")],
  );
  expect(outputs).toEqual([[], ["a"], ["bc"]]);
});

test("records and progress are removed from the outputs", () => {
  expect(
    collectMessages([
      createDisplay({ [PROGRESS_TYPE]: { done: 0 }, a: 1 }, "x"),
      createUpdate({ [PROGRESS_TYPE]: { done: 1 }, a: 2 }, "x"),
      createDisplay({ [RECORD_TYPE]: { name: "r" } }),
    ]),
  ).toEqual({
    outputs: [[{ a: 2 }]],
    progress: [{ done: 0 }, { done: 1 }],
    records: [{ name: "r" }],
  });
});
