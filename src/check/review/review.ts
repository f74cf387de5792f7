/** Which words of a summary to check. It reads a record, and needs no model. */
import type { CitedSentence, SummaryRecord } from "../../record/record.js";
import { rounded } from "../../record/rounding.js";
import { clean, resplit } from "../../text/source.js";
import { overlaps, type Span } from "../../text/span.js";
import { type Alternative, alternativeTo } from "./alternative.js";
import { type Candidate, candidatesOf, type SpanKind } from "../candidates.js";
import { type Finding, findingsOf, reasonFor } from "../finding.js";
import { featuresOf, riskOf } from "./risk.js";
import { type Presence, SourceIndex } from "../source-index.js";
import { termsOf } from "../terms.js";

/** A span of a summary. `start` and `end` are indices into the summary's text. */
export interface ReviewedSpan extends Finding {
  /** The record's. */
  id: string;
  text: string;
  /** From 0 to 1: the chance that the span is neither in the source nor true. With citations, that the source does not support it. */
  risk: number;
  kind: SpanKind;
  presence: Presence;
  /** Who wrote the summary: the model that is explained, or something else. */
  summary: "generated" | "supplied";
  /** Its place in the record's `summary.given`, if there is one. */
  given?: Span;
  /** The source's closest sentence, counted from 0. If it is `unread`, the model stopped before it, and `source.sentences` lacks it. */
  evidence: Span & { sentence: number; text: string; unread: boolean };
  /** The summarizer's best other choice. */
  instead: Alternative;
}

/** Below this, the model's own probability of a span is worth a mention. */
const UNLIKELY = 0.05;

/**
 * Every name, number, date and other content word of the summary, the riskiest first. For a record with citations,
 * it is the spans that the judge's reading left in doubt.
 */
export function review(record: SummaryRecord): ReviewedSpan[] {
  const { id, source, summary, decisions } = record;
  const split = resplit(source);
  const index = SourceIndex.of(split);
  const candidates = candidatesOf(record, index);
  const tokensOf = (span: Span): number[] =>
    [...decisions.keys()].filter((i) => overlaps(decisions[i], span));

  /** Its evidence is the sentence that best matches its clause, among those with one of `places`, if there are any. */
  function reviewed(
    finding: Finding & Pick<ReviewedSpan, "kind" | "presence" | "given">,
    claim: Span,
    places: Span[],
  ): ReviewedSpan {
    const clause = termsOf(clauseAround(summary.text, finding, claim));
    const ranked = index.search(clause).map(({ unit }) => index.units[unit]);
    const holder = ranked.find((unit) => places.some((place) => overlaps(place, unit)));
    const closest = holder ?? places.at(0) ?? ranked.at(0) ?? split.sentences[0];
    const sentence = Math.max(
      0,
      split.sentences.findIndex((one) => overlaps(one, closest)),
    );
    const { start, end } = split.sentences[sentence];
    const text = source.text.slice(start, end);
    return {
      id,
      ...finding,
      text: summary.text.slice(finding.start, finding.end),
      summary: summary.generated ? "generated" : "supplied",
      evidence: { sentence, start, end, text, unread: sentence >= source.sentences.length },
      instead: alternativeTo(record, tokensOf(finding), text),
    };
  }

  function fromJudge(claim: CitedSentence): ReviewedSpan[] {
    return findingsOf(claim).map((finding) => {
      const within = candidates.filter((candidate) => overlaps(candidate, finding));
      const { kind = "word", presence = "exact" } =
        within.find(({ presence }) => presence === "absent") ?? within.at(0) ?? {};
      // The evidence for what the source says is where it says so.
      const { sourceSays } = finding;
      const saying = (spans: Span[]): Span[] =>
        spans.filter(
          ({ start, end }) => sourceSays && clean(source.text.slice(start, end)).includes(sourceSays),
        );
      const places = [saying(claim.citations), saying(split.sentences), claim.citations];
      return reviewed({ ...finding, kind, presence }, claim, places.find(({ length }) => length > 0) ?? []);
    });
  }

  function fromRecord(candidate: Candidate): ReviewedSpan {
    const { start, end, kind, presence, given, inPhrase, places } = candidate;
    const risk = rounded(riskOf(featuresOf(candidate, record)));
    const logProbability = tokensOf(candidate).reduce((sum, i) => sum + decisions[i].logProbability.full, 0);
    const reason = reasonFor({
      absent: presence === "absent" ? "all" : [],
      variant: presence === "variant" ? places[0].text : undefined,
      unread: presence === "unread",
      stray: !inPhrase,
      likely: Math.exp(logProbability) >= UNLIKELY,
    });
    // A word that the source has only in another setting is no guide to the sentence.
    const holders = inPhrase || presence === "unread" ? places : [];
    const finding = { start, end, risk, reason, kind, presence, ...(summary.given && { given }) };
    return reviewed(finding, candidate.sentence, holders);
  }

  const spans = summary.sentences?.flatMap(fromJudge) ?? candidates.map(fromRecord);
  return spans.sort((a, b) => b.risk - a.risk);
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
