/** From each word's risk to the spans that a reader should check. */
import { rounded } from "../../record/rounding.js";
import { overlaps, type Span } from "../../text/span.js";
import { keyPhrasesOf } from "../candidates.js";
import { type Finding, reasonFor } from "../finding.js";
import { isNegation, withSigns } from "../terms.js";
import { isFact, type ClaimWord } from "./features.js";

/** A word joins a span at this risk. */
const FLAGGED = 0.15;
/** A claim with no such word still gives its riskiest, from this risk up. */
const LEAST_LISTED = 0.01;
/** The unflagged words that a span may bridge. */
const BRIDGE = 2;

/** Riskiest first. Offsets index the claim's own text. */
export function spansOf(text: string, words: ClaimWord[], risks: number[]): Finding[] {
  const least = Math.max(LEAST_LISTED, Math.min(FLAGGED, Math.max(...risks)));
  const facts = keyPhrasesOf(text).filter(({ kind }) => kind !== "word");
  /** A name or a figure is flagged whole. */
  const whole = (word: ClaimWord): Span =>
    withSigns(text, facts.find((fact) => overlaps(fact, word)) ?? word);
  /** A name, figure or negation that is out of place is a finding of its own, and is not lost in a phrase. */
  const standsAlone = (word: ClaimWord): boolean =>
    word.negates || isNegation(word) || (isFact(word) && (!word.inPlace || word.unpaired === 2));

  const runs: number[][] = [];
  words.forEach((word, i) => {
    if (risks[i] < least) return;
    const last = runs.at(-1)?.at(-1);
    const joins =
      last !== undefined &&
      (overlaps(whole(words[last]), whole(word)) ||
        (i - last - 1 <= BRIDGE && !standsAlone(word) && !runs.at(-1)!.some((at) => standsAlone(words[at]))));
    if (joins) runs.at(-1)!.push(i);
    else runs.push([i]);
  });

  // "in" or "the" alone is nothing that a reader could check, and the source's own words are only flagged by their company.
  const isTelling = (word: ClaimWord): boolean => word.kind !== undefined || isNegation(word);
  const isForeign = (word: ClaimWord): boolean => isTelling(word) && (!word.inPlace || standsAlone(word));
  const runsWith = (test: typeof isTelling): number[][] =>
    runs.filter((run) => run.some((at) => test(words[at])));
  return ([runsWith(isForeign), runsWith(isTelling)].find((some) => some.length > 0) ?? runs)
    .map((run) => {
      const span = { start: whole(words[run[0]]).start, end: whole(words[run.at(-1)!]).end };
      return findingAt(span, words, Math.max(...run.map((at) => risks[at])));
    })
    .sort((a, b) => b.risk - a.risk);
}

export function findingAt({ start, end }: Span, words: ClaimWord[], risk: number): Finding {
  const own = words.filter((word) => overlaps(word, { start, end }));
  const content = own.filter(({ kind }) => kind);
  const absent = content.filter((word) => word.absent).map(({ text }) => text);
  const reason = reasonFor({
    absent: absent.length > 0 && absent.length === content.length ? "all" : absent,
    negates: own.some(({ negates }) => negates),
    stray: content.length > 0 && content.every((word) => isFact(word) && !word.inPlace),
  });
  return { start, end, risk: rounded(risk), reason };
}
