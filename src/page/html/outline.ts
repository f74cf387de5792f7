/** The little that a report keeps of every document: enough for the map, its filters and a coloured summary. */
import type { Mode, SummaryRecord } from "../../record/record.js";
import { type Need, needOf } from "../../render/wording.js";

/** One decision. A tuple, because a report holds hundreds of thousands. */
export type Mark = [
  start: number,
  end: number,
  mode: Mode,
  need: Need | null,
  tag: string,
  x: number,
  y: number,
  /** This and `hard` are null without sentence probing. */
  maxSentence: number | null,
  hard: boolean | null,
  /** Under S∅. It says which token gives a word its mode, so it is not shortened. */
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
    shortened(decision.distance.lm),
    shortened(decision.distance.empty),
    decision.sentences ? shortened(decision.sentences.reduce((best, p) => Math.max(best, p), 0)) : null,
    decision.hard ?? null,
    decision.probability.empty,
  ]);
  return { id, summary: summary.text, generated: summary.generated, prefix: summary.prefix, marks };
}

/** Cut and not rounded, so that 0.4996 stays on its side of a border. */
function shortened(value: number): number {
  return Math.floor(value * 1000) / 1000;
}
