/** A logistic regression for the probability that a span is unsupported and false. `scripts/fit-review.js` fits it. */
import type { Decision, SummaryRecord } from "../../record/record.js";
import { overlapping, type Span } from "../../text/span.js";
import type { Candidate } from "../candidates.js";
import { logisticProbability } from "../logistic.js";
import { REVIEW_WEIGHTS } from "./weights.js";

export type RiskFeatures = Record<keyof typeof REVIEW_WEIGHTS, number>;

export function riskOf(features: RiskFeatures, weights: RiskFeatures = REVIEW_WEIGHTS): number {
  return logisticProbability(features, weights);
}

/**
 * Returns the log-probability gap, in nats, between the summarizer's top token and this token. Temperature only scales
 * the gap, so multiplying by the temperature removes its effect.
 */
function gapOf({ top, probability }: Decision, temperature: number): number {
  return temperature * Math.log(top.full[0].probability / Math.max(probability.full, 1e-38));
}

/**
 * Returns a span's features. No feature depends on the temperature or on the language model, so the weights hold for
 * any choice of either.
 */
export function featuresOf(candidate: Candidate, { decisions, settings }: SummaryRecord): RiskFeatures {
  const { start, kind, presence, inPhrase, sentence, rest } = candidate;
  const tokensOf = (span: Span): Decision[] => overlapping(decisions, span).map((i) => decisions[i]);
  /**
   * Returns log(1 + negative log-likelihood), which keeps one very unlikely token from outweighing the other features.
   */
  const surprise = (span: Span, of: "full" | "empty"): number =>
    Math.log1p(tokensOf(span).reduce((nll, token) => nll - token.logProbability[of], 0));
  const surname = presence === "absent" ? rest : undefined;
  return {
    bias: 1,
    absent: Number(presence === "absent"),
    variant: Number(presence === "variant"),
    unread: Number(presence === "unread"),
    inPhrase: Number(inPhrase),
    figure: Number(kind === "number" || kind === "date"),
    word: Number(kind === "word"),
    // Invented details are more common near the end of a sentence.
    lateness: (start - sentence.start) / (sentence.end - sentence.start),
    surprise: surprise(candidate, "full"),
    surpriseWithoutSource: surprise(candidate, "empty"),
    gap: Math.log1p(Math.max(0, ...tokensOf(candidate).map((token) => gapOf(token, settings.temperature)))),
    // A first name that the source lacks is usually right if the model, without the source, predicts the surname from
    // it.
    addsToName: Number(surname !== undefined),
    surnameSurprise: surname ? surprise(surname, "empty") : 0,
  };
}
