import type { Scorer } from "../../engine/scorer.js";
import { fourWay } from "../../evaluation/four-way.js";
import type { SummaryRecord } from "../../record/record.js";
import type { Context } from "./context.js";

/** Adds the four tests for all the scores that lack them. They are asked for at once, so repeats run once. */
export async function evaluate(
  context: Context,
  scorer: Scorer,
  { source, decisions }: SummaryRecord,
  selected: number[],
): Promise<void> {
  const { gap, filler } = context.checkpoints.summarizer;
  const shared = { scorer, source, gap, filler, meter: context.meter("evaluation") };
  const asked = selected.flatMap((index) => {
    const { attribution = {}, evaluation = {} } = decisions[index];
    return Object.keys(attribution)
      .filter((method) => !Object.hasOwn(evaluation, method))
      .map((method) => ({ index, method }));
  });
  const curves = await Promise.all(
    asked.map(({ index, method }) => fourWay(shared, index, decisions[index], method)),
  );
  asked.forEach(({ index, method }, i) => ((decisions[index].evaluation ??= {})[method] = curves[i]));
}
