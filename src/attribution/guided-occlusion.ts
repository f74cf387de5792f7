import { idsOf, masked, onlySentences } from "../ablation/partial.js";
import { integratedGradients } from "./integrated-gradients.js";
import type { Attribution, Method } from "./method.js";
import { ranking } from "./scores.js";

/** How many of each decision's tokens are occluded. */
const SHORTLIST = 12;

/**
 * Occlusion measures a token's effect exactly, but misses one that the source repeats. Integrated gradients
 * finds those, but underrates a token that is needed alone. Both are in nats, so they add as they are, and the
 * gradients say which few tokens are worth a pass. A sentence, likewise, scores what it gives alone plus what
 * is lost without it.
 */
export const guidedOcclusion: Method = {
  name: "guided-occlusion",
  async attribute(subject) {
    const { source, decisions, filler } = subject;
    const all = [...source.sentences.keys()];
    const given = (sentences: number[]): Promise<number[]> =>
      subject.objective(onlySentences(source, sentences));
    const [gradients, whole, empty, alone, without] = await Promise.all([
      integratedGradients.attribute(subject) as Promise<Attribution[]>,
      subject.objective(idsOf(source)),
      given([]),
      Promise.all(all.map((sentence) => given([sentence]))),
      Promise.all(all.map((sentence) => given(all.toSpliced(sentence, 1)))),
    ]);

    // Decisions that shortlist the same token share its pass.
    return Promise.all(
      gradients.map(async (gradient, i) => {
        const own = subject.about(source, [decisions[i]]);
        const tokens = [...gradient.tokens] as number[];
        const occlude = async (position: number): Promise<void> => {
          const [occluded] = await own.objective(masked(source, [position], filler));
          tokens[position] += whole[i] - occluded;
        };
        await Promise.all(ranking(tokens).slice(0, SHORTLIST).map(occlude));
        const sentences = all.map((s) => alone[s][i] - empty[i] + (whole[i] - without[s][i]));
        return { ...gradient, tokens, sentences };
      }),
    );
  },
};
