/** What the scorers of a claim look at: for its support, and for each word's share of the doubt. */
import { overlaps } from "../../text/span.js";
import { kindsOf, type SpanKind } from "../candidates.js";
import type { Passages } from "../passages.js";
import { isNegation, stemOf, type Term, termsOf } from "../terms.js";
import type { Reading } from "./reading.js";
import type { WEIGHTS } from "./weights.js";

type Features<Scorer extends keyof typeof WEIGHTS> = Record<keyof (typeof WEIGHTS)[Scorer], number>;

/** A word of a claim, beside the source. */
export interface Word extends Term {
  kind?: SpanKind;
  /** A name or a figure that the source does not have, or any other word of which it has not even the stem. */
  absent: boolean;
  /** Whether the claim's best passage has it. For a name, a neighbouring passage will do if the best one has a pronoun. */
  inPlace: boolean;
  /** How many of its two neighbours the source never puts beside it. */
  unpaired: number;
  /** A negation, where the best passage has none. */
  negates: boolean;
  /** log(1 + its tokens' widest gap). An opening word has none, since the summarizer would often begin otherwise. */
  gap: number;
  /** What the evidence adds to its log-probability, up to 3 either way. */
  gain: number;
}

const PRONOUN = /^(?:i|we|he|she|it|they|him|her|them|his|its|their)$/;

export const isFigure = ({ kind }: Pick<Word, "kind">): boolean => kind === "number" || kind === "date";

export function wordsOfClaim({ text, tokens, judgements }: Reading, passages: Passages): Word[] {
  const terms = termsOf(text);
  const [best] = judgements[0].passages;
  const has = (passage: number, matches: (term: Term) => boolean): boolean =>
    passages.all[passage]?.terms.some(matches) ?? false;
  const hasPronoun = has(best, ({ key }) => PRONOUN.test(key));
  return kindsOf(text, terms).map((kind, i) => {
    const term = terms[i];
    const presence = passages.presenceOf(term);
    const near = kind === "name" && hasPronoun ? [best - 1, best, best + 1] : [best];
    const own = tokens.filter((token) => overlaps(token, term));
    const gain = own.reduce((sum, token) => sum + token.withEvidence - token.withoutSource, 0);
    return {
      ...term,
      kind,
      absent: isFigure({ kind }) ? presence !== "exact" : presence === "absent",
      inPlace: near.some((passage) => has(passage, ({ key }) => stemOf(key) === stemOf(term.key))),
      unpaired: Number(!passages.hasPair(terms[i - 1], term)) + Number(!passages.hasPair(term, terms[i + 1])),
      negates: isNegation(term) && !has(best, isNegation),
      gap: i === 0 ? 0 : Math.log1p(Math.max(0, ...own.map(({ gap }) => gap))),
      gain: Math.max(-3, Math.min(3, gain)),
    };
  });
}

export const mean = (values: number[]): number =>
  values.reduce((sum, value) => sum + value, 0) / Math.max(1, values.length);
const widest = (words: Word[]): number => Math.max(0, ...words.map(({ gap }) => gap));

/** Bounded, because the judge is as often wrong at odds of a million to one as at a thousand. */
function logOdds(logProbability: number): number {
  return Math.max(-8, Math.min(6, logProbability - Math.log1p(-Math.exp(logProbability))));
}

export function claimFeatures({ judgements }: Reading, words: Word[]): Features<"claim"> {
  return {
    bias: 1,
    entailment: mean(judgements.map(({ entailment }) => logOdds(entailment))),
    contradiction: mean(judgements.map(({ contradiction }) => logOdds(contradiction))),
    gap: widest(words),
    absentFact: Number(words.some((word) => word.absent && (word.kind === "name" || isFigure(word)))),
    absentWords: Math.log1p(words.filter(({ kind, absent }) => kind && absent).length),
    strayFigure: Number(words.some((word) => isFigure(word) && !word.inPlace)),
    negates: Number(words.some(({ negates }) => negates)),
  };
}

/** Of each word, given that the claim is unsupported. */
export function wordFeatures({ judgements }: Reading, words: Word[]): Features<"word">[] {
  const contradicted = Math.exp(judgements[0].contradiction);
  // What a chat model makes up is mostly a phrase, so a word is also judged by the two on each side.
  const phraseOf = (i: number): Word[] => words.slice(Math.max(0, i - 2), i + 3);
  return words.map((word, i) => ({
    bias: 1,
    gap: word.gap,
    widestGap: Number(word.gap === widest(words)),
    contradicted,
    contradictedGap: contradicted * word.gap,
    absentFigure: Number(word.absent && isFigure(word)),
    strayName: Number(word.kind === "name" && !word.inPlace),
    negates: Number(word.negates),
    lateness: i / words.length,
    phraseGain: mean(phraseOf(i).map(({ gain }) => gain)),
    phraseUnpaired: mean(phraseOf(i).map(({ unpaired }) => unpaired)),
  }));
}
