/** What the source says in the place of a word that it contradicts. */
import { overlaps, type Span } from "../../text/span.js";
import { keyPhrasesOf } from "../candidates.js";
import { isNegation, stemOf, type Term, termsOf, withSigns } from "../terms.js";

/** A phrase, with the stems of its words and of the two words on each side of it, the nearest first. */
interface Slot extends Span {
  text: string;
  kind: string;
  stems: string;
  before: string[];
  after: string[];
}

function slotsOf(sentence: string): Slot[] {
  const terms = termsOf(sentence);
  const stems = (some: Term[]): string[] => some.map(({ key }) => stemOf(key));
  return keyPhrasesOf(sentence).map(({ kind, ...phrase }) => {
    const { start, end } = withSigns(sentence, phrase);
    return {
      start,
      end,
      text: sentence.slice(start, end),
      kind,
      stems: stems(terms.filter((term) => overlaps(term, phrase))).join(" "),
      before: stems(terms.filter((term) => term.end <= start).slice(-2)).reverse(),
      after: stems(terms.filter((term) => term.start >= end).slice(0, 2)),
    };
  });
}

/** A phrase of a claim, what the source has in its place, and which of the sentences has that. */
export interface Version extends Span {
  text: string;
  sentence: number;
}

/** For each phrase of a claim, the phrase of its kind that has its neighbours in the source, if that is another. */
export function sourceVersionsOf(claim: string, sentences: string[]): Version[] {
  const theirs = sentences.flatMap((text, sentence) => slotsOf(text).map((slot) => ({ ...slot, sentence })));
  const affirms = !termsOf(claim).some(isNegation);
  return slotsOf(claim).flatMap((own) => {
    const { start, end } = own;
    const negated = affirms && negatedIn(sentences[0] ?? "", own.text);
    if (negated) return { start, end, text: negated, sentence: 0 };

    const isSame = ({ stems }: Slot): boolean => stems.includes(own.stems) || own.stems.includes(stems);
    const signs = ({ before, after }: Slot): number =>
      agreement(before, own.before) + agreement(after, own.after);
    const best = theirs
      .filter((slot) => slot.kind === own.kind || isSame(slot))
      .sort((a, b) => signs(b) - signs(a) || Number(isSame(b)) - Number(isSame(a)))
      .at(0);
    // Any sentence has many ordinary words, so one of those needs more than a name or a figure does.
    if (!best || isSame(best) || signs(best) < (own.kind === "word" ? 1.5 : 1)) return [];
    return { start, end, text: best.text, sentence: best.sentence };
  });
}

/** Of two sides. That both are the edge of a sentence says less than a word does. */
function agreement(first: string[], second: string[]): number {
  if (first[0] !== second[0]) return 0;
  return first[0] === undefined ? 0.5 : first[1] === second[1] ? 1.25 : 1;
}

/** Such as "not lose", if the sentence has the word so. */
function negatedIn(sentence: string, word: string): string | undefined {
  const [terms, [own, ...more]] = [termsOf(sentence), termsOf(word)];
  const at = terms.findIndex(
    (term, i) => i > 0 && stemOf(term.key) === stemOf(own.key) && isNegation(terms[i - 1]),
  );
  return at < 0 || more.length > 0 ? undefined : sentence.slice(terms[at - 1].start, terms[at].end);
}
