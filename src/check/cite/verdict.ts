/** Turns the judge's answer about one claim into its verdict, its support, its citations and the spans to check. */
import type { CitedSentence } from "../../record/record.js";
import { rounded } from "../../record/rounding.js";
import type { Span } from "../../text/span.js";
import { keyPhrasesOf } from "../candidates.js";
import { type Claim, originOf } from "../claims/claims.js";
import { type Finding, LEAST_SUPPORT, verdictOf } from "../finding.js";
import { logisticProbability } from "../logistic.js";
import type { SourceIndex } from "../source-index.js";
import { citationByJudge, citationsOf, type Cited } from "./citations.js";
import { tryCorrection } from "./correction.js";
import { claimFeatures, wordFeatures, wordsOfClaim } from "./features.js";
import { coverageOf } from "./passages.js";
import { type Checker, type Judgement, queryOf } from "./reading.js";
import { checkRemark } from "./remark.js";
import { spansOf } from "./spans.js";
import type { CITE_WEIGHTS } from "./weights.js";

/** A claim with no citation has its support capped at this value. */
const MAX_SUPPORT_WITHOUT_EVIDENCE = 0.1;
/**
 * If the matching units have less than this share of a claim's content words, they may match by chance, so the judge
 * chooses the citation instead.
 */
const PARAPHRASE_COVERAGE = 0.3;

export async function citeClaim(
  summary: string,
  claim: Claim,
  judgement: Judgement,
  index: SourceIndex,
  checker: Checker,
): Promise<CitedSentence> {
  const { ask, weights } = checker;
  const place = quote(summary, withOpeningMarks(summary, originOf(claim)));
  const spanOf = ({ start, end, risk, reason, sourceSays }: Finding): CitedSentence["spans"][0] => ({
    ...quote(summary, originOf(claim, { start, end })),
    risk,
    reason,
    ...(sourceSays && { instead: sourceSays }),
  });
  if (claim.absent) {
    const { support, cited, findings } = await checkRemark(
      { ...claim, absent: claim.absent },
      judgement,
      index,
      checker,
    );
    // A remark that takes something false for granted is an unsupported claim like any other.
    const verdict = findings.length > 0 ? "unsupported" : "about-source";
    return {
      ...place,
      verdict,
      support: rounded(support),
      citations: withContext(cited, index),
      spans: findings.map(spanOf),
    };
  }

  let { support, findings } = scoreClaim(claim, judgement, index, weights);
  let cited = citationsOf(claim, judgement, index, weights.citation);
  const isParaphrase =
    cited.length === 0 || coverageOf(queryOf(claim), judgement.cover, index) < PARAPHRASE_COVERAGE;
  if (isParaphrase && support >= LEAST_SUPPORT.unsupported && hasContent(claim))
    cited = [await citationByJudge(claim, judgement, index, ask)];
  if (cited.length === 0) support = Math.min(support, MAX_SUPPORT_WITHOUT_EVIDENCE);
  if (support < LEAST_SUPPORT.unsupported)
    ({ findings, cited } = await tryCorrection(claim, judgement, { support, findings, cited }, index, ask));

  const found = {
    support: rounded(support),
    citations: withContext(cited, index),
    spans: findings.map(spanOf),
  };
  return { ...place, verdict: verdictOf(found), ...found };
}

/** Computes support and findings without querying the judge again. The findings' offsets index the claim's own text. */
export function scoreClaim(
  claim: Claim,
  judgement: Judgement,
  index: SourceIndex,
  weights: typeof CITE_WEIGHTS,
): { support: number; findings: Finding[] } {
  const words = wordsOfClaim(claim, judgement, index);
  const fitted = logisticProbability(claimFeatures(judgement, words), weights.claim);
  const doubt = Math.max(fitted, 1 - (judgement.maxSupport ?? 1));
  const risks = wordFeatures(words).map((features) => doubt * logisticProbability(features, weights.word));
  return { support: 1 - doubt, findings: spansOf(claim.text, words, risks) };
}

/** Whether a claim or its context has a content word. Nothing can be evidence for a bare "Yes." or "It is." */
function hasContent({ statement, context }: Claim): boolean {
  const text = [...(context?.before ?? []), statement].join(" ");
  return keyPhrasesOf(text).some(
    ({ start, end }) => !/^(?:yes|no|true|correct|right)$/i.test(text.slice(start, end)),
  );
}

/** Returns each citation followed by its context: its headings, its table header, and its question or answer. */
function withContext(cited: Cited[], index: SourceIndex): CitedSentence["citations"] {
  const { units, sources } = index;
  const shown = new Set(cited.map(({ unit }) => unit));
  return cited.flatMap(({ unit, score }) => {
    const { headings, partner = unit, source } = units[unit];
    const context = [...headings, partner].filter((part) => !shown.has(part) && shown.add(part));
    const { id } = sources[source];
    return [unit, ...context].map((part) => ({
      ...(id !== undefined && { source: id }),
      ...index.quote(part),
      score: rounded(score),
      ...(part !== unit && { context: true as const }),
    }));
  });
}

/**
 * Widens a span to include its opening emphasis marks, so that a quote of `**Cost:** £2m` does not start inside them.
 */
function withOpeningMarks(summary: string, { start, end }: Span): Span {
  const [marks = ""] = /[*_]+$/.exec(summary.slice(Math.max(0, start - 3), start)) ?? [];
  return { start: summary.slice(start, end).includes(marks) ? start - marks.length : start, end };
}

export function quote(text: string, { start, end }: Span): Span & { text: string } {
  return { start, end, text: text.slice(start, end) };
}
