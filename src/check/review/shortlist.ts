import type { SummaryRecord } from "../../record/record.js";
import { worthChecking } from "../finding.js";
import type { ReviewedSpan } from "./review.js";

/** A span, with the text of the summary that it is part of. */
export interface Listed {
  span: ReviewedSpan;
  summary: string;
}

/** Keeps the riskiest spans of a stream of records, in memory that does not grow with the number of records. */
export class Shortlist {
  #findings: Listed[] = [];

  constructor(private readonly length: number) {}

  add({ summary }: SummaryRecord, spans: ReviewedSpan[]): void {
    for (const span of spans.filter(worthChecking)) this.#findings.push({ span, summary: summary.text });
    if (this.#findings.length > 2 * this.length) this.#findings = this.result();
  }

  result(): Listed[] {
    return this.#findings.sort((a, b) => b.span.risk - a.span.risk).slice(0, this.length);
  }
}
