/** The features of two logistic regressions: one scores a claim's support, and the other scores each word's risk. */
import { kindsOf, type SpanKind } from "../candidates.js";
import type { Claim } from "../claims/claims.js";
import type { SourceIndex } from "../source-index.js";
import { isNegation, stemOf, type Term, termsOf } from "../terms.js";
import { unitWithContext } from "./passages.js";
import type { Judgement } from "./reading.js";
import type { CITE_WEIGHTS } from "./weights.js";

type Features<Scorer extends keyof typeof CITE_WEIGHTS> = Record<keyof (typeof CITE_WEIGHTS)[Scorer], number>;

/** A word of a claim, and how it compares with the source. */
export interface ClaimWord extends Term {
  kind?: SpanKind;
  /**
   * Whether the source lacks the word. A number or date must match exactly, and other words need only match by stem.
   */
  absent: boolean;
  /** Whether the word's stem is in the claim's best-matching unit or in that unit's context. */
  inPlace: boolean;
  /** Whether the word's stem is in any unit of the claim's `cover` or in that unit's context. */
  covered: boolean;
  /** How many of the word's two bigrams, with the previous word and with the next, never occur in the source. */
  unpaired: number;
  /** Whether the word is a negation that the best match lacks, or a word that only the best match negates. */
  negates: boolean;
}

export const isNumberOrDate = ({ kind }: Pick<ClaimWord, "kind">): boolean =>
  kind === "number" || kind === "date";
export const isNameNumberOrDate = (word: Pick<ClaimWord, "kind">): boolean =>
  word.kind === "name" || isNumberOrDate(word);

export function wordsOfClaim({ text }: Claim, { cover }: Judgement, index: SourceIndex): ClaimWord[] {
  const terms = termsOf(text);
  const termsIn = (units: number[]): Term[] => units.flatMap((unit) => index.units[unit].terms);
  const stemsOf = (terms: Term[]): Set<string> => new Set(terms.map(({ key }) => stemOf(key)));
  const best = termsIn(cover.slice(0, 1));
  const [inBest, inCover] = [cover.slice(0, 1), cover].map((units) =>
    stemsOf(termsIn(units.flatMap((unit) => unitWithContext(unit, index)))),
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
      absent: isNumberOrDate({ kind }) ? presence !== "exact" : presence === "absent",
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
  // A judge is too lenient with a claim that mixes new words with the source's words, which `grafted` measures. A claim
  // made only of new words is a paraphrase, and scores 0 on this feature.
  return { bias: 1, logOdds, grafted: Math.log1p(Math.min(added.length, kept.length)) };
}

/** Returns the features that predict whether each word is wrong, given that the claim is unsupported. */
export function wordFeatures(words: ClaimWord[]): Features<"word">[] {
  // A chat model usually invents a whole phrase, so a word's features also cover the two words on each side.
  const phraseOf = (i: number): ClaimWord[] => words.slice(Math.max(0, i - 2), i + 3);
  return words.map((word, i) => ({
    bias: 1,
    absentFigure: Number(word.absent && isNumberOrDate(word)),
    strayName: Number(word.kind === "name" && !word.inPlace),
    negation: Number(isNegation(word) && word.unpaired > 0),
    negates: Number(word.negates),
    absent: Number(word.absent && word.kind !== undefined),
    lateness: i / words.length,
    phraseAbsent: mean(phraseOf(i).flatMap(({ kind, absent }) => (kind ? Number(absent) : []))),
    phraseUnpaired: mean(phraseOf(i).map(({ unpaired }) => unpaired)),
  }));
}
