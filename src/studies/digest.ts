/** The little that a comparison keeps of a record while the record waits for its match in the other runs. */
import { tellingToken } from "../ablation/regions.js";
import { meanDelta } from "../evaluation/budgets.js";
import { type Mode, MODES, type SummaryRecord } from "../record/record.js";
import { plainWordsOf } from "../text/plain-words.js";
import { overlaps, type Span } from "../text/span.js";
import { fingerprintOf } from "./fingerprint.js";
import type { Matchable } from "./matching.js";

export const UNITS = ["token", "word"] as const;
export type Unit = (typeof UNITS)[number];

export interface Digest extends Matchable {
  /** The record's place in its run. */
  place: number;
  /** The source's first ids, which tell tokenizers apart. */
  opening: number[];
  /** How many of its tokens, and of its words, have each mode. */
  counts: Record<Unit, number[]>;
  /** It is kept only where two runs are compared decision by decision. */
  detail?: Detail;
}

export interface Detail {
  text: string;
  /** Each token and each word, with the decision that gives it its mode. */
  units: Record<Unit, (Span & { decision: number; mode: Mode })[]>;
  /** The mean Δ, by the decision's place in the summary and then by method. */
  deltas: Map<string, Map<string, number>>;
}

export function digestOf(record: SummaryRecord, place: number, withDetail: boolean): Digest {
  const { id, source, summary, decisions } = record;
  const token = decisions.map(({ start, end, mode }, decision) => ({ start, end, decision, mode }));
  const word = plainWordsOf(summary.text).map(({ start, end }) => {
    const telling = tellingToken(decisions.filter((decision) => overlaps(decision, { start, end })));
    return { start, end, decision: decisions.indexOf(telling), mode: telling.mode };
  });
  const countsOf = (units: { mode: Mode }[]): number[] =>
    MODES.map((mode) => units.filter((unit) => unit.mode === mode).length);
  return {
    id,
    article: fingerprintOf(source.text),
    summary: fingerprintOf(summary.text),
    place,
    opening: source.tokens.slice(0, 8).map(({ id }) => id),
    counts: { token: countsOf(token), word: countsOf(word) },
    ...(withDetail && { detail: { text: summary.text, units: { token, word }, deltas: deltasOf(record) } }),
  };
}

function deltasOf({ summary, decisions }: SummaryRecord): Detail["deltas"] {
  const visibleTo = (offset: number): number => summary.text.slice(0, offset).replace(/\s+/g, "").length;
  const entries = decisions.flatMap(({ start, end, evaluation }) => {
    if (!evaluation) return [];
    const byMethod = Object.entries(evaluation).map(
      ([method, curves]) => [method, meanDelta(curves)] as const,
    );
    return [[`${visibleTo(start)} ${visibleTo(end)}`, new Map(byMethod)] as const];
  });
  return new Map(entries);
}
