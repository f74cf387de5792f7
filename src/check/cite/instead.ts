/** Finds what the source says in place of a claim's word that the source contradicts. */
import { overlaps, type Span } from "../../text/span.js";
import { keyPhrasesOf } from "../candidates.js";
import { isNegation, stemOf, type Term, termsOf, withSigns } from "../terms.js";

/** A phrase, with the stems of its words and of the two words on each side of it, the nearest first. */
interface PhraseInContext extends Span {
  text: string;
  kind: string;
  stems: string;
  before: string[];
  after: string[];
}

function phrasesInContext(sentence: string): PhraseInContext[] {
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

/** The span of a claim's phrase, the source's `text` for that phrase, and the index of the sentence with that text. */
export interface SourceReplacement extends Span {
  text: string;
  sentence: number;
}

/**
 * For each phrase of a claim, finds the source's phrase of the same kind that has the same neighbouring words. Returns
 * a replacement wherever the two phrases differ.
 */
export function sourceReplacementsOf(claim: string, sentences: string[]): SourceReplacement[] {
  const sourcePhrases = sentences.flatMap((text, sentence) =>
    phrasesInContext(text).map((candidate) => ({ ...candidate, sentence })),
  );
  const affirms = !termsOf(claim).some(isNegation);
  return phrasesInContext(claim).flatMap((claimed) => {
    const { start, end } = claimed;
    const negated = affirms && negatedFormIn(sentences[0] ?? "", claimed.text);
    if (negated) return { start, end, text: negated, sentence: 0 };

    const isSame = ({ stems }: PhraseInContext): boolean =>
      ` ${stems} `.includes(` ${claimed.stems} `) || ` ${claimed.stems} `.includes(` ${stems} `);
    const contextScore = ({ before, after }: PhraseInContext): number =>
      neighbourAgreement(before, claimed.before) + neighbourAgreement(after, claimed.after);
    const best = sourcePhrases
      .filter((candidate) => candidate.kind === claimed.kind || isSame(candidate))
      .sort((a, b) => contextScore(b) - contextScore(a) || Number(isSame(b)) - Number(isSame(a)))
      .at(0);
    // Every sentence has many ordinary words, so an ordinary word needs more matching context than a name or number
    // does.
    if (!best || isSame(best) || contextScore(best) < (claimed.kind === "word" ? 1.5 : 1)) return [];
    return { ...differingPart(claimed, best), sentence: best.sentence };
  });
}

/** If two dates differ in one part, such as the month, the replacement is of that part alone. */
function differingPart(claimed: PhraseInContext, found: PhraseInContext): Span & { text: string } {
  const [ours, theirs] = [termsOf(claimed.text, claimed.start), termsOf(found.text)];
  const lackedBy = (others: Term[]) => (term: Term) => others.every(({ key }) => key !== term.key);
  const [wrong, right] = [ours.filter(lackedBy(theirs)), theirs.filter(lackedBy(ours))];
  if (claimed.kind !== "date" || ours.length < 2 || wrong.length !== 1 || right.length !== 1)
    return { start: claimed.start, end: claimed.end, text: found.text };
  return { start: wrong[0].start, end: wrong[0].end, text: right[0].text };
}

/**
 * Scores how well two phrases' neighbours agree on one side. A shared sentence boundary counts for less than a shared
 * word.
 */
function neighbourAgreement(first: string[], second: string[]): number {
  if (first[0] !== second[0]) return 0;
  return first[0] === undefined ? 0.5 : first[1] === second[1] ? 1.25 : 1;
}

/** Returns the word with the negation before it, such as "not lose", if the sentence negates the word. */
function negatedFormIn(sentence: string, word: string): string | undefined {
  const [terms, [claimed, ...more]] = [termsOf(sentence), termsOf(word)];
  const at = terms.findIndex(
    (term, i) => i > 0 && stemOf(term.key) === stemOf(claimed.key) && isNegation(terms[i - 1]),
  );
  return at < 0 || more.length > 0 ? undefined : sentence.slice(terms[at - 1].start, terms[at].end);
}
