import type { Method } from "./method.js";

/** Where the last decoder layer looks, averaged over its heads, as shares of what goes to the source. */
export const attention: Method = {
  name: "attention",
  scores: "weights",
  contrastive: false,
  async attribute(subject) {
    return (await subject.sourceAttention()).map((weights) => {
      const total = weights.reduce((sum, weight) => sum + weight);
      return weights.map((weight) => (total > 0 ? weight / total : 0));
    });
  },
};
