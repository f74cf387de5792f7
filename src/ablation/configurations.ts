/** The paper's Table 1: what each configuration of model and input predicts, compared with S_full. */
import type { Tempering } from "../engine/addon.js";
import type { Meter } from "../engine/meter.js";
import type { Comparison, Prediction } from "../engine/model.js";
import type { Scorer } from "../engine/scorer.js";
import type { Decision } from "../record/record.js";
import { rounded } from "../record/rounding.js";
import type { Tokenizer } from "../text/tokenizer.js";

const TOP_TOKENS = 3;

export interface Predictions {
  full: Prediction;
  empty: Prediction;
  lm: Prediction;
  other?: Prediction;
}

export type Ablated = Pick<Decision, "distance" | "probability" | "logProbability" | "top">;

/** What a summarizer predicts for every decision when it reads `ids`. One pass. */
export function predict(scorer: Scorer, ids: readonly number[], meter: Meter): Promise<Prediction> {
  return scorer.model.predict({ row: scorer.row(ids, scorer.queries()) }, meter);
}

/** For each token of the summary, what the configurations make of it, and how far each is from S_full. */
export async function compare(
  { full, empty, lm, other }: Predictions,
  summary: readonly number[],
  tempering: Tempering,
  tokenizer: Tokenizer,
  meter: Meter,
): Promise<Ablated[]> {
  const predictions = other ? [full, empty, lm, other] : [full, empty, lm];
  const topOf = ({ top }: Comparison): Decision["top"]["full"] =>
    top.map(({ id, probability }) => ({ id, text: tokenizer.textOf(id), probability: rounded(probability) }));
  const compared = await full.model.compare(predictions, summary, tempering, TOP_TOKENS, meter);
  return compared.map(([full, empty, lm, other]) => {
    const withoutSource = <T>(read: (one: Comparison) => T): { empty: T; lm: T; other?: T } => ({
      empty: read(empty),
      lm: read(lm),
      ...(other && { other: read(other) }),
    });
    const each = <T>(read: (one: Comparison) => T): { full: T; empty: T; lm: T; other?: T } => ({
      full: read(full),
      ...withoutSource(read),
    });
    return {
      distance: withoutSource(({ distance }) => rounded(distance)),
      probability: each(({ probability }) => rounded(probability)),
      logProbability: each(({ logProbability }) => rounded(logProbability)),
      top: each(topOf),
    };
  });
}
