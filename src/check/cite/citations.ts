/** Chooses and ranks the units of a passage that a claim cites. */
import type { Claim } from "../claims/claims.js";
import { logisticProbability, sigmoid } from "../logistic.js";
import type { SourceIndex } from "../source-index.js";
import { coverageOf } from "./passages.js";
import { type Ask, askAlone, type Judgement, queryOf } from "./reading.js";
import { CITE_WEIGHTS } from "./weights.js";

export interface Cited {
  unit: number;
  score: number;
}

/** A unit is relevant to a claim if it contains at least this share of the claim's content words. */
const MIN_COVERAGE = 0.2;
/** Of the top `most` matches, each with at least `share` of the best BM25 score is a candidate for citation. */
const RUNNERS_UP = { most: 4, share: 0.4 };
/** The judge reads at most this many units, one at a time, to find the evidence for a paraphrase. */
const MAX_UNITS_JUDGED_ALONE = 16;

/** Returns a claim's citations, best first. After the first, a unit is cited only if it is in the claim's `cover`. */
export function citationsOf(
  claim: Claim,
  judgement: Judgement,
  index: SourceIndex,
  weights = CITE_WEIGHTS.citation,
): Cited[] {
  return citationCandidates(claim, judgement, index)
    .filter(({ features }) => features.coverage >= MIN_COVERAGE)
    .map(({ unit, features }) => ({ unit, score: logisticProbability(features, weights) }))
    .sort((a, b) => b.score - a.score)
    .filter(({ unit }, rank) => rank === 0 || judgement.cover.includes(unit));
}

/** Returns the units that could be a claim's first citation, with their features. */
export function citationCandidates(
  claim: Claim,
  { matches, cover }: Judgement,
  index: SourceIndex,
): { unit: number; features: typeof CITE_WEIGHTS.citation }[] {
  return matches
    .filter(
      ({ unit, bm25 }, rank) =>
        cover.includes(unit) || (rank < RUNNERS_UP.most && bm25 >= RUNNERS_UP.share * matches[0].bm25),
    )
    .map(({ unit, bm25 }) => ({
      unit,
      features: {
        bias: 1,
        bm25: bm25 / matches[0].bm25,
        coverage: coverageOf(queryOf(claim), [unit], index),
        // The units next to a true match tend to match the claim too.
        neighbours:
          matches.reduce((sum, other) => sum + (Math.abs(other.unit - unit) === 1 ? other.bm25 : 0), 0) /
          matches[0].bm25,
      },
    }));
}

/**
 * Cites the unit that the judge scores highest when it reads each unit alone. This is for a supported claim that shares
 * few words with its evidence.
 */
export async function citationByJudge(
  claim: Claim,
  judgement: Judgement,
  index: SourceIndex,
  ask: Ask,
): Promise<Cited> {
  const units = [...new Set([...judgement.matches.map(({ unit }) => unit), ...judgement.passage])].slice(
    0,
    MAX_UNITS_JUDGED_ALONE,
  );
  const answers = await Promise.all(units.map((unit) => askAlone(claim, unit, index, ask)));
  const best = Math.max(...answers);
  return { unit: units[answers.indexOf(best)], score: sigmoid(best) };
}
