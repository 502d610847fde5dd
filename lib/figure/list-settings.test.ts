import { expect, test } from "vitest";
import { barPlot, table } from ".";
import { claim, sweep } from "../experiment";
import { toCsv } from "./export/csv";
import { listLevels } from "./rows";
import { formatTableMarkdown } from "./table/formats";

test("settings that are lists or objects work in claims, plots, tables and CSV", async () => {
  const rows = await sweep(({ factors, seed }) => ({ score: 10 * factors.length + seed }), {
    factors: [[], ["a,b"], ["a", "b"]],
    data: [{ path: "x" }],
    seed: [1, 2, 3],
  });
  const selectors = { variant: { factors: ["a", "b"] }, baseline: { factors: [] } };
  const result = claim({ claim: "c", paper: null, rows, measure: "score", ...selectors });
  expect(result.ours).toBe(20);

  const plot = barPlot(rows, { x: "factors", y: "score", average: true });
  expect(listLevels(plot.rows, "factors")).toEqual(["[]", '["a,b"]', '["a","b"]']);
  expect(JSON.parse(JSON.stringify(plot.rows))).toEqual(plot.rows);
  expect(formatTableMarkdown(table(rows)).replaceAll("\\", "")).toMatch(
    /\[a, b\] .*\{"path":"x"\}/,
  );
  expect(toCsv(table(rows))).toContain('"[""a"",""b""]"');
});
