/** The little that a report keeps of every document: enough for the map, its filters and a coloured summary. */
import type { Decision, Mode, SummaryRecord } from "../../record.js";

/** What it takes to make a CTX token likely: one sentence, several, or more than the article holds. */
export type Support = "one" | "several" | "unlikely";

/** One decision. A tuple, because a report holds hundreds of thousands. */
export type Mark = [
  start: number,
  end: number,
  mode: Mode,
  support: Support | null,
  tag: string,
  x: number,
  y: number,
  maxSentence: number,
];

export interface Outline {
  id: string;
  summary: string;
  generated: boolean;
  marks: Mark[];
}

export function outlineOf({ id, summary, decisions }: SummaryRecord, tags: readonly string[]): Outline {
  const marks = decisions.map((decision, i): Mark => [
    decision.start,
    decision.end,
    decision.mode,
    supportOf(decision),
    tags[i],
    shortened(decision.distance.lm),
    shortened(decision.distance.empty),
    shortened(decision.sentences.reduce((best, p) => Math.max(best, p), 0)),
  ]);
  return { id, summary: summary.text, generated: summary.generated, marks };
}

/** The paper's CTX-Hd mixes two things, and the whole article's probability tells them apart. */
function supportOf({ mode, hard, probability }: Decision): Support | null {
  if (mode !== "CTX") return null;
  if (!hard) return "one";
  return probability.full >= 0.5 ? "several" : "unlikely";
}

/** Cut and not rounded, so that 0.4996 stays on its side of a border. */
function shortened(value: number): number {
  return Math.floor(value * 1000) / 1000;
}
