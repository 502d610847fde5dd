import isEqual from "lodash/isEqual";
import omit from "lodash/omit";
import uniqWith from "lodash/uniqWith";
import { type Claim, claim, type Provenance } from "../../experiment";
import { type Figure, isFigure } from "../picture";

export interface ClaimsRecord {
  kind: "claims";
  claims: Pick<Claim, "options" | "rows">[];
}

export interface SweepRecord extends Provenance {
  kind: "sweep";
}

/** The contents of results.json, from which every published file is derived. */
export interface Results {
  figures: Figure[];
  claims: ClaimsRecord["claims"];
}

const SAFE_NAME = /^[a-z0-9][\w-]{0,79}$/i;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)$/i;

function findDuplicate(texts: string[]): string | undefined {
  return texts.find((text, i) => texts.indexOf(text) < i);
}

/** Figure names must be distinct, portable file names. Claims need distinct texts and ids. */
export function requireDistinctNames({ figures, claims }: Results): void {
  const names = figures.map((figure) => figure.options.name ?? "");
  const unsafe = names.find((name) => !SAFE_NAME.test(name) || WINDOWS_DEVICE.test(name));
  if (unsafe !== undefined) {
    throw new Error(
      `The figure name "${unsafe}" is not a safe file name. Use up to 80 letters, digits, ` +
        "hyphens and underscores, and no name that Windows reserves.",
    );
  }
  const name = findDuplicate(names.map((text) => text.toLowerCase()));
  if (name) throw new Error(`Two different figures or tables are named "${name}".`);
  const text = findDuplicate(claims.map(({ options }) => options.claim));
  if (text) throw new Error(`Two different claims both have the text "${text}".`);
  const id = findDuplicate(claims.flatMap(({ options }) => options.id ?? []));
  if (id) throw new Error(`Two different claims both have the id "${id}".`);
}

/** The entries of `claims.json`. A default id that is already in use gets a numeric suffix. */
export function computeVerdicts(claims: Results["claims"]): Omit<Claim, "rows" | "options">[] {
  const usedIds = new Set(claims.map(({ options }) => options.id));
  return claims.map(({ options, rows }) => {
    const verdict = omit(claim({ ...options, rows }), "rows", "options");
    if (options.id !== undefined) return verdict;
    let id = verdict.id;
    for (let suffix = 2; usedIds.has(id); suffix++) id = `${verdict.id}-${suffix}`;
    usedIds.add(id);
    return { ...verdict, id };
  });
}

/** Groups a notebook's records by kind, and removes exact duplicates. */
export function groupRecords(records: readonly unknown[]): Results & { sweeps: Provenance[] } {
  const figures: Figure[] = [];
  const claims: Results["claims"] = [];
  const sweeps: Provenance[] = [];
  for (const [i, record] of (records as (Figure | ClaimsRecord | SweepRecord)[]).entries()) {
    if (isFigure(record)) figures.push(record);
    else if (record?.kind === "claims") claims.push(...record.claims);
    else if (record?.kind === "sweep") sweeps.push(omit(record, "kind"));
    else throw new TypeError(`Record ${i + 1} is not a figure, a table, claims or a sweep.`);
  }
  return {
    figures: uniqWith(figures, isEqual),
    claims: uniqWith(claims, isEqual),
    sweeps: uniqWith(sweeps, isEqual),
  };
}
