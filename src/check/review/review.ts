/** Finds the words of a summary that a reader should check. A review reads a record and needs no model. */
import type { CitedSentence, SummaryRecord } from "../../record/record.js";
import { rounded } from "../../record/rounding.js";
import { clean, resplit } from "../../text/source.js";
import { overlapping, overlaps, type Span } from "../../text/span.js";
import { type Candidate, candidatesOf, type SpanKind } from "../candidates.js";
import { type Finding, findingsOf, reasonFor } from "../finding.js";
import { type Presence, SourceIndex } from "../source-index.js";
import { termsOf } from "../terms.js";
import { type Alternative, alternativeTo } from "./alternative.js";
import { featuresOf, riskOf } from "./risk.js";

/** A span of a summary. `start` and `end` are indices into the summary's text. */
export interface ReviewedSpan extends Finding {
  /** The record's id. */
  id: string;
  text: string;
  /**
   * The probability, from 0 to 1, that the span is neither in the source nor true. For a record with citations, it is
   * the probability that the source does not support the span.
   */
  risk: number;
  kind: SpanKind;
  presence: Presence;
  /** Who wrote the summary: the model that is explained, or something else. */
  summary: "generated" | "supplied";
  /** The span's offsets in the record's `summary.given`, if the record has that field. */
  given?: Span;
  /**
   * The source's closest sentence, counted from 0. If `unread` is true, the model stopped reading before this sentence,
   * and `source.sentences` does not list it.
   */
  evidence: Span & { sentence: number; text: string; unread: boolean };
  /** The summarizer's best other choice. */
  instead: Alternative;
}

/** A span's reason calls it unlikely if the model's probability of the span is below this value. */
const UNLIKELY_PROBABILITY = 0.05;
/** Words that are further than this from a span, in characters, say little about its evidence. */
const MAX_CLAUSE_REACH = 300;

/**
 * Returns every name, number, date and other content word of the summary, riskiest first. For a record with citations,
 * returns the spans that the judge left in doubt instead.
 */
export function review(record: SummaryRecord): ReviewedSpan[] {
  const { id, source, summary, decisions } = record;
  const split = resplit(source);
  const index = SourceIndex.of(split);
  const candidates = candidatesOf(record, index);
  const tokensOf = (span: Span): number[] => overlapping(decisions, span);

  /**
   * Adds a finding's evidence and alternative. The evidence is the source sentence that best matches the finding's
   * clause. If `places` is not empty, only sentences that overlap a place are considered.
   */
  function withEvidence(
    finding: Finding & Pick<ReviewedSpan, "kind" | "presence" | "given">,
    claim: Span,
    places: Span[],
  ): ReviewedSpan {
    const clause = termsOf(clauseAround(summary.text, finding, claim));
    const ranked = index.search(clause).map(({ unit }) => index.units[unit]);
    const unitAtPlace = ranked.find((unit) => places.some((place) => overlaps(place, unit)));
    const closest = unitAtPlace ?? places.at(0) ?? ranked.at(0) ?? split.sentences[0];
    const [sentence = 0] = overlapping(split.sentences, closest);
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
      // If the finding quotes the source's wording, prefer evidence that contains that wording.
      const { sourceSays } = finding;
      const withSourceWording = (spans: Span[]): Span[] =>
        spans.filter(
          ({ start, end }) => sourceSays && clean(source.text.slice(start, end)).includes(sourceSays),
        );
      const places = [
        withSourceWording(claim.citations),
        withSourceWording(split.sentences),
        claim.citations,
      ];
      return withEvidence(
        { ...finding, kind, presence },
        claim,
        places.find(({ length }) => length > 0) ?? [],
      );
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
      likely: Math.exp(logProbability) >= UNLIKELY_PROBABILITY,
    });
    // If the source uses the word only among other neighbours, its occurrences do not point to the right sentence.
    const evidencePlaces = inPhrase || presence === "unread" ? places : [];
    const finding = { start, end, risk, reason, kind, presence, ...(summary.given && { given }) };
    return withEvidence(finding, candidate.sentence, evidencePlaces);
  }

  const spans = summary.sentences?.flatMap(fromJudge) ?? candidates.map(fromRecord);
  return spans.sort((a, b) => b.risk - a.risk);
}

/** Returns the clause around a span, or the whole sentence if the clause has fewer than three other words. */
function clauseAround(text: string, span: Span, whole: Span): string {
  const sentence = {
    start: Math.max(whole.start, span.start - MAX_CLAUSE_REACH),
    end: Math.min(whole.end, span.end + MAX_CLAUSE_REACH),
  };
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
