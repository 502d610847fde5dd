import { type Claim, currentScale, type Verdict } from "../../experiment";
import { chooseDecimals, formatNumber } from "../numbers";
import { escapeHtml, formatHtmlTable, type FormattedColumn } from "../table/formats";
import { GREEN, GREY, RED, SAMPLE_STAMP } from "../theme";

const BADGES: Record<Verdict, { color: string; sign: string }> = {
  reproduced: { color: GREEN, sign: "✓" },
  contradicted: { color: RED, sign: "✗" },
  inconclusive: { color: GREY, sign: "?" },
};

type ClaimNumbers = Pick<Claim, "paper" | "ours" | "interval">;
type ClaimField = "paper" | "paperPosition" | "ours" | "interval";

export function isClaim(value: unknown): value is Claim {
  const claim = value as Partial<Claim> | null | undefined;
  return Object.hasOwn(BADGES, String(claim?.verdict)) && Array.isArray(claim?.rows);
}

/** A claim's numbers as text. `paperPosition` is empty unless `paper` is a number. */
export function formatClaimNumbers(claim: ClaimNumbers): Record<ClaimField, string> {
  const { paper, ours, interval } = claim;
  // JSON stores an unbounded interval as nulls.
  const [low, high] = [interval[0] ?? -Infinity, interval[1] ?? Infinity];
  const decimals = chooseDecimals([ours, low, high]);
  const isNumeric = typeof paper === "number";
  return {
    // The paper's value keeps the precision with which it was quoted.
    paper: isNumeric ? String(Number(paper.toPrecision(6))).replace(/^-/, "−") : (paper ?? "–"),
    paperPosition: !isNumeric ? "" : paper > high ? "above" : paper < low ? "below" : "inside",
    ours: formatNumber(ours, decimals),
    interval: `[${formatNumber(low, decimals)}, ${formatNumber(high, decimals)}]`,
  };
}

function getStamp(): string {
  return currentScale() === "sample" ? SAMPLE_STAMP : "";
}

function formatEvidence(claim: Claim): string {
  const { paper, paperPosition, ours, interval } = formatClaimNumbers(claim);
  const parts = [
    claim.paper !== null && `paper ${paper}`,
    `ours ${ours}`,
    `95% interval ${interval}`,
    paperPosition && `the paper's effect is ${paperPosition} it`,
  ];
  return [...parts, getStamp()].filter(Boolean).join(" · ");
}

function formatBadge({ verdict }: Claim): string {
  const { color, sign } = BADGES[verdict];
  const style = `background-color:${color};color:#fff;padding:1px 8px;border-radius:9px;white-space:nowrap`;
  return `<span style="${style}">${sign} ${verdict}</span>`;
}

export function formatClaimHtml(claim: Claim): string {
  return `<p>${formatBadge(claim)} <b>${escapeHtml(claim.claim)}</b><br>${escapeHtml(formatEvidence(claim))}</p>`;
}

export function formatClaimsHtml(claims: Claim[]): string {
  const createColumn = (header: string, key: ClaimField): FormattedColumn => ({
    header,
    isNumeric: true,
    cells: claims.map((claim) =>
      escapeHtml(formatClaimNumbers(claim)[key]).replace(", ", ",&nbsp;"),
    ),
  });
  const columns = [
    { header: "Claim", isNumeric: false, cells: claims.map(({ claim }) => escapeHtml(claim)) },
    createColumn("Paper", "paper"),
    createColumn("Ours", "ours"),
    createColumn("95% interval", "interval"),
    { ...createColumn("Paper vs. interval", "paperPosition"), isNumeric: false },
    { header: "Verdict", isNumeric: false, cells: claims.map(formatBadge) },
  ];
  return formatHtmlTable(columns, [getStamp()]);
}

export function formatClaimsText(claims: Claim[]): string {
  return claims
    .map((claim) => `${claim.verdict}: ${claim.claim} (${formatEvidence(claim)})`)
    .join("\n");
}
