/** The paper's Table 1: what each configuration of model and input predicts, compared with S_full. */
import type { Tempering } from "../engine/addon.js";
import type { Meter } from "../engine/meter.js";
import type { Prediction } from "../engine/model.js";
import type { Scorer } from "../engine/scorer.js";
import type { Decision } from "../record.js";
import { rounded } from "../rounding.js";
import type { Tokenizer } from "../text/tokenizer.js";

const TOP_TOKENS = 3;

export interface Predictions {
  full: Prediction;
  empty: Prediction;
  lm: Prediction;
  other?: Prediction;
}

export type Comparison = Pick<Decision, "distance" | "probability" | "logProbability" | "top">;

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
): Promise<Comparison[]> {
  const predictions = other ? [full, empty, lm, other] : [full, empty, lm];
  const values = await full.model.compare(predictions, summary, tempering, TOP_TOKENS, meter);

  /** Reads the numbers of the next configuration of the next token. */
  let at = 0;
  function next(): {
    distance: number;
    probability: number;
    logProbability: number;
    top: Decision["top"]["full"];
  } {
    const top = [];
    for (let rank = at + 3; rank < at + 3 + TOP_TOKENS; rank++) {
      const id = values[rank];
      top.push({ id, text: tokenizer.textOf(id), probability: rounded(values[rank + TOP_TOKENS]) });
    }
    const found = {
      distance: rounded(values[at]),
      probability: rounded(values[at + 1]),
      logProbability: rounded(values[at + 2]),
      top,
    };
    at += 3 + 2 * TOP_TOKENS;
    return found;
  }

  return summary.map(() => {
    const [full, empty, lm, other] = predictions.map(next);
    const comparison: Comparison = {
      distance: { empty: empty.distance, lm: lm.distance },
      probability: { full: full.probability, empty: empty.probability, lm: lm.probability },
      logProbability: { full: full.logProbability, empty: empty.logProbability, lm: lm.logProbability },
      top: { full: full.top, empty: empty.top, lm: lm.top },
    };
    if (other) {
      comparison.distance.other = other.distance;
      comparison.probability.other = other.probability;
      comparison.logProbability.other = other.logProbability;
      comparison.top.other = other.top;
    }
    return comparison;
  });
}
