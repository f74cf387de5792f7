/** The spans of a summary that could be wrong. */
import type { SummaryRecord } from "../record.js";
import { splitSentences } from "../text/sentences.js";
import type { Span } from "../text/span.js";
import { type Tag, tagSpans } from "../text/tags.js";
import { type Found, lookupIn, type Presence } from "./lookup.js";
import { MONTH, type Term, termsOf } from "./terms.js";

export type SpanKind = "name" | "number" | "date" | "word";

/** It is found as well as its least supported word is. */
export interface Candidate extends Span, Found {
  kind: SpanKind;
  /** The summary's sentence that it starts in. */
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

export function candidatesOf({
  source,
  summary: { text },
}: Pick<SummaryRecord, "source" | "summary">): Candidate[] {
  const lookUp = lookupIn(source);
  const terms = termsOf(text);
  const tags = tagSpans(text, terms);
  const sentences = splitSentences(text);
  const candidates: Candidate[] = [];

  terms.forEach((term, i) => {
    const sentence = sentences.find(({ end }) => end > term.start)!;
    const kind = kindOf(terms, i, tags[i], text.slice(sentence.start, term.start));
    if (!kind) return;
    const next: Candidate = { start: term.start, end: term.end, kind, sentence, ...lookUp(terms, i) };
    const last = candidates.at(-1);
    if (!last || !/^[ -]?$/.test(text.slice(last.end, next.start)) || !belongTogether(last.kind, kind)) {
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

function extend(span: Candidate, next: Candidate): void {
  const order = BY_SUPPORT.indexOf(next.presence) - BY_SUPPORT.indexOf(span.presence);
  if ((order || next.places.length - span.places.length) < 0) {
    span.presence = next.presence;
    span.places = next.places;
  }
  span.end = next.end;
  span.inPhrase &&= next.inPhrase;
  if (next.kind === "date") span.kind = "date";
}
