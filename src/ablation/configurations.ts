/** The paper's Table 1: what each configuration of model and input predicts, compared with S_full. */
import type { Row } from "../engine/addon.js";
import type { Meter } from "../engine/meter.js";
import type { Model, Prediction } from "../engine/model.js";
import type { Scorer } from "../engine/scorer.js";
import type { Decision } from "../record.js";
import { rounded } from "../rounding.js";

const TOP_TOKENS = 3;
/** Bounds the memory of a comparison, which holds whole distributions. */
const DECISIONS_PER_COMPARISON = 128;

export interface Predictions {
  full: Prediction;
  empty: Prediction;
  lm: Prediction;
  other?: Prediction;
}

export type Comparison = Pick<Decision, "distance" | "probability" | "logProbability" | "top">;

/** What a summarizer predicts for every decision when it reads `ids`. One pass. */
export async function predict(scorer: Scorer, ids: readonly number[], meter: Meter): Promise<Prediction> {
  const { model } = scorer;
  return { model, states: await model.states(scorer.row(model.wrap(ids), scorer.queries()), meter) };
}

/** LM∅, asked to fill a mask after the summary so far: given an empty source, pre-trained BART just stops. */
export async function predictByFilling(
  lm: Model,
  summary: readonly number[],
  meter: Meter,
): Promise<Prediction> {
  const { tokenizer, search, shape } = lm.checkpoint;
  const states = new Float32Array(summary.length * shape.width);
  await Promise.all(
    summary.map(async (token, decision) => {
      const before = summary.slice(0, decision);
      const row: Row = {
        source: lm.wrap([...before, tokenizer.mask!]),
        prefix: Int32Array.from([search.start, tokenizer.bos, ...before]),
        positions: Int32Array.of(decision + 1),
        tokens: Int32Array.of(token),
      };
      states.set(await lm.states(row, meter), decision * shape.width);
    }),
  );
  return { model: lm, states };
}

/** For each decision, what the configurations make of its token, and how far each is from S_full. */
export async function compare(
  scorer: Scorer,
  { full, ...ablated }: Predictions,
  meter: Meter,
): Promise<Comparison[]> {
  const entries = Object.entries({ full, ...ablated }).filter(([, prediction]) => prediction);
  const { tokenizer } = scorer.model.checkpoint;

  async function comparePart(first: number): Promise<Comparison[]> {
    const tokens = scorer.summary.slice(first, first + DECISIONS_PER_COMPARISON);
    const parts = entries.map(([, { model, states }]) => {
      const { width } = model.checkpoint.shape;
      return { model, states: states.subarray(first * width, (first + tokens.length) * width) };
    });
    const found = await scorer.model.compare(parts, tokens, scorer.tempering, TOP_TOKENS, meter);

    return tokens.map((_, i) => {
      const each = <T>(read: (at: number) => T, skip = 0): Record<keyof Predictions, T> =>
        Object.fromEntries(
          entries.map(([name], c) => [name, read(c * tokens.length + i)]).slice(skip),
        ) as Record<keyof Predictions, T>;
      return {
        distance: each((at) => rounded(found.distance[at]), 1),
        probability: each((at) => rounded(found.probability[at])),
        logProbability: each((at) => rounded(found.logProbability[at])),
        top: each((at) =>
          Array.from(found.topIds.subarray(at * TOP_TOKENS, (at + 1) * TOP_TOKENS), (id, rank) => ({
            id,
            text: tokenizer.textOf(id),
            probability: rounded(found.topProbabilities[at * TOP_TOKENS + rank]),
          })),
        ),
      };
    });
  }

  const firsts = [...scorer.summary.keys()].filter((i) => i % DECISIONS_PER_COMPARISON === 0);
  return (await Promise.all(firsts.map(comparePart))).flat();
}
