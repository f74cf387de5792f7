import { idsOf, masked, onlySentences } from "../ablation/partial.js";
import { integratedGradients } from "./integrated-gradients.js";
import type { Attribution, Method } from "./method.js";
import { ranking } from "./scores.js";

/** How many of each decision's tokens get passes of their own. */
const SHORTLIST = 12;
/** A token's phrase is the tokens within this reach. Its gain is not the token's alone, so it counts in part. */
const PHRASE = { reach: 2, weight: 0.5 };

/**
 * Integrated gradients says which few tokens are worth a pass. Each of those is then asked two things: what is
 * lost without it, which misses a word that the source repeats, and what its phrase gives alone, which does not.
 * All three are in nats, so they add. A sentence, likewise, scores what it gives alone plus what is lost without it.
 */
export const guidedOcclusion: Method = {
  name: "guided-occlusion",
  reads: integratedGradients.reads,
  async attribute(subject) {
    const { source, decisions, filler } = subject;
    const ids = idsOf(source);
    const all = [...source.sentences.keys()];
    const given = (sentences: number[]): Promise<number[]> =>
      subject.objective(onlySentences(source, sentences));
    const [gradients, whole, empty, alone, without] = await Promise.all([
      integratedGradients.attribute(subject) as Promise<Attribution[]>,
      subject.objective(ids),
      given([]),
      Promise.all(all.map((sentence) => given([sentence]))),
      Promise.all(all.map((sentence) => given(all.toSpliced(sentence, 1)))),
    ]);

    // Decisions that shortlist the same token share its passes.
    return Promise.all(
      gradients.map(async (gradient, i) => {
        const own = subject.about(source, [decisions[i]]);
        const tokens = [...gradient.tokens] as number[];
        const examine = async (position: number): Promise<void> => {
          const [[occluded], [phrase]] = await Promise.all([
            own.objective(masked(source, [position], filler)),
            own.objective(ids.slice(Math.max(0, position - PHRASE.reach), position + PHRASE.reach + 1)),
          ]);
          tokens[position] += whole[i] - occluded + PHRASE.weight * (phrase - empty[i]);
        };
        await Promise.all(ranking(tokens).slice(0, SHORTLIST).map(examine));
        const sentences = all.map((s) => alone[s][i] - empty[i] + (whole[i] - without[s][i]));
        return { ...gradient, tokens, sentences };
      }),
    );
  },
};
