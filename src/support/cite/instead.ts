/** What the source says in the place of a word that it contradicts. */
import { clean } from "../../text/source.js";
import { overlaps, type Span } from "../../text/span.js";
import { phrasesOf } from "../candidates.js";
import type { Passages } from "../passages.js";
import { isNegation, stemOf, type Term, termsOf, withSigns } from "../terms.js";
import type { Reading } from "./reading.js";

/** A phrase, with the stems of its words and of the word on each side of it. */
interface Slot {
  text: string;
  kind: string;
  stems: string;
  before?: string;
  after?: string;
}

function slotsOf(sentence: string): (Span & Slot)[] {
  const terms = termsOf(sentence);
  const stem = (term?: Term): string | undefined => term && stemOf(term.key);
  return phrasesOf(sentence).map(({ kind, ...phrase }) => {
    const { start, end } = withSigns(sentence, phrase);
    const stems = terms
      .filter((term) => overlaps(term, phrase))
      .map(stem)
      .join(" ");
    const [before, after] = [
      terms.findLast((term) => term.end <= start),
      terms.find((term) => term.start >= end),
    ].map(stem);
    return { start, end, text: sentence.slice(start, end), kind, stems, before, after };
  });
}

/** The evidence's phrase of the same kind that has the word's neighbours, or that the summarizer would have written. */
export function sourceVersionOf(word: Term, reading: Reading, passages: Passages): string | undefined {
  const evidence = reading.judgements[0].passages.map((passage) => clean(passages.textOf(passage)));
  const negated = negatedIn(evidence[0], word);
  if (negated && !termsOf(reading.text).some(isNegation)) return negated;

  const own = slotsOf(reading.text).find((slot) => overlaps(slot, word));
  if (!own) return undefined;
  // How the summarizer would open a sentence says nothing of this one.
  const preferred = reading.tokens
    .filter((token) => own.before !== undefined && overlaps(token, own))
    .flatMap((token) => token.preferred.map((text) => text.trim()));
  const signs = ({ text, before, after }: Slot): number =>
    agreement(before, own.before) +
    agreement(after, own.after) +
    Number(preferred.some((token) => token.length > 1 && text.replace(/^\p{Sc}/u, "").startsWith(token)));

  const slots = evidence.flatMap(slotsOf).filter(({ kind }) => kind === own.kind);
  const [best] = slots.sort((a, b) => signs(b) - signs(a));
  // Any sentence has many ordinary words, so one of those needs more than a name or a figure does.
  const enough = best && signs(best) >= (own.kind === "word" ? 2 : 1);
  return enough && !best.stems.includes(own.stems) && !own.stems.includes(best.stems) ? best.text : undefined;
}

/** Of two neighbours. That both are the edge of a sentence says less than a word does. */
function agreement(first?: string, second?: string): number {
  return first !== second ? 0 : first === undefined ? 0.5 : 1;
}

/** Such as "not lose", if the sentence has the word so. */
function negatedIn(sentence: string, { key }: Term): string | undefined {
  const terms = termsOf(sentence);
  const at = terms.findIndex(
    (term, i) => i > 0 && stemOf(term.key) === stemOf(key) && isNegation(terms[i - 1]),
  );
  return at < 0 ? undefined : sentence.slice(terms[at - 1].start, terms[at].end);
}
