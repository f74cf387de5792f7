/** What the scorers of a claim look at: for its support, and for each word's share of the doubt. */
import type { Claim } from "../claims/claims.js";
import { kindsOf, type SpanKind } from "../candidates.js";
import type { SourceIndex } from "../source-index.js";
import { isNegation, stemOf, type Term, termsOf } from "../terms.js";
import { inContext } from "./passages.js";
import type { Judgement } from "./reading.js";
import type { CITE_WEIGHTS } from "./weights.js";

type Features<Scorer extends keyof typeof CITE_WEIGHTS> = Record<keyof (typeof CITE_WEIGHTS)[Scorer], number>;

/** A word of a claim, beside the source. */
export interface ClaimWord extends Term {
  kind?: SpanKind;
  /** A figure that the source does not have, or any other word of which it has not even the stem. */
  absent: boolean;
  /** Whether the claim's best match has it, with its context. */
  inPlace: boolean;
  /** Whether any of the units that cover the claim has it. */
  covered: boolean;
  /** How many of its two neighbours the source never puts beside it. */
  unpaired: number;
  /** A negation where the best match has none, or a word that only the match negates. */
  negates: boolean;
}

export const isFigure = ({ kind }: Pick<ClaimWord, "kind">): boolean => kind === "number" || kind === "date";
export const isFact = (word: Pick<ClaimWord, "kind">): boolean => word.kind === "name" || isFigure(word);

export function wordsOfClaim({ text }: Claim, { cover }: Judgement, index: SourceIndex): ClaimWord[] {
  const terms = termsOf(text);
  const termsIn = (units: number[]): Term[] => units.flatMap((unit) => index.units[unit].terms);
  const stemsOf = (terms: Term[]): Set<string> => new Set(terms.map(({ key }) => stemOf(key)));
  const best = termsIn(cover.slice(0, 1));
  const [inBest, inCover] = [cover.slice(0, 1), cover].map((units) =>
    stemsOf(termsIn(units.flatMap((unit) => inContext(unit, index)))),
  );
  const negated = stemsOf(
    terms.some(isNegation) ? [] : best.filter((_, i) => i > 0 && isNegation(best[i - 1])),
  );
  return kindsOf(text, terms).map((kind, i) => {
    const [term, stem] = [terms[i], stemOf(terms[i].key)];
    const { presence } = index.lookUp(terms, i);
    const unpaired = Number(!index.hasPair(terms[i - 1], term)) + Number(!index.hasPair(term, terms[i + 1]));
    return {
      ...term,
      kind,
      absent: isFigure({ kind }) ? presence !== "exact" : presence === "absent",
      inPlace: inBest.has(stem),
      covered: inCover.has(stem),
      unpaired,
      negates: isNegation(term)
        ? unpaired > 0 && !best.some(isNegation)
        : kind !== undefined && negated.has(stem),
    };
  });
}

export const mean = (values: number[]): number =>
  values.reduce((sum, value) => sum + value, 0) / Math.max(1, values.length);

export function claimFeatures({ logOdds }: Judgement, words: ClaimWord[]): Features<"claim"> {
  const content = words.filter(({ kind }) => kind);
  const [added, kept] = [content.filter(({ absent }) => absent), content.filter(({ covered }) => covered)];
  // A judge is lenient where new words are grafted onto the source's own. A claim that is all new words is a paraphrase.
  return { bias: 1, logOdds, grafted: Math.log1p(Math.min(added.length, kept.length)) };
}

/** Of each word, given that the claim is unsupported. */
export function wordFeatures(words: ClaimWord[]): Features<"word">[] {
  // What a chat model makes up is mostly a phrase, so a word is also judged by the two on each side.
  const phraseOf = (i: number): ClaimWord[] => words.slice(Math.max(0, i - 2), i + 3);
  return words.map((word, i) => ({
    bias: 1,
    absentFigure: Number(word.absent && isFigure(word)),
    strayName: Number(word.kind === "name" && !word.inPlace),
    negation: Number(isNegation(word) && word.unpaired > 0),
    negates: Number(word.negates),
    absent: Number(word.absent && word.kind !== undefined),
    lateness: i / words.length,
    phraseAbsent: mean(phraseOf(i).flatMap(({ kind, absent }) => (kind ? Number(absent) : []))),
    phraseUnpaired: mean(phraseOf(i).map(({ unpaired }) => unpaired)),
  }));
}
