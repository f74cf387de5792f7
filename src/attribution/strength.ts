/** How strong a score looks, in the page, the figures and the terminal alike. No Node imports: the page uses it. */
import type { ScoreKind } from "../record/record.js";
import { largestSize, ranking, type Scores } from "./scores.js";

/** What the scores for one word of the summary are measured against. */
export interface Scale {
  kind: ScoreKind;
  /** The size of a score that is fully lit. */
  scale: number;
}

/** In nats. Without a least scale, the noise in a word that owes the source nothing would be lit in full. */
const LEAST_SCALE = 1;
/** The strength from which a score is clear evidence. */
export const CLEAR = 0.25;
/** A score with less than this share of the strongest is noise beside it. */
const LEAST_SHARE = 0.1;

/** Shares of attention are not in nats, and always sum to 1, so they have no least scale. */
export function scaleOf(kind: ScoreKind, scores: Scores): Scale {
  return { kind, scale: Math.max(largestSize(scores), kind === "weights" ? 0 : LEAST_SCALE) };
}

/** From −1, wholly against, to 1. A rank has no size, so its light just fades down the order. */
export function strengthOf({ kind, scale }: Scale, score: number | null | undefined): number {
  if (score === null || score === undefined) return 0;
  return kind === "order" ? 1 / (1 - score) : score / (scale || 1);
}

/** Whether none of the scores is clear evidence. */
export function isWeak(scale: Scale, scores: Scores): boolean {
  return scores.every((score) => Math.abs(strengthOf(scale, score)) < CLEAR);
}

const sizeOf = (kind: ScoreKind, score: number): number => (kind === "order" ? score : Math.abs(score));

/** The indices that have a score, the strongest first, whether it speaks for the word or against it. */
export function strongestFirst(kind: ScoreKind, scores: Scores): number[] {
  return ranking(scores.map((score) => score && sizeOf(kind, score)));
}

/** The first of `strongestFirst` among the scores from `first` up to `end`, without the cost of sorting. */
export function strongest(
  kind: ScoreKind,
  scores: Scores,
  first = 0,
  end = scores.length,
): number | undefined {
  let [best, most]: [number | undefined, number] = [undefined, -Infinity];
  for (let i = first; i < end; i++) {
    const size = scores[i] === null ? -Infinity : sizeOf(kind, scores[i]!);
    if (size > most) [best, most] = [i, size];
  }
  return best;
}

/** Like `strongestFirst`, but only the scores that are not noise beside the strongest. */
export function standingOut(kind: ScoreKind, scores: Scores): number[] {
  if (kind === "order") return ranking(scores);
  const least = LEAST_SHARE * largestSize(scores);
  return strongestFirst(
    kind,
    scores.map((score) => (score && Math.abs(score) >= least ? score : null)),
  );
}
