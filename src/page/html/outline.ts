/**
 * A report keeps an outline of every document, which is enough for the map, its filters and a coloured
 * summary.
 */
import type { Mode, SummaryRecord } from "../../record/record.js";
import { type Need, needOf } from "../../render/wording.js";

/** One decision, stored as a tuple because a report can hold hundreds of thousands of decisions. */
export type Mark = [
  start: number,
  end: number,
  mode: Mode,
  need: Need | null,
  tag: string,
  x: number,
  y: number,
  /** `maxSentence` and `hard` are null without sentence probing. */
  maxSentence: number | null,
  hard: boolean | null,
  /** The probability under S∅. It is not truncated, because it decides which token gives a word its mode. */
  emptyProbability: number,
];

export interface DocumentOutline {
  id: string;
  summary: string;
  generated: boolean;
  prefix?: string;
  marks: Mark[];
}

export function outlineOf(
  { id, summary, decisions }: SummaryRecord,
  tags: readonly string[],
): DocumentOutline {
  const marks = decisions.map((decision, i): Mark => [
    decision.start,
    decision.end,
    decision.mode,
    needOf(decision),
    tags[i],
    truncate(decision.distance.lm),
    truncate(decision.distance.empty),
    decision.sentences ? truncate(decision.sentences.reduce((best, p) => Math.max(best, p), 0)) : null,
    decision.hard ?? null,
    decision.probability.empty,
  ]);
  return { id, summary: summary.text, generated: summary.generated, prefix: summary.prefix, marks };
}

/** Truncates to three decimals. Rounding could move 0.4996 across a region's border. */
function truncate(value: number): number {
  return Math.floor(value * 1000) / 1000;
}
