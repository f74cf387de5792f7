/** One method on one document, under the stopwatch. */
import { z } from "zod";
import { onlyTokens } from "../ablation/partial.js";
import { attributeWith } from "../attribution/attribute.js";
import type { Method, Subject } from "../attribution/method.js";
import { tokenRanking } from "../attribution/scores.js";
import { BUDGETS } from "../evaluation/budgets.js";
import { fillBudget } from "../evaluation/fill.js";
import type { Runtime } from "../runtime/runtime.js";

const timingSchema = z.object({
  seconds: z.number(),
  gflop: z.number(),
  passes: z.number(),
  peakBytes: z.number(),
  largestBatch: z.number(),
});

export const trialSchema = z.object({
  /** Only a method that probes the sentences has this stage. */
  probing: timingSchema.optional(),
  attribution: timingSchema,
  /** At each budget, the sum of the decisions' NLL. Null where the method was extrapolated. */
  dispTok: z.array(z.number()).nullable(),
});

export type Timing = z.infer<typeof timingSchema>;
export type MethodTrial = z.infer<typeof trialSchema>;

/** DispTok is taken after the watch stops. */
export async function tryMethod(runtime: Runtime, method: Method, subject: Subject): Promise<MethodTrial> {
  const lap = stopwatch(runtime);
  let probing: Timing | undefined;
  const probeSentences = (): Promise<number[][]> => subject.probeSentences().finally(() => (probing = lap()));
  const results = await attributeWith(method, { ...subject, probeSentences });
  const attribution = lap();

  const { source, decisions } = subject;
  const { gap } = runtime.plan().checkpoints.summarizer;
  const dispTok = BUDGETS.dispTok.map(() => 0);
  const shown = results.flatMap(({ tokens, sentences }, i) => {
    const ranking = tokenRanking(tokens, sentences, source.sentences);
    const alone = subject.about(source, [decisions[i]]);
    return BUDGETS.dispTok.map(async (budget, at) => {
      const [logProbability] = await alone.objective(onlyTokens(source, fillBudget(ranking, budget), gap));
      dispTok[at] -= logProbability;
    });
  });
  await Promise.all(shown);
  return { probing, attribution, dispTok };
}

/**
 * Times one batch of occlusion, and scales it to the whole source. The masks are spread evenly, since a chat model's
 * row costs less the later its mask stands.
 */
export async function extrapolateOcclusion(
  runtime: Runtime,
  subject: Subject,
  rows: number,
): Promise<MethodTrial> {
  const { length } = subject.source.tokens;
  const masks = Math.min(length, rows - 1); // the whole source is a row too
  const lap = stopwatch(runtime);
  await subject.occlude(Array.from({ length: masks }, (_, i) => Math.floor(((i + 0.5) * length) / masks)));
  const batch = lap();
  const scale = (length + 1) / batch.passes;
  const whole = { seconds: batch.seconds * scale, gflop: batch.gflop * scale, passes: length + 1 };
  return { attribution: { ...batch, ...whole }, dispTok: null };
}

/** The function gives what has run since it was last called. */
function stopwatch(runtime: Runtime): () => Timing {
  let start = 0;
  function lap(): Timing {
    const { gflop, passes, peakBytes, largestBatch } = runtime.takeUsage();
    const seconds = (performance.now() - start) / 1000;
    start = performance.now();
    return { seconds, gflop, passes, peakBytes: Math.max(0, ...peakBytes.values()), largestBatch };
  }
  lap();
  return lap;
}
