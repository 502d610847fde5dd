import { expect, test } from "vitest";
import { resolveProject } from "../project";
import {
  createCodeCell,
  createDirectory,
  serializeNotebook,
  createNotebook,
  createMarkdownCell,
} from "../project.testing";
import { formatNotebook, readNotebook } from "./notebook";

const parseNotebook = (contents) =>
  readNotebook(resolveProject(createDirectory({ "notebooks/a.ipynb": contents })), "a");

test("a byte-order mark and CRLF change nothing", () => {
  expect(parseNotebook(`\uFEFF${serializeNotebook(createCodeCell(["a\r\n", "b"]))}\r\n`)).toEqual(
    parseNotebook(serializeNotebook(createCodeCell("a\nb"))),
  );
});

test.each([
  "",
  "<<<<<<< HEAD",
  "null",
  '{"nbformat":3}',
  serializeNotebook(null),
  serializeNotebook({ source: "x" }),
])("%j is rejected with the file's name", (contents) =>
  expect(() => parseNotebook(contents)).toThrow(/a\.ipynb cannot be read as a notebook/),
);

test("saving assigns unique ids, collapses solutions, drops timestamps, and is idempotent", () => {
  const timed = {
    ...createCodeCell("1"),
    id: "cell-2",
    metadata: { execution: { started: "12:00" } },
  };
  const cells = [
    timed,
    createMarkdownCell("a\n\nb\n"),
    { ...createCodeCell("2", "solution"), id: "cell-2" },
  ];
  const saved = formatNotebook(parseNotebook(formatNotebook(createNotebook(...cells))));
  const [first, second, third] = JSON.parse(saved).cells;
  expect(new Set([first.id, second.id, third.id]).size).toBe(3);
  expect([first.id, first.metadata]).toEqual(["cell-2", {}]);
  expect(second.source).toEqual(["a\n", "\n", "b\n"]);
  expect(third.metadata.jupyter).toEqual({ source_hidden: true });
  expect(formatNotebook(parseNotebook(saved))).toBe(saved);
});
