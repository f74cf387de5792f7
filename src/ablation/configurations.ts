/** The paper's Table 1: what each configuration of model and input predicts, compared with S_full. */
import type { Tempering } from "../engine/addon.js";
import type { Meter } from "../engine/meter.js";
import type { TokenComparison, Prediction } from "../engine/model.js";
import type { Scorer } from "../engine/scorer.js";
import type { Decision } from "../record/record.js";
import { packedMap, rounded } from "../record/rounding.js";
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
export function predict(
  scorer: Scorer,
  ids: readonly number[],
  meter: Meter,
  keepsSource = false,
): Promise<Prediction> {
  return scorer.model.predict({ row: scorer.row(ids, scorer.queries()) }, meter, keepsSource);
}

/** For each token of the summary, what the configurations make of it, and how far each is from S_full. */
export async function comparePredictions(
  { full, empty, lm, other }: Predictions,
  summary: readonly number[],
  tempering: Tempering,
  tokenizer: Tokenizer,
  meter: Meter,
): Promise<Ablated[]> {
  const predictions = other ? [full, empty, lm, other] : [full, empty, lm];
  const topOf = ({ top }: TokenComparison): Decision["top"]["full"] =>
    packedMap(top, ({ id, probability }) => ({
      id,
      text: tokenizer.textOf(id),
      probability: rounded(probability),
    }));
  const compared = await full.model.compare(predictions, summary, tempering, TOP_TOKENS, meter);
  return compared.map(([full, empty, lm, other]) => {
    const ablated: Ablated = {
      distance: { empty: rounded(empty.distance), lm: rounded(lm.distance) },
      probability: {
        full: rounded(full.probability),
        empty: rounded(empty.probability),
        lm: rounded(lm.probability),
      },
      logProbability: {
        full: rounded(full.logProbability),
        empty: rounded(empty.logProbability),
        lm: rounded(lm.logProbability),
      },
      top: { full: topOf(full), empty: topOf(empty), lm: topOf(lm) },
    };
    if (!other) return ablated;
    for (const field of ["distance", "probability", "logProbability"] as const)
      ablated[field].other = rounded(other[field]);
    ablated.top.other = topOf(other);
    return ablated;
  });
}
