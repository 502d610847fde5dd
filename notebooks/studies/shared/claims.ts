// Shorthands for `claim`. The default metric is that of `Counts`, in percentage points.
import { countBy, partition } from "lodash";
import { type Claim, claim, type ClaimOptions, type Row, show } from "treelab/notebook";
import { showText } from "./prose";

type Options = Partial<ClaimOptions>;

/** Returns a function that tests whether `variant` beats `baseline` in `rows`. */
export function createClaimEvaluator(rows: readonly object[], defaults: Options = {}) {
  const common = { paper: null, measure: { correct: "points", total: "total" }, ...defaults };
  return (text: string, variant: Row, baseline: Row | number, options?: Options): Claim =>
    claim({ ...common, claim: text, rows, variant, baseline, ...options });
}

/** Tests whether the runs in `variant` beat those in `baseline`. */
export function compareRuns(
  text: string,
  variant: object[],
  baseline: object[],
  options?: Options,
): Claim {
  const rows = [variant, baseline].flatMap((runs, side) => runs.map((run) => ({ ...run, side })));
  return createClaimEvaluator(rows)(text, { side: 0 }, { side: 1 }, options);
}

/** Shows the verdict counts of the paper's claims, and a table that lists extensions last. */
export function showVerdicts(claims: Claim[]): void {
  const [paperClaims, extensions] = partition(claims, { source: "paper" });
  const { reproduced = 0, contradicted = 0, inconclusive = 0 } = countBy(paperClaims, "verdict");
  showText(
    `Of the ${paperClaims.length} claims taken from the paper, we reproduce ${reproduced},`,
    `contradict ${contradicted} and cannot decide ${inconclusive}.`,
    `The last ${extensions.length} rows are our own claims.`,
  );
  show([...paperClaims, ...extensions]);
}
