/** Merges a claim's risky words into the spans that a reader should check. */
import { rounded } from "../../record/rounding.js";
import { overlaps, type Span } from "../../text/span.js";
import { keyPhrasesOf } from "../candidates.js";
import { type Finding, reasonFor } from "../finding.js";
import { isNegation, withSigns } from "../terms.js";
import { isNameNumberOrDate, type ClaimWord } from "./features.js";

/** A word is flagged if its risk is at least this high. */
const FLAG_RISK = 0.15;
/** If no word reaches `FLAG_RISK`, the riskiest word is still flagged, provided that its risk is at least this high. */
const MIN_LISTED_RISK = 0.01;
/** A span may include this many unflagged words between two flagged words. */
const MAX_GAP_WORDS = 2;

/** Returns the spans to check, riskiest first. Their offsets index the claim's own text. */
export function spansOf(text: string, words: ClaimWord[], risks: number[]): Finding[] {
  const threshold = Math.max(MIN_LISTED_RISK, Math.min(FLAG_RISK, Math.max(...risks)));
  const facts = keyPhrasesOf(text).filter(({ kind }) => kind !== "word");
  /** Widens a word to the whole name, number or date that contains it. */
  const wholeSpanOf = (word: ClaimWord): Span =>
    withSigns(text, facts.find((fact) => overlaps(fact, word)) ?? word);
  /** A misplaced name, number, date or negation is a separate finding, so that it is not lost in a longer phrase. */
  const standsAlone = (word: ClaimWord): boolean =>
    word.negates || isNegation(word) || (isNameNumberOrDate(word) && (!word.inPlace || word.unpaired === 2));

  const runs: number[][] = [];
  words.forEach((word, i) => {
    if (risks[i] < threshold) return;
    const last = runs.at(-1)?.at(-1);
    const joins =
      last !== undefined &&
      (overlaps(wholeSpanOf(words[last]), wholeSpanOf(word)) ||
        (i - last - 1 <= MAX_GAP_WORDS &&
          !standsAlone(word) &&
          !runs.at(-1)!.some((at) => standsAlone(words[at]))));
    if (joins) runs.at(-1)!.push(i);
    else runs.push([i]);
  });

  // A reader cannot check "in" or "the" alone, and words that match the source are flagged only because of their
  // neighbours. So prefer runs with a word that differs from the source, and then runs with any checkable word.
  const isCheckable = (word: ClaimWord): boolean => word.kind !== undefined || isNegation(word);
  const differsFromSource = (word: ClaimWord): boolean =>
    isCheckable(word) && (!word.inPlace || standsAlone(word));
  const runsWith = (test: typeof isCheckable): number[][] =>
    runs.filter((run) => run.some((at) => test(words[at])));
  return ([runsWith(differsFromSource), runsWith(isCheckable)].find((some) => some.length > 0) ?? runs)
    .map((run) => {
      const span = { start: wholeSpanOf(words[run[0]]).start, end: wholeSpanOf(words[run.at(-1)!]).end };
      return findingAt(span, words, Math.max(...run.map((at) => risks[at])));
    })
    .sort((a, b) => b.risk - a.risk);
}

export function findingAt({ start, end }: Span, words: ClaimWord[], risk: number): Finding {
  const spanWords = words.filter((word) => overlaps(word, { start, end }));
  const content = spanWords.filter(({ kind }) => kind);
  const absent = content.filter((word) => word.absent).map(({ text }) => text);
  const reason = reasonFor({
    absent: absent.length > 0 && absent.length === content.length ? "all" : absent,
    negates: spanWords.some(({ negates }) => negates),
    stray: content.length > 0 && content.every((word) => isNameNumberOrDate(word) && !word.inPlace),
  });
  return { start, end, risk: rounded(risk), reason };
}
