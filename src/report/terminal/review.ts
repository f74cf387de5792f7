import type { Settings } from "../../record/record.js";
import type { Finding } from "../../support/shortlist.js";
import { printable } from "../../text/printable.js";
import { count } from "../tables/table.js";
import { alternativeOf, blindSpot, evidenceLabel, RISK_NOTE } from "../wording.js";
import { paint, type Style } from "./paint.js";
import { wrap } from "./table.js";

const INDENT = " ".repeat(6);
const LABEL = 10;

export function renderReview(
  findings: Finding[],
  totals: { spans: number; summaries: number; judge?: Settings["judge"] },
  style: Style,
): string {
  const all = `${count(totals.spans, "span")} in ${count(totals.summaries, "summary", "summaries")}`;
  const footer =
    findings.length > 0
      ? `The ${count(findings.length)} riskiest of ${all}. ${RISK_NOTE}`
      : `None stands out, of ${all}.`;
  return [
    ...findings.map((finding) => renderFinding(finding, style)),
    wrap(`${footer} ${blindSpot(totals)}`, style.width).join("\n"),
  ].join("\n\n");
}

function renderFinding({ span, summary }: Finding, style: Style): string {
  const { start, end, evidence } = span;
  const field = (label: string, text: string): string =>
    INDENT +
    paint(label.padEnd(LABEL), "dim", style) +
    wrap(text, Math.max(20, style.width - INDENT.length - LABEL)).join(`\n${INDENT}${" ".repeat(LABEL)}`);
  const before = summary.slice(0, start).split(" ").slice(-9).join(" ");
  const after = summary.slice(end).split(" ").slice(0, 7).join(" ");
  const context = `${before.length < start ? "…" : ""}${before}[${span.text}]${after}${end + after.length < summary.length ? "…" : ""}`;
  return [
    `${span.risk.toFixed(2)}  ${paint(printable(span.text), "bold", style)}  ` +
      paint(printable(`(${span.kind}, in the ${span.summary} summary of ${span.id})`), "dim", style),
    field("summary", context),
    field("why", span.reason),
    field("closest", `${evidence.text} (${evidenceLabel(span)})`),
    field("instead", alternativeOf(span)),
  ].join("\n");
}
