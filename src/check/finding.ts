/** Words of a summary to check. `review` finds them in a record and `cite` with a judge; from there on, all is one. */
import type { CitedSentence, Settings, Unchecked, Verdict } from "../record/record.js";
import type { Span } from "../text/span.js";

export interface Finding extends Span {
  /** The estimated chance that the source does not support the words. */
  risk: number;
  reason: string;
  /** The source's own words, where it says otherwise. A cited sentence's span has them as `instead`. */
  sourceSays?: string;
}

/** What speaks against some words. */
export interface Signs {
  /** Those of them that the source lacks. */
  absent?: "all" | string[];
  /** The source has only this form of them. */
  variant?: string;
  /** The source has them only where the summarizer did not read. */
  unread?: boolean;
  /** They are negated, and the closest sentence is not, or the other way round. */
  negates?: boolean;
  /** The source has them, but away from the rest of their clause. */
  stray?: boolean;
  /** Whether the summarizer finds them likely, if it has read them. */
  likely?: boolean;
}

export function reasonFor({ absent = [], variant, unread, negates, stray, likely }: Signs): string {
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

/** Below these supports, a sentence is unsupported, or doubtful. docs/cite.md has what they catch, and at what cost. */
export const LEAST_SUPPORT = { unsupported: 0.5, doubtful: 0.8 };

/** Stored citations may have none of their own. */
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

/** Whether every word that asserts something was checked, and has this much support. */
export function passes({ sentences, unchecked }: Citations, least: number): boolean {
  const unread = unchecked.some(({ kind }) => kind === "unreadable");
  return sentences.length > 0 && !unread && sentences.every(({ support }) => support >= least);
}

/** Without a judge, risks were shown to work only for a summarizer that reads the bare source, as BART does. */
export function hasFindings({
  settings: { judge, chat, prompt = "{text}" },
}: {
  settings: Pick<Settings, "judge" | "chat" | "prompt">;
}): boolean {
  return judge !== undefined || (!chat && prompt === "{text}");
}
