/** Finds the spans of a summary that could be wrong: names, numbers, dates and other content words. */
import type { SummaryRecord } from "../record/record.js";
import { resplit, spansInto } from "../text/source.js";
import type { Span } from "../text/span.js";
import { type Tag, tagSpans } from "../text/tags.js";
import { claimsOf, originOf } from "./claims/claims.js";
import { type WordOccurrences, type Presence, SourceIndex } from "./source-index.js";
import { MONTH, type Term, termsOf } from "./terms.js";

export type SpanKind = "name" | "number" | "date" | "word";

/** A span to check. Its `presence` and `places` are those of its least supported word. */
export interface Candidate extends Span, WordOccurrences {
  kind: SpanKind;
  /** The span's offsets in the summary as it was supplied. */
  given: Span;
  /** The sentence of the summary that contains the span. */
  sentence: Span;
  /** The part of the same name that follows this span, as "Lee" follows "Ann". */
  rest?: Span;
}

const WEEKDAY_OR_YEAR = /^(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|(?:1[5-9]|20)\d\ds?)(?:['’]s)?$/;
const PERIOD =
  /^(?:(?:minute|hour|day|night|week|weekend|fortnight|month|season|year|decade)s?|century|centuries|spring|summer|autumn|winter|today|tonight|tomorrow|yesterday)$/;
/** These words are part of a date when a period of time follows, as in "last week". */
const RELATIVE_TIME_WORD = /^(?:last|next|past|this|consecutive|successive)$/;
const AMOUNT =
  /^(?:\d.*|(?:dozen|hundred|thousand|million|billion|trillion)s?|half|twice|doubled?|trebled?)$/;
const CONTENT_TAGS: readonly Tag[] = ["NOUN", "PROPN", "VERB", "ADJ"];
/** These words are tagged as content words, but they carry no fact to check. */
const LOW_CONTENT_WORD = /^(?:more|most|less|least|other|such|many|much|says?|said)$/;
const PRESENCE_WEAKEST_FIRST: readonly Presence[] = ["absent", "variant", "unread", "exact"];

/** Returns the candidates in the summary's claims. Markup and lead-ins are not claims, so they give no candidates. */
export function candidatesOf(
  { source, summary }: Pick<SummaryRecord, "source" | "summary">,
  index = SourceIndex.of(resplit(source)),
): Candidate[] {
  const { text, given = text } = summary;
  const lookUp: LookUp = (terms, i) => index.lookUp(terms, i, source.tokens.at(-1)?.end ?? 0);
  const intoText = spansInto(text, given);
  return claimsOf(given).flatMap((claim) => {
    const place = (span?: Span): Span => intoText(originOf(claim, span));
    const sentence = place();
    return candidatesIn(claim.text, lookUp).map((found) => ({
      ...found,
      ...place(found),
      given: originOf(claim, found),
      sentence,
      rest: found.rest && place(found.rest),
    }));
  });
}

type LookUp = (terms: Term[], index: number) => WordOccurrences;
type SentenceCandidate = Omit<Candidate, "sentence" | "given">;

/** Returns a sentence's names, numbers, dates and other content words. */
export function keyPhrasesOf(sentence: string): (Span & { kind: SpanKind })[] {
  return candidatesIn(sentence, () => ({ presence: "exact", places: [], inPhrase: true }));
}

function candidatesIn(sentence: string, lookUp: LookUp): SentenceCandidate[] {
  const terms = termsOf(sentence);
  const candidates: SentenceCandidate[] = [];
  kindsOf(sentence, terms).forEach((kind, i) => {
    if (!kind) return;
    const next: SentenceCandidate = { start: terms[i].start, end: terms[i].end, kind, ...lookUp(terms, i) };
    const last = candidates.at(-1);
    if (!last || !/^[ -]?$/.test(sentence.slice(last.end, next.start)) || !belongTogether(last.kind, kind)) {
      candidates.push(next);
    } else if (kind === "name" && last.presence !== next.presence) {
      // A name is split where its presence in the source changes, because a summarizer often invents only the first
      // name.
      last.rest = next;
      candidates.push(next);
    } else {
      mergeInto(last, next);
    }
  });
  return candidates;
}

/** Returns the kind of each term of a sentence, or undefined for a term that is not a content word. */
export function kindsOf(sentence: string, terms: Term[]): (SpanKind | undefined)[] {
  return tagSpans(sentence, terms).map((tag, i) => kindOf(terms, i, tag, sentence[terms[i].start - 1]));
}

/** Returns the kind of `terms[i]`. `before` is the character before that term, unless it opens the sentence. */
function kindOf(terms: Term[], i: number, tag: Tag, before = ""): SpanKind | undefined {
  const { text: word, key } = terms[i];
  if (MONTH.test(word) || WEEKDAY_OR_YEAR.test(word)) return "date";
  const capital = /^\p{Lu}/u.test(word) && key !== "i";
  if (capital && !["", '"', "“"].includes(before)) return "name";
  if (PERIOD.test(key) || (RELATIVE_TIME_WORD.test(key) && PERIOD.test(terms.at(i + 1)?.key ?? "")))
    return "date";
  if (key === "old" && before === "-") return "date";
  if (AMOUNT.test(key)) return "number";
  if (capital && tag === "PROPN") return "name";
  return CONTENT_TAGS.includes(tag) && !LOW_CONTENT_WORD.test(key) ? "word" : undefined;
}

function belongTogether(first: SpanKind, second: SpanKind): boolean {
  const figures = [first, second].every((kind) => kind === "number" || kind === "date");
  return figures || (first === "name" && second === "name");
}

function mergeInto(span: SentenceCandidate, next: SentenceCandidate): void {
  const order = PRESENCE_WEAKEST_FIRST.indexOf(next.presence) - PRESENCE_WEAKEST_FIRST.indexOf(span.presence);
  if ((order || next.places.length - span.places.length) < 0) {
    span.presence = next.presence;
    span.places = next.places;
  }
  span.end = next.end;
  span.inPhrase &&= next.inPhrase;
  if (next.kind === "date") span.kind = "date";
}
