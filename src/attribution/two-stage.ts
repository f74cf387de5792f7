import type { Source } from "../record/record.js";
import { attributeWith } from "./attribute.js";
import type { Attribution, Method } from "./method.js";
import { rankRestBelow, ranking } from "./scores.js";

/** S+ (the paper's Appendix D): probe the sentences, then run any method on each decision's best few alone. */
export function twoStage(method: Method): Method {
  return {
    ...method,
    name: `s+${method.name}`,
    reads: [...(method.reads ?? []), "topSentences"],
    async attribute(subject) {
      const { source, decisions, settings } = subject;
      // As logarithms, since P_sent itself saturates at 1.
      const orders = (await subject.probeSentences()).map(ranking);
      const picks = orders.map((order) => order.slice(0, settings.topSentences).sort((a, b) => a - b));

      // Decisions that pick the same sentences share their passes.
      const results: Attribution[] = [];
      await Promise.all(
        [...new Set(picks.map(String))].map(async (pick) => {
          const members = [...picks.keys()].filter((i) => String(picks[i]) === pick);
          const chosen = picks[members[0]];
          const part = subject.about(
            excerpt(source, chosen),
            members.map((i) => decisions[i]),
          );
          (await attributeWith(method, part)).forEach((found, at) => {
            const member = members[at];
            const sentences = source.sentences.map((_, i) => found.sentences[chosen.indexOf(i)] ?? null);
            const tokens = source.tokens.map((): number | null => null);
            positionsOf(source, chosen).forEach((position, i) => (tokens[position] = found.tokens[i]));
            results[member] = { ...found, tokens, sentences: rankRestBelow(sentences, orders[member]) };
          });
        }),
      );
      return results;
    },
  };
}

function positionsOf(source: Source, sentences: number[]): number[] {
  const all = [...source.tokens.keys()];
  return sentences.flatMap((sentence) => all.slice(...source.sentences[sentence].tokens));
}

/** A source of only these sentences. Offsets still point into the whole text. */
function excerpt(source: Source, chosen: number[]): Source {
  let end = 0;
  return {
    ...source,
    tokens: positionsOf(source, chosen).map((position) => source.tokens[position]),
    sentences: chosen.map((index) => {
      const sentence = source.sentences[index];
      return { ...sentence, tokens: [end, (end += sentence.tokens[1] - sentence.tokens[0])] };
    }),
  };
}
