/** The check of one summary against its sources, with only a judge. Start reading the check here. */
import type { CitedSentence, SummaryRecord, Verdict } from "../record/record.js";
import { citeSummary } from "./cite/cite.js";
import type { Citations } from "./finding.js";
import { applyGate, type GateResult } from "./gate.js";
import { checkerOf, type JudgeContext } from "./judge.js";
import type { CheckedSource } from "./sources.js";

/** The texts are as the caller gave them, so that offsets index the caller's strings. */
export interface CheckInput {
  id: string;
  sources: CheckedSource[];
  summary: string;
  question?: string;
  fields?: SummaryRecord["fields"];
}

export interface CitedSummary extends Citations, GateResult {
  id: string;
  /** The document's `fields`, if it has any. */
  fields?: SummaryRecord["fields"];
  /** The summary as it was given. */
  summary: string;
  sentences: (CitedSentence & { verdict: Verdict })[];
}

export async function checkSummary(
  context: JudgeContext,
  { id, sources, summary, question, fields }: CheckInput,
  failBelow?: number,
): Promise<CitedSummary> {
  const citations = await citeSummary(sources, summary, checkerOf(context), question);
  return {
    id,
    ...(fields && { fields }),
    summary,
    ...applyGate(citations, failBelow),
    ...citations,
  } as CitedSummary;
}
