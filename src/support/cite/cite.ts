/**
 * For each sentence of a summary: its citations, its support, and its spans to check. The judge says whether a claim
 * holds, and the summarizer says where it goes wrong.
 */
import type { CitedSentence } from "../../record/record.js";
import { rounded } from "../../record/rounding.js";
import { claimsOf, originOf, type Prose } from "../../text/claims.js";
import type { SplitText } from "../../text/source.js";
import type { Span } from "../../text/span.js";
import { chanceOf } from "../logistic.js";
import { Passages } from "../passages.js";
import { CITATION_WEIGHTS } from "./citation-weights.js";
import { citationsOf } from "./citations.js";
import { claimFeatures, wordFeatures, wordsOfClaim } from "./features.js";
import { piecesOf, readClaim, type Readers, type Reading } from "./reading.js";
import { spansOf } from "./spans.js";
import { WEIGHTS } from "./weights.js";

export const ALL_WEIGHTS = { ...WEIGHTS, citation: CITATION_WEIGHTS };

export async function citeSummary(
  source: SplitText,
  summary: string,
  readers: Readers,
): Promise<CitedSentence[]> {
  const passages = new Passages(source);
  const cited = claimsOf(summary).map(async (claim) => {
    const pieces = await piecesOf(claim, readers);
    const readings = await Promise.all(pieces.map((piece) => readClaim(piece, passages, readers)));
    return pieces.length > 0 ? citeSentence(summary, pieces, readings, passages) : [];
  });
  return (await Promise.all(cited)).flat();
}

/** A sentence is one piece, unless it is very long. */
export function citeSentence(
  summary: string,
  pieces: Prose[],
  readings: Reading[],
  passages: Passages,
  weights = ALL_WEIGHTS,
): CitedSentence {
  const quote = (text: string, { start, end }: Span): Span & { text: string } => ({
    start,
    end,
    text: text.slice(start, end),
  });
  const spans: CitedSentence["spans"] = [];
  const scores = new Map<number, number>();
  let support = 1;

  readings.forEach((reading, i) => {
    const words = wordsOfClaim(reading, passages);
    const doubt = chanceOf(claimFeatures(reading, words), weights.claim);
    support *= 1 - doubt;

    const risks = wordFeatures(reading, words).map((features) => doubt * chanceOf(features, weights.word));
    for (const { start, end, ...found } of spansOf(reading, words, risks, passages))
      spans.push({ ...quote(summary, originOf(pieces[i], { start, end })), ...found });

    for (const { passage, score } of citationsOf(reading, words, passages, doubt, weights.citation))
      scores.set(passage, Math.max(score, scores.get(passage) ?? 0));
  });

  const citations = Array.from(scores, ([passage, score]) => ({
    ...quote(passages.text, passages.all[passage]),
    score: rounded(score),
  }));
  return {
    ...quote(summary, { start: originOf(pieces[0]).start, end: originOf(pieces.at(-1)!).end }),
    support: rounded(support),
    citations: citations.sort((a, b) => b.score - a.score),
    spans: spans.sort((a, b) => b.risk - a.risk),
  };
}
