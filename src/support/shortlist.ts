import type { SummaryRecord } from "../record/record.js";
import type { ReviewedSpan } from "./review.js";

/** A span, with the text of the summary that it is part of. */
export interface Finding {
  span: ReviewedSpan;
  summary: string;
}

/** Whether a reader should be shown a span. */
export const worthChecking = ({ risk }: { risk: number }): boolean => risk >= 0.1;

/** The riskiest spans of a stream of records, in memory that does not grow with it. */
export class Shortlist {
  #findings: Finding[] = [];

  constructor(private readonly length: number) {}

  add({ summary }: SummaryRecord, spans: ReviewedSpan[]): void {
    for (const span of spans.filter(worthChecking)) this.#findings.push({ span, summary: summary.text });
    if (this.#findings.length > 2 * this.length) this.#findings = this.result();
  }

  result(): Finding[] {
    return this.#findings.sort((a, b) => b.span.risk - a.span.risk).slice(0, this.length);
  }
}
