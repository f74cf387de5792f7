import type { Method } from "./method.js";

/** Where the last decoder layer looks, averaged over its heads, leaving out `<s>` and `</s>`. */
export const attention: Method = {
  name: "attention",
  contrastive: false,
  async attribute(subject) {
    return (await subject.attention()).map((all) => {
      const weights = all.slice(1, -1);
      const total = weights.reduce((sum, weight) => sum + weight);
      return weights.map((weight) => (total > 0 ? weight / total : 0));
    });
  },
};
