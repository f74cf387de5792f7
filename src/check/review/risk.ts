/** How likely a span is to be unsupported and false: a logistic regression. `scripts/fit-review.js` fits it. */
import type { Decision, SummaryRecord } from "../../record/record.js";
import { overlaps, type Span } from "../../text/span.js";
import type { Candidate } from "../candidates.js";
import { chanceOf } from "../logistic.js";
import { REVIEW_WEIGHTS } from "./weights.js";

export type RiskFeatures = Record<keyof typeof REVIEW_WEIGHTS, number>;

export function riskOf(features: RiskFeatures, weights: RiskFeatures = REVIEW_WEIGHTS): number {
  return chanceOf(features, weights);
}

/** How far the summarizer's first choice is above a token, in nats. Tempering only scales that. */
function gapOf({ top, probability }: Decision, temperature: number): number {
  return temperature * Math.log(top.full[0].probability / Math.max(probability.full, 1e-38));
}

/** None depends on the temperature or on the language model, so the weights hold under any choice of those. */
export function featuresOf(candidate: Candidate, { decisions, settings }: SummaryRecord): RiskFeatures {
  const { start, kind, presence, inPhrase, sentence, rest } = candidate;
  /** log(1 + NLL), which keeps one very unlikely token from outweighing all else. */
  const surprise = (span: Span, of: "full" | "empty"): number =>
    Math.log1p(
      decisions.reduce((nll, token) => nll - (overlaps(token, span) ? token.logProbability[of] : 0), 0),
    );
  const nameOpening = presence === "absent" ? rest : undefined;
  return {
    bias: 1,
    absent: Number(presence === "absent"),
    variant: Number(presence === "variant"),
    unread: Number(presence === "unread"),
    inPhrase: Number(inPhrase),
    figure: Number(kind === "number" || kind === "date"),
    word: Number(kind === "word"),
    // Invented details gather at a sentence's end.
    lateness: (start - sentence.start) / (sentence.end - sentence.start),
    surprise: surprise(candidate, "full"),
    surpriseWithoutSource: surprise(candidate, "empty"),
    gap: Math.log1p(
      Math.max(
        0,
        ...decisions
          .filter((token) => overlaps(token, candidate))
          .map((token) => gapOf(token, settings.temperature)),
      ),
    ),
    // An added first name is mostly right if, with no source, it leads the model to the surname.
    addsToName: Number(nameOpening !== undefined),
    surnameSurprise: nameOpening ? surprise(nameOpening, "empty") : 0,
  };
}
