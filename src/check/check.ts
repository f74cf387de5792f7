/** The check of one summary against its sources, with only a judge. Start reading the check here. */
import type { CitedSentence, Verdict } from "../record/record.js";
import type { SplitText } from "../text/source.js";
import { citeSummary } from "./cite/cite.js";
import type { Citations } from "./finding.js";
import { checkerOf, type JudgeContext } from "./judge.js";

/** The texts are as the caller gave them, so that offsets index the caller's strings. */
export interface CheckInput {
  id: string;
  sources: (SplitText & { id?: string })[];
  summary: string;
}

export interface CitedSummary extends Citations {
  id: string;
  /** The summary as it was given. */
  summary: string;
  sentences: (CitedSentence & { verdict: Verdict })[];
}

export async function checkSummary(
  context: JudgeContext,
  { id, sources, summary }: CheckInput,
): Promise<CitedSummary> {
  return { id, summary, ...(await citeSummary(sources, summary, checkerOf(context))) } as CitedSummary;
}
