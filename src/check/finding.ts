/**
 * A finding is a span of a summary that a reader should check. `review` makes findings from a record and `cite` makes
 * them with a judge model. The code that follows treats both kinds alike.
 */
import type { CitedSentence, Settings, Unchecked, Verdict } from "../record/record.js";
import type { Span } from "../text/span.js";

export interface Finding extends Span {
  /** The estimated chance that the source does not support the words. */
  risk: number;
  reason: string;
  /** The source's wording, if the source says something else. A `CitedSentence` span stores it as `instead`. */
  sourceSays?: string;
}

/** The evidence against a span, from which `reasonFor` words its explanation. */
export interface RiskSignals {
  /** The span's words that the source lacks. */
  absent?: "all" | string[];
  /** A different form of the word, when that form is all that the source has. */
  variant?: string;
  /** Whether the words occur only in the part of the source that the summarizer did not read. */
  unread?: boolean;
  /** Whether the span is negated and the closest source sentence is not, or the other way round. */
  negates?: boolean;
  /** Whether the source has the words, but away from the rest of their clause. */
  stray?: boolean;
  /** Whether the summarizer finds the words likely. Undefined if the summarizer has not scored them. */
  likely?: boolean;
}

export function reasonFor({ absent = [], variant, unread, negates, stray, likely }: RiskSignals): string {
  const andUnlikely = likely === false ? ", and the model finds it unlikely here." : ".";
  if (unread) return "It occurs only in the part of the source that the model did not read.";
  if (negates) return "Only one of this and the source's closest sentence has a negation.";
  if (absent === "all")
    return `It is not in the source${likely ? ", but the model expects it: a guess, or its own knowledge." : andUnlikely}`;
  if (variant) return `The source has only “${variant}”${andUnlikely}`;
  if (absent.length > 0) return `The source does not have “${absent.slice(0, 3).join("” or “")}”.`;
  if (stray) return `The source has it, but beside other words${andUnlikely}`;
  if (likely === undefined) return "The closest sentences of the source do not clearly say this.";
  return likely
    ? "The source has it, but only reading can tell whether it is rightly used here."
    : "The source has it, but the model finds it unlikely here.";
}

export function findingsOf({ spans }: CitedSentence): (Finding & { text: string })[] {
  return spans.map(({ instead, ...span }) => ({ ...span, ...(instead && { sourceSays: instead }) }));
}

/** Whether a reader should be shown a finding. */
export function worthChecking({ risk, sourceSays }: Pick<Finding, "risk" | "sourceSays">): boolean {
  return risk >= 0.1 || sourceSays !== undefined;
}

/**
 * A sentence is unsupported or doubtful if its support is below these thresholds. docs/cite.md says what the thresholds
 * catch, and at what cost.
 */
export const LEAST_SUPPORT = { unsupported: 0.5, doubtful: 0.8 };

/** Returns the sentence's verdict. A stored sentence may lack a verdict, which is then computed. */
export function verdictOf({
  verdict,
  support,
  citations,
  spans,
}: Omit<CitedSentence, keyof Span | "text">): Verdict {
  if (verdict) return verdict;
  if (support < LEAST_SUPPORT.unsupported || citations.length === 0) return "unsupported";
  return support < LEAST_SUPPORT.doubtful || spans.some(({ instead }) => instead) ? "doubtful" : "supported";
}

export interface Citations {
  sentences: CitedSentence[];
  unchecked: Unchecked[];
}

/**
 * Whether a record with these settings has findings to show. Without a judge, the risk estimates were validated only
 * for a summarizer that reads the source with no prompt, as BART does.
 */
export function hasFindings({
  settings: { judge, chat, prompt = "{text}" },
}: {
  settings: Pick<Settings, "judge" | "chat" | "prompt">;
}): boolean {
  return judge !== undefined || (!chat && prompt === "{text}");
}
