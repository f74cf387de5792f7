/** Renders the spans that `sumscope review` ranks as riskiest. */
import type { Listed } from "../../check/review/shortlist.js";
import type { Settings } from "../../record/record.js";
import { printable } from "../../text/printable.js";
import { formatCount } from "../tables/table.js";
import { alternativeOf, blindSpot, evidenceLabel, RISK_NOTE } from "../wording.js";
import { paint, type Style } from "./paint.js";
import { wrap } from "./table.js";

const LABEL_WIDTH = 10;

/** Formats a label, with its text beside it in a hanging indent. */
export function field(label: string, text: string, indent: number, style: Style): string {
  const lines = wrap(text, Math.max(20, style.width - indent - LABEL_WIDTH));
  return (
    " ".repeat(indent) +
    paint(label.padEnd(LABEL_WIDTH), "dim", style) +
    lines.join(`\n${" ".repeat(indent + LABEL_WIDTH)}`)
  );
}

export function renderReview(
  findings: Listed[],
  totals: { spans: number; summaries: number } & Pick<Settings, "judge" | "chat" | "prompt">,
  style: Style,
): string {
  const all = `${formatCount(totals.spans, "span")} in ${formatCount(totals.summaries, "summary", "summaries")}`;
  const footer =
    findings.length > 0
      ? `The ${formatCount(findings.length)} riskiest of ${all}. ${RISK_NOTE}`
      : `None stands out, of ${all}.`;
  return [
    ...findings.map((finding) => renderFinding(finding, style)),
    wrap(`${footer} ${blindSpot(totals)}`, style.width).join("\n"),
  ].join("\n\n");
}

function renderFinding({ span, summary }: Listed, style: Style): string {
  const { start, end, evidence } = span;
  const before = summary.slice(0, start).split(" ").slice(-9).join(" ");
  const after = summary.slice(end).split(" ").slice(0, 7).join(" ");
  const context = `${before.length < start ? "…" : ""}${before}[${span.text}]${after}${end + after.length < summary.length ? "…" : ""}`;
  return [
    `${span.risk.toFixed(2)}  ${paint(printable(span.text), "bold", style)}  ` +
      paint(printable(`(${span.kind}, in the ${span.summary} summary of ${span.id})`), "dim", style),
    ...Object.entries({
      summary: context,
      why: span.reason,
      closest: `${evidence.text} (${evidenceLabel(span)})`,
      instead: alternativeOf(span),
    }).map(([label, text]) => field(label, text, 6, style)),
  ].join("\n");
}
