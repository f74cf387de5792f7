import type { Meter } from "../engine/meter.js";
import type { Scorer } from "../engine/scorer.js";
import type { Decision, Source } from "../record/record.js";
import { rounded } from "../record/rounding.js";
import { probe } from "./probing.js";

/** A pair fuses when it adds this much probability to that of the best sentence alone. */
const FUSION_GAIN = 0.5;

/** Gives each hard decision that lacks one the pair of sentences under which its token is most likely. */
export async function addPairs(
  scorer: Scorer,
  source: Source,
  decisions: Decision[],
  meter: Meter,
): Promise<void> {
  const hard = [...decisions.keys()].filter((i) => decisions[i].hard && !decisions[i].pair);
  if (hard.length === 0 || source.sentences.length < 2) return;
  const sentences = [...source.sentences.keys()];
  const pairs = sentences.flatMap((a) => sentences.slice(a + 1).map((b): [number, number] => [a, b]));

  (await probe(scorer, source, pairs, hard, meter)).forEach((scores, i) => {
    const decision = decisions[hard[i]];
    const best = scores.reduce((best, score, at) => (score > scores[best] ? at : best), 0);
    const probability = rounded(Math.exp(scores[best]));
    const fused = probability - Math.max(...decision.sentences!) >= FUSION_GAIN;
    decision.pair = { sentences: [...pairs[best]], probability, fused };
  });
}
