/** Which passages a claim cites, and in what order. */
import { chanceOf } from "../logistic.js";
import type { Passages } from "../passages.js";
import { stemOf, termsOf } from "../terms.js";
import { CITATION_WEIGHTS } from "./citation-weights.js";
import { mean, type Word } from "./features.js";
import type { Reading } from "./reading.js";

/** A passage is cited if it has this share of a claim's content words. For a claim that holds, the first needs only one. */
const LEAST_COVERAGE = 0.2;

/** Best first. `doubt` is the chance that the claim is unsupported. */
export function citationsOf(
  reading: Reading,
  words: Word[],
  passages: Passages,
  doubt: number,
  weights = CITATION_WEIGHTS,
): { passage: number; score: number }[] {
  return citationFeatures(reading, words, passages)
    .map((features, i) => ({
      passage: reading.rivals[i].passage,
      coverage: features.coverage,
      score: chanceOf(features, weights),
    }))
    .sort((a, b) => b.score - a.score)
    .filter(({ passage, coverage }, rank) =>
      // Beyond the first, only those are cited that add words of their own, which the judge has then read.
      rank === 0
        ? coverage >= LEAST_COVERAGE || (coverage > 0 && doubt < 0.5)
        : coverage >= LEAST_COVERAGE && reading.judgements[0].passages.includes(passage),
    );
}

/** Of each of the claim's rivals for the first citation. */
export function citationFeatures(
  { text, rivals }: Reading,
  words: Word[],
  passages: Passages,
): (typeof CITATION_WEIGHTS)[] {
  const matches = passages.search(termsOf(text));
  const shares = sharesOf(rivals.map(({ logProbabilities }) => logProbabilities));
  return rivals.map(({ passage, logProbabilities }, i) => {
    const { bm25, shared } = matches.find((match) => match.passage === passage)!;
    return {
      bias: 1,
      bm25: bm25 / matches[0].bm25,
      coverage: mean(words.filter(({ kind }) => kind).map(({ key }) => Number(shared.has(stemOf(key))))),
      share: shares[i],
      // How much of the claim it lets the summarizer foresee: coverage that allows for other words.
      foreseen: mean(logProbabilities.map(Math.exp)),
      unrivalled: Number(rivals.length === 1),
      // A true match lies among others.
      neighbours:
        matches.reduce((sum, other) => sum + (Math.abs(other.passage - passage) === 1 ? other.bm25 : 0), 0) /
        matches[0].bm25,
    };
  });
}

/**
 * Each token is divided among the rivals, by how likely each makes it. This is a rival's mean share, with 1 for an
 * even one. In a sum of log-probabilities, one rare name would outvote the rest of the claim.
 */
export function sharesOf(logProbabilities: number[][]): number[] {
  return logProbabilities.map((own) =>
    mean(
      own.map((value, token) => 1 / mean(logProbabilities.map((rival) => Math.exp(rival[token] - value)))),
    ),
  );
}
