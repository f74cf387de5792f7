import { idsOf } from "../ablation/partial.js";
import { seededUniforms } from "../base/random.js";
import type { Method } from "./method.js";

/** A baseline. Sentences get draws of their own, since the mean of many tokens' would favour short ones. */
export const random: Method = {
  name: "random",
  scores: "order",
  baseline: true,
  reads: ["seed"],
  attribute({ source, decisions, settings }) {
    const { length } = source.tokens;
    const document = idsOf(source).join();
    return decisions.map((decision) => {
      const draws = seededUniforms(
        length + source.sentences.length,
        "random",
        settings.seed,
        document,
        decision,
      );
      return { tokens: draws.slice(0, length), sentences: draws.slice(length) };
    });
  },
};
