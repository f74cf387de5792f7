/** Which words of a summary to check. It reads a record, and needs no model. */
import type { CitedSentence, Decision, SummaryRecord } from "../record/record.js";
import { rounded } from "../record/rounding.js";
import { resplit } from "../text/source.js";
import { overlaps, type Span } from "../text/span.js";
import { type Alternative, alternativeTo } from "./alternative.js";
import { type Candidate, candidatesOf, type SpanKind } from "./candidates.js";
import type { Presence } from "./lookup.js";
import { Passages } from "./passages.js";
import { featuresOf, riskOf } from "./risk.js";
import { termsOf } from "./terms.js";

/** A span of a summary. `start` and `end` are indices into the summary's text. */
export interface ReviewedSpan extends Span {
  /** The record's. */
  id: string;
  text: string;
  /** From 0 to 1: the chance that the span is neither in the source nor true. With citations, that the source does not support it. */
  risk: number;
  kind: SpanKind;
  presence: Presence;
  /** Who wrote the summary: the model that is explained, or something else. */
  summary: "generated" | "supplied";
  reason: string;
  /** Its place in the record's `summary.given`, if there is one. */
  given?: Span;
  /** The source's closest sentence, counted from 0. If it is `unread`, the model stopped before it, and `source.sentences` lacks it. */
  evidence: Span & { sentence: number; text: string; unread: boolean };
  /** The summarizer's best other choice. */
  instead: Alternative;
  /** What the source says in its place, if the judge found that it says otherwise. */
  sourceSays?: string;
}

type Risky = Pick<
  ReviewedSpan,
  "start" | "end" | "risk" | "reason" | "kind" | "presence" | "given" | "sourceSays"
>;

/** Below this, the model's own probability of a span is worth a mention. */
const UNLIKELY = 0.05;

/**
 * Every name, number, date and other content word of the summary, the riskiest first. For a record with citations,
 * it is the spans that the judge's reading left in doubt.
 */
export function review(record: SummaryRecord): ReviewedSpan[] {
  const { id, source, summary, decisions } = record;
  const split = resplit(source);
  const passages = new Passages(split);
  const candidates = candidatesOf(record);
  const tokensOf = (span: Span): number[] =>
    [...decisions.keys()].filter((i) => overlaps(decisions[i], span));

  function reviewed(found: Risky, claim: Span, places: Span[]): ReviewedSpan {
    const sentence = closestSentence(passages, clauseAround(summary.text, found, claim), places);
    const { start, end } = split.sentences[sentence];
    const evidence = {
      sentence,
      start,
      end,
      text: source.text.slice(start, end),
      unread: sentence >= source.sentences.length,
    };
    return {
      id,
      ...found,
      text: summary.text.slice(found.start, found.end),
      summary: summary.generated ? "generated" : "supplied",
      evidence,
      instead: alternativeTo(record, tokensOf(found), evidence.text),
    };
  }

  function fromJudge(claim: CitedSentence): ReviewedSpan[] {
    return claim.spans.map(({ start, end, risk, reason, instead }) => {
      const within = candidates.filter((candidate) => overlaps(candidate, { start, end }));
      const { kind = "word", presence = "exact" } =
        within.find(({ presence }) => presence === "absent") ?? within.at(0) ?? {};
      return reviewed(
        { start, end, risk, reason, kind, presence, ...(instead && { sourceSays: instead }) },
        claim,
        claim.citations,
      );
    });
  }

  function fromRecord(candidate: Candidate): ReviewedSpan {
    const { start, end, kind, presence, given, inPhrase, places } = candidate;
    const risk = rounded(riskOf(featuresOf(candidate, record)));
    const reason = reasonFor(
      record,
      candidate,
      tokensOf(candidate).map((i) => decisions[i]),
    );
    // A word that the source has only in another setting is no guide to the sentence.
    const holders = inPhrase || presence === "unread" ? places : [];
    return reviewed(
      { start, end, risk, reason, kind, presence, ...(summary.given && { given }) },
      candidate.sentence,
      holders,
    );
  }

  const spans = summary.sentences?.flatMap(fromJudge) ?? candidates.map(fromRecord);
  return spans.sort((a, b) => b.risk - a.risk);
}

function reasonFor({ source }: SummaryRecord, { presence, places }: Candidate, tokens: Decision[]): string {
  if (presence === "unread") return "It occurs only in the part of the source that the model did not read.";
  const probability = Math.exp(tokens.reduce((sum, { logProbability }) => sum + logProbability.full, 0));
  const [place] = places;
  const found = {
    absent: "It is not in the source",
    variant: `The source has only “${place && source.text.slice(place.start, place.end)}”`,
    exact: "It is in the source",
  }[presence];
  if (probability < UNLIKELY)
    return `${found}, ${presence === "exact" ? "but" : "and"} the model finds it unlikely here.`;
  return presence === "absent"
    ? `${found}, but the model expects it: a guess, or its own knowledge.`
    : `${found}.`;
}

/** The words between the commas around a span, or its whole sentence if that leaves too few others. */
function clauseAround(text: string, span: Span, sentence: Span): string {
  const before = text
    .slice(sentence.start, span.start)
    .split(/[,;:] /)
    .at(-1)!;
  const [after] = text.slice(span.end, sentence.end).split(/[,;:] /);
  const enough = termsOf(`${before} ${after}`).length >= 3;
  return enough
    ? before + text.slice(span.start, span.end) + after
    : text.slice(sentence.start, sentence.end);
}

/** The sentence that best matches a clause, among those with one of these places, if there are any. */
function closestSentence(passages: Passages, clause: string, places: Span[]): number {
  const ranked = passages.search(termsOf(clause)).map(({ passage }) => passages.all[passage]);
  const holder = ranked.find((passage) => places.some((place) => overlaps(place, passage)));
  return (holder ?? ranked.at(0))?.sentence ?? 0;
}
