import { expect, test } from "vitest";
import { claim } from "../../experiment";
import { formatClaimsText, formatClaimNumbers } from "../notebook/claims";
import { computeVerdicts, requireDistinctNames } from "./records";

const rows = [1, 2, 3].map((seed) => ({ seed, gain: 9 + seed }));
const createClaim = (options) =>
  claim({ paper: null, variant: {}, baseline: 0, measure: "gain", rows, ...options });

test("published verdicts have distinct ids, and explicit ids are kept", () => {
  const claims = [{ claim: "A > B" }, { claim: "A < B" }, { claim: "C", id: "a-b", paper: 1 }];
  const verdicts = computeVerdicts(claims.map(createClaim));
  expect(verdicts.map(({ id, source }) => [id, source])).toEqual([
    ["a-b-2", "extension"],
    ["a-b-3", "extension"],
    ["a-b", "paper"],
  ]);
  expect(Object.keys(verdicts[0]).join()).toBe("id,source,claim,paper,ours,interval,verdict");
});

test("a repeated explicit id is rejected", () => {
  const claims = ["A", "B"].map((text) => createClaim({ claim: text, id: "gain" }));
  expect(() => requireDistinctNames({ figures: [], claims })).toThrow('the id "gain"');
});

test.each([
  [20, "above"],
  [10, "inside"],
  [1, "below"],
])("a paper's effect of %i is displayed as %s an interval of 11 ± 2.5", (paper, position) => {
  expect(formatClaimsText([createClaim({ claim: "A", paper })])).toContain(
    `effect is ${position} it`,
  );
});

test("an unbounded interval is displayed after a round trip through JSON", () => {
  const stored = JSON.parse(JSON.stringify(createClaim({ claim: "A", rows: rows.slice(0, 1) })));
  expect(formatClaimNumbers(stored).interval).toBe("[−∞, ∞]");
});
