import type { Meter } from "../engine/meter.js";
import type { Scorer } from "../engine/scorer.js";
import type { Decision, Source } from "../record/record.js";
import { packedMap, rounded } from "../record/rounding.js";
import { onlySentences } from "./partial.js";
import { isHard } from "./regions.js";

/** S_part: the log-probability of each decision given each set of sentences. [decisions, sets] */
export async function probe(
  scorer: Scorer,
  source: Source,
  sets: readonly (readonly number[])[],
  decisions: readonly number[],
  meter: Meter,
): Promise<number[][]> {
  const queries = scorer.queries(decisions);
  const answers = await Promise.all(
    sets.map((set) => scorer.ask(onlySentences(source, set), queries, meter)),
  );
  return decisions.map((_, i) => answers.map((answer) => answer[i]));
}

/** log P_sent: [decisions, sentences] */
export function probeSentences(
  scorer: Scorer,
  source: Source,
  decisions: readonly number[],
  meter: Meter,
): Promise<number[][]> {
  return probe(
    scorer,
    source,
    source.sentences.map((_, i) => [i]),
    decisions,
    meter,
  );
}

/** Stores the result of `probeSentences` in the decisions, and marks those that are hard. */
export function storeProbes(decisions: Decision[], probes: number[][]): void {
  decisions.forEach((decision, i) => {
    decision.sentences = packedMap(probes[i], (logProbability) => rounded(Math.exp(logProbability)));
    decision.hard = isHard(decision.mode, decision.sentences);
  });
}
