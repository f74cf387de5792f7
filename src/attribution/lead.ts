import type { Method } from "./method.js";

/** A baseline: the earlier, the more important. */
export const lead: Method = {
  name: "lead",
  scores: "order",
  baseline: true,
  attribute: ({ source, decisions }) => decisions.map(() => source.tokens.map((_, position) => -position)),
};
