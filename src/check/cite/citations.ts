/** Which units of its passage a claim cites, and in what order. */
import type { Claim } from "../claims/claims.js";
import { chanceOf } from "../logistic.js";
import type { SourceIndex } from "../source-index.js";
import { type Ask, askAlone, coverageOf, type Judgement } from "./reading.js";
import { CITE_WEIGHTS } from "./weights.js";

export interface Cited {
  unit: number;
  score: number;
}

/** A unit bears on a claim if it has this share of its content words. */
const LEAST_COVERAGE = 0.2;
const RIVALS = { most: 4, share: 0.4 };
/** How many units the judge reads alone, to find the evidence for a paraphrase. */
const MOST_ALONE = 16;

/** Best first. Beyond the first, only those are cited that add words of their own. */
export function citationsOf(
  claim: Claim,
  reading: Judgement,
  index: SourceIndex,
  weights = CITE_WEIGHTS.citation,
): Cited[] {
  return citationCandidates(claim, reading, index)
    .filter(({ features }) => features.coverage >= LEAST_COVERAGE)
    .map(({ unit, features }) => ({ unit, score: chanceOf(features, weights) }))
    .sort((a, b) => b.score - a.score)
    .filter(({ unit }, rank) => rank === 0 || reading.cover.includes(unit));
}

/** The units that could be a claim's first citation. */
export function citationCandidates(
  { statement }: Claim,
  { matches, cover }: Judgement,
  index: SourceIndex,
): { unit: number; features: typeof CITE_WEIGHTS.citation }[] {
  return matches
    .filter(
      ({ unit, bm25 }, rank) =>
        cover.includes(unit) || (rank < RIVALS.most && bm25 >= RIVALS.share * matches[0].bm25),
    )
    .map(({ unit, bm25 }) => ({
      unit,
      features: {
        bias: 1,
        bm25: bm25 / matches[0].bm25,
        coverage: coverageOf(statement, [unit], index),
        // A true match lies among others.
        neighbours:
          matches.reduce((sum, other) => sum + (Math.abs(other.unit - unit) === 1 ? other.bm25 : 0), 0) /
          matches[0].bm25,
      },
    }));
}

/** For a claim that holds but has few of its evidence's words: the unit that the judge finds best alone. */
export async function citationByJudge(
  claim: Claim,
  reading: Judgement,
  index: SourceIndex,
  ask: Ask,
): Promise<Cited> {
  const units = [...new Set([...reading.matches.map(({ unit }) => unit), ...reading.passage])].slice(
    0,
    MOST_ALONE,
  );
  const answers = await Promise.all(units.map((unit) => askAlone(claim, unit, index, ask)));
  const best = Math.max(...answers);
  return { unit: units[answers.indexOf(best)], score: 1 / (1 + Math.exp(-best)) };
}
