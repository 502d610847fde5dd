import { JSDOM } from "jsdom";
import { afterEach, expect, test, vi } from "vitest";
import { arcDiagram, barPlot, markdown, show, table } from "..";
import { claim, setProgressDisplay, sweep, useScale } from "../../experiment";
import { getTexts } from "../svg.testing";
import { claimOptions, runInCell, rows } from "./cell.testing";
import { PROGRESS_TYPE, RECORD_TYPE } from "./kernel";
import { createProgressView } from "./progress";

const PLOTLY = "application/vnd.plotly.v1+json";
const createBars = () =>
  barPlot(rows, { name: "bars", x: "language", y: "accuracy", series: "init" });
const getHtmlText = (message) => JSDOM.fragment(message.data["text/html"]).textContent;

afterEach(() => {
  useScale("quick");
  setProgressDisplay();
});

test("each value is one message, sent in order before show returns", async () => {
  const messages = await runInCell(() => {
    show(createBars(), arcDiagram(["hi"], [-1, 0]), table(rows), markdown("*x*"), { a: 1 }, null);
  });
  expect(messages.map(({ data }) => Object.keys(data).slice(1))).toEqual([
    [PLOTLY, "image/svg+xml", RECORD_TYPE],
    ["image/svg+xml"],
    ["text/html"],
    ["text/markdown"],
    [],
    [],
  ]);
  expect(messages[0].data[RECORD_TYPE]).toEqual(createBars());
  expect(messages[4].data["text/plain"]).toBe("{ a: 1 }");
});

test("a claim is a badge, and a list of claims one table", async () => {
  const result = claim(claimOptions);
  const [one, list] = await runInCell(() => show(result, [result, result]));
  expect(getHtmlText(one)).toContain("reproduced Concave <b>starts</b> helppaper 9.8 · ours 6.50");
  expect(JSDOM.fragment(list.data["text/html"]).querySelectorAll("tbody tr")).toHaveLength(2);
});

test("at sample scale every output is stamped", async () => {
  useScale("sample");
  const result = claim(claimOptions);
  const messages = await runInCell(() =>
    show(createBars(), arcDiagram(["a"]), table(rows), result, [result]),
  );
  const outputs = messages.flatMap(({ data }) =>
    [PLOTLY, "image/svg+xml", "text/html"].flatMap((type) => data[type] ?? []),
  );
  expect(outputs.map((output) => JSON.stringify(output).includes("synthetic sample"))).toEqual(
    Array(6).fill(true),
  );
});

test("a long DataFrame shows its first rows, and its row count", async () => {
  const frame = { columns: ["n"], values: Array.from({ length: 500 }, (_, n) => [n]) };
  const [message] = await runInCell(() => show(frame));
  expect(getHtmlText(message)).toContain("The first 30 of 500 rows");
});

test("outside a kernel it prints text", () => {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  show(createBars(), table([{ a: 1 }]), "words");
  expect(log.mock.calls).toEqual([["[barPlot, bars]"], ["a\n1"], ["words"]]);
});

test("a sweep has one display, which ends as a line with its provenance", async () => {
  setProgressDisplay(createProgressView);
  const messages = await runInCell(() =>
    sweep(({ seed }) => ({ twice: 2 * seed }), { seed: [1, 2] }, { label: "double" }),
  );
  expect(new Set(messages.map((message) => message.transient.display_id)).size).toBe(1);
  expect(messages.map((message) => message.isUpdate).lastIndexOf(false)).toBe(0);
  expect(messages[0].data[PROGRESS_TYPE]).toEqual({ label: "double", done: 0, total: 2 });
  expect(getHtmlText(messages.at(-1))).toBe("double: 2 of 2 runs");
  expect(messages.at(-1).data[RECORD_TYPE]).toMatchObject({ kind: "sweep", seeds: [1, 2] });
});

test("live curves have a bounded size, and a stopped sweep has no record", async () => {
  const points = Array.from({ length: 5000 }, (_, epoch) => ({ epoch, loss: 1 / epoch }));
  const [live, last] = await runInCell(() => {
    const view = createProgressView();
    view.update({
      label: "fit",
      done: 1,
      total: 99,
      curves: Array(99).fill({ settings: {}, points }),
    });
    view.finish();
  });
  expect(getTexts(live.data["image/svg+xml"])).toContain("loss by epoch");
  expect(live.data["image/svg+xml"].length).toBeLessThan(20_000);
  expect(getHtmlText(last)).toBe("fit: 1 of 99 runs, stopped");
  expect(last.data).not.toHaveProperty([RECORD_TYPE]);
});
