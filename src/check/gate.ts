/** The one gate. The command's exit status, the library's `passed` and the service's all come from here. */
import { z } from "zod";
import { type Citations, LEAST_SUPPORT } from "./finding.js";

export const failBelowRule = z.number("a number from 0 to 1").min(0).max(1);

export const gateFailureSchema = z.object({
  kind: z.enum(["unsupported", "unreadable", "no-claim"]),
  reason: z.string(),
  start: z.int().optional().describe("The span of the summary, if the failure has one"),
  end: z.int().optional(),
  text: z.string().optional(),
});

export type GateFailure = z.infer<typeof gateFailureSchema>;

export interface GateResult {
  passed: boolean;
  /** Why the summary does not pass, in the summary's order. It is empty if the summary passes. */
  failures: GateFailure[];
}

/** A summary passes if it makes a claim, every claim has a support of at least `failBelow`, and nothing is unreadable. */
export function applyGate(
  { sentences, unchecked }: Citations,
  failBelow = LEAST_SUPPORT.unsupported,
): GateResult {
  const unsupported = sentences
    .filter(({ support }) => !(support >= failBelow))
    .map(({ start, end, text, support }) => {
      const reason = `Its support is ${support}, which is below ${failBelow}.`;
      return { kind: "unsupported" as const, reason, start, end, text };
    });
  const unreadable = unchecked
    .filter(({ kind }) => kind === "unreadable")
    .map(({ reason, start, end, text }) => ({ kind: "unreadable" as const, reason, start, end, text }));
  const failures: GateFailure[] = [...unsupported, ...unreadable].sort((a, b) => a.start - b.start);
  if (sentences.length + unreadable.length === 0)
    failures.push({ kind: "no-claim", reason: "The summary makes no claim that could be checked." });
  return { passed: failures.length === 0, failures };
}

/** Returns the highest threshold that a summary passes, or 0 if it fails at any. */
export function leastSupportOf(citations: Citations): number {
  if (!applyGate(citations, 0).passed) return 0;
  return citations.sentences.reduce((least, { support }) => Math.min(least, support), 1);
}
