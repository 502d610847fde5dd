import { times } from "lodash";
import { afterEach, expect, test, vi } from "vitest";
import { compareRuns, createClaimEvaluator, showVerdicts } from "./claims";

// On 40 sentences of 10 words, the systems have 8.5 and 6 correct words on average.
const total = times(40, () => 10);
const strong = { system: "strong", points: times(40, (i) => (i % 2 ? 900 : 800)), total };
const weak = { system: "weak", points: times(40, () => 600), total };

afterEach(() => vi.restoreAllMocks());

test("compareRuns reports the variant less the baseline, in percentage points", () => {
  const result = compareRuns("Strong beats weak", [strong], [weak]);
  expect(result).toMatchObject({ ours: 25, verdict: "reproduced", source: "extension" });
  // The differences are 25 ± 5, so the half-width is t(39) × 5 / √39.
  expect(result.interval[1] - 25).toBeCloseTo((2.0227 * 5) / Math.sqrt(39), 2);
  expect(compareRuns("Weak beats strong", [weak], [strong])).toMatchObject({
    ours: -25,
    verdict: "contradicted",
  });
});

test("a claim's options override the evaluator's defaults", () => {
  const evaluateClaim = createClaimEvaluator([strong, weak], { within: 30, paper: 1 });
  const compare = (options) =>
    evaluateClaim("Equivalent", { system: "strong" }, { system: "weak" }, options);
  expect(compare({})).toMatchObject({ verdict: "reproduced", source: "paper" });
  expect(compare({ within: 25 }).verdict).toBe("inconclusive");
  expect(compare({ within: 20 }).verdict).toBe("contradicted");
  expect(evaluateClaim("Near 80", { system: "strong" }, 80).ours).toBe(5);
});

test("showVerdicts counts only the paper's claims, and lists extensions last", () => {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  showVerdicts([
    compareRuns("A", [strong], [weak]),
    compareRuns("B", [strong], [weak], { paper: 1 }),
    compareRuns("C", [strong], [weak], { source: "paper" }),
    compareRuns("D", [weak], [strong], { paper: "higher" }),
  ]);
  const [summary, table] = log.mock.calls.flat();
  expect(summary).toMatch(/3 claims .* reproduce 2, contradict 1 and cannot decide 0\. The last 1/);
  expect(table.match(/\b[A-D]\b/g)).toEqual(["B", "C", "D", "A"]);
});
