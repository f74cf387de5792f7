import type { Finding } from "../../support/shortlist.js";
import { printable } from "../../text/printable.js";
import { alternativeOf } from "../alternative.js";
import { count } from "../tables/table.js";
import { paint, type Style } from "./paint.js";
import { wrap } from "./table.js";

const INDENT = " ".repeat(6);
const LABEL = 10;

export function renderReview(
  findings: Finding[],
  totals: { spans: number; summaries: number },
  style: Style,
): string {
  const footer =
    `The ${count(findings.length)} riskiest of ${count(totals.spans, "span")} in ` +
    `${count(totals.summaries, "summary", "summaries")}. A risk is the estimated chance that a span is ` +
    "unsupported and false. It says what to check, and is no verdict.";
  return [
    ...findings.map((finding) => renderFinding(finding, style)),
    wrap(footer, style.width).join("\n"),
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
    field("closest", `${evidence.text} (sentence ${evidence.sentence + 1})`),
    field("instead", alternativeOf(span)),
  ].join("\n");
}
