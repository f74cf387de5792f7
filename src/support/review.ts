/** Which words of a summary to check. It reads a record, and needs no model. */
import type { Decision, SummaryRecord } from "../record.js";
import { rounded } from "../rounding.js";
import { resplit } from "../text/source.js";
import { overlaps, type Span } from "../text/span.js";
import { type Candidate, candidatesOf, type SpanKind } from "./candidates.js";
import type { Presence } from "./lookup.js";
import { featuresOf, riskOf } from "./risk.js";

/** A span of a summary. `start` and `end` are indices into the summary's text. */
export interface ReviewedSpan extends Span {
  /** The record's. */
  id: string;
  text: string;
  /** From 0 to 1: the chance that the span is neither in the source nor true. */
  risk: number;
  kind: SpanKind;
  presence: Presence;
  /** Who wrote the summary: the model that is explained, or something else. */
  summary: "generated" | "supplied";
  reason: string;
  /** The source's closest sentence, counted from 0. It may lie past what the model read. */
  evidence: { sentence: number; text: string };
  /** At the span's least likely token, the model's best other choice, with the start of its word. */
  instead: { decision: number; text: string; probability: number; preferred: boolean };
}

/** The tokens on each side of a span that help to find its sentence. */
const CONTEXT_TOKENS = 5;
/** Below this, the model's own probability of a span is worth a mention. */
const UNLIKELY = 0.05;

/** Every name, number, date and other content word of the summary, the riskiest first. */
export function review(record: SummaryRecord): ReviewedSpan[] {
  const { id, summary, decisions } = record;
  const { sentences } = resplit(record.source);
  const spans = candidatesOf(record).map((candidate): ReviewedSpan => {
    const { start, end, kind, presence } = candidate;
    const indices = [...decisions.keys()].filter((i) => overlaps(decisions[i], candidate));
    const sentence = closestSentence(record, sentences, candidate, indices);
    return {
      id,
      start,
      end,
      risk: rounded(riskOf(featuresOf(candidate, record))),
      text: summary.text.slice(start, end),
      kind,
      presence,
      summary: summary.generated ? "generated" : "supplied",
      reason: reasonFor(
        record,
        candidate,
        indices.map((i) => decisions[i]),
      ),
      evidence: {
        sentence,
        text: record.source.text.slice(sentences[sentence].start, sentences[sentence].end),
      },
      instead: alternative(record, indices),
    };
  });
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

/** Of the sentences that have the span's words, or else of all, the one that best predicts the words around it. */
function closestSentence(
  { decisions }: SummaryRecord,
  sentences: Span[],
  { places }: Candidate,
  indices: number[],
): number {
  const around = decisions.slice(
    Math.max(0, indices[0] - CONTEXT_TOKENS),
    indices.at(-1)! + 1 + CONTEXT_TOKENS,
  );
  const support = (sentence: number): number =>
    around.reduce((sum, token) => sum + (token.sentences[sentence] ?? 0), 0);
  const holders = [...sentences.keys()].filter((i) => places.some((place) => overlaps(place, sentences[i])));
  return (holders.length > 0 ? holders : [...sentences.keys()]).reduce((best, i) =>
    support(i) > support(best) ? i : best,
  );
}

function alternative({ summary, decisions }: SummaryRecord, indices: number[]): ReviewedSpan["instead"] {
  const decision = indices.reduce((least, i) =>
    decisions[i].logProbability.full < decisions[least].logProbability.full ? i : least,
  );
  const { id, text, start, top } = decisions[decision];
  const rival = top.full.find((candidate) => candidate.id !== id) ?? top.full[0];
  const midWord = [text, rival.text].every((piece) => /^[\p{L}\d]/u.test(piece));
  const wordSoFar = midWord ? summary.text.slice(0, start).split(/\s/).at(-1)! : "";
  const { probability } = rival;
  return { decision, text: (wordSoFar + rival.text).trim(), probability, preferred: top.full[0].id !== id };
}
