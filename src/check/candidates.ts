/** The spans of a summary that could be wrong. */
import type { SummaryRecord } from "../record/record.js";
import { claimsOf, originOf } from "./claims/claims.js";
import { resplit, spansInto } from "../text/source.js";
import type { Span } from "../text/span.js";
import { type Tag, tagSpans } from "../text/tags.js";
import { type Found, type Presence, SourceIndex } from "./source-index.js";
import { MONTH, type Term, termsOf } from "./terms.js";

export type SpanKind = "name" | "number" | "date" | "word";

/** It is found as well as its least supported word is. */
export interface Candidate extends Span, Found {
  kind: SpanKind;
  /** Its place in the summary as that was supplied. */
  given: Span;
  /** The summary's sentence that it is in. */
  sentence: Span;
  /** The part of the same name that follows it, as "Lee" follows "Ann". */
  rest?: Span;
}

const WEEKDAY_OR_YEAR = /^(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|(?:1[5-9]|20)\d\ds?)(?:['’]s)?$/;
const PERIOD =
  /^(?:(?:minute|hour|day|night|week|weekend|fortnight|month|season|year|decade)s?|century|centuries|spring|summer|autumn|winter|today|tonight|tomorrow|yesterday)$/;
/** Part of a date when a period follows. */
const RELATIVE = /^(?:last|next|past|this|consecutive|successive)$/;
const AMOUNT =
  /^(?:\d.*|(?:dozen|hundred|thousand|million|billion|trillion)s?|half|twice|doubled?|trebled?)$/;
const CONTENT: readonly Tag[] = ["NOUN", "PROPN", "VERB", "ADJ"];
/** Tagged as content, but with none to check. */
const LIGHT = /^(?:more|most|less|least|other|such|many|much|says?|said)$/;
const BY_SUPPORT: readonly Presence[] = ["absent", "variant", "unread", "exact"];

/** Those of the summary's claims. Its markup and its lead-ins have none. */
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

type LookUp = (terms: Term[], index: number) => Found;
type Draft = Omit<Candidate, "sentence" | "given">;

/** A sentence's names, figures and other content words. */
export function keyPhrasesOf(sentence: string): (Span & { kind: SpanKind })[] {
  return candidatesIn(sentence, () => ({ presence: "exact", places: [], inPhrase: true }));
}

function candidatesIn(sentence: string, lookUp: LookUp): Draft[] {
  const terms = termsOf(sentence);
  const candidates: Draft[] = [];
  kindsOf(sentence, terms).forEach((kind, i) => {
    if (!kind) return;
    const next: Draft = { start: terms[i].start, end: terms[i].end, kind, ...lookUp(terms, i) };
    const last = candidates.at(-1);
    if (!last || !/^[ -]?$/.test(sentence.slice(last.end, next.start)) || !belongTogether(last.kind, kind)) {
      candidates.push(next);
    } else if (kind === "name" && last.presence !== next.presence) {
      // A name is cut where its support changes, since a summarizer often invents only the first name.
      last.rest = next;
      candidates.push(next);
    } else {
      extend(last, next);
    }
  });
  return candidates;
}

/** The kind of each term of a sentence. A word with no content of its own has none. */
export function kindsOf(sentence: string, terms: Term[]): (SpanKind | undefined)[] {
  return tagSpans(sentence, terms).map((tag, i) => kindOf(terms, i, tag, sentence.slice(0, terms[i].start)));
}

/** `before` is the sentence so far. */
function kindOf(terms: Term[], i: number, tag: Tag, before: string): SpanKind | undefined {
  const { text: word, key } = terms[i];
  if (MONTH.test(word) || WEEKDAY_OR_YEAR.test(word)) return "date";
  const capital = /^\p{Lu}/u.test(word) && key !== "i";
  if (capital && !/(?:^|["“])$/.test(before)) return "name";
  if (PERIOD.test(key) || (RELATIVE.test(key) && PERIOD.test(terms.at(i + 1)?.key ?? ""))) return "date";
  if (key === "old" && before.endsWith("-")) return "date";
  if (AMOUNT.test(key)) return "number";
  if (capital && tag === "PROPN") return "name";
  return CONTENT.includes(tag) && !LIGHT.test(key) ? "word" : undefined;
}

function belongTogether(first: SpanKind, second: SpanKind): boolean {
  const figures = [first, second].every((kind) => kind === "number" || kind === "date");
  return figures || (first === "name" && second === "name");
}

function extend(span: Draft, next: Draft): void {
  const order = BY_SUPPORT.indexOf(next.presence) - BY_SUPPORT.indexOf(span.presence);
  if ((order || next.places.length - span.places.length) < 0) {
    span.presence = next.presence;
    span.places = next.places;
  }
  span.end = next.end;
  span.inPhrase &&= next.inPhrase;
  if (next.kind === "date") span.kind = "date";
}
