import { compare, predict, predictByFilling } from "../../ablation/configurations.js";
import { idsOf } from "../../ablation/partial.js";
import { probeSentences } from "../../ablation/probing.js";
import { isHard, modeOf } from "../../ablation/regions.js";
import type { Scorer } from "../../engine/scorer.js";
import type { Decision, Source } from "../../record.js";
import { rounded } from "../../rounding.js";
import type { Context } from "./context.js";
import type { Summary } from "./summarize.js";

/** Each token of the summary, with its mode and its P_sent. */
export async function ablate(
  context: Context,
  scorer: Scorer,
  source: Source,
  { ids, states }: Summary,
): Promise<Decision[]> {
  const { models, tokenizer } = context;
  const meter = context.meter("ablation");
  const [full, empty, lm, other] = await Promise.all([
    states ? { model: models.summarizer, states } : predict(scorer, idsOf(source), meter),
    predict(scorer, [], meter),
    predictByFilling(models.lm, ids, meter),
    models.other && predict(context.scorerFor(models.other, ids), [], meter),
  ]);
  const [comparisons, probes] = await Promise.all([
    compare(scorer, { full, empty, lm, other }, meter),
    probeSentences(scorer, source, [...ids.keys()], context.meter("probing")),
  ]);

  const { text, tokens } = tokenizer.decode(ids);
  return tokens.map(({ id, start, end }, i) => {
    const mode = modeOf(comparisons[i].distance.lm, comparisons[i].distance.empty);
    const sentences = probes[i].map((logProbability) => rounded(Math.exp(logProbability)));
    const hard = isHard(mode, sentences);
    return { id, text: text.slice(start, end), start, end, mode, hard, ...comparisons[i], sentences };
  });
}
