import { idsOf, masked } from "../ablation/partial.js";
import type { Method } from "./method.js";

/** What is lost when a token is masked. A pass for each source token, however long the summary. */
export const occlusion: Method = {
  name: "occlusion",
  async attribute(subject) {
    const { source, filler } = subject;
    const sources = [
      idsOf(source),
      ...source.tokens.map((_, position) => masked(source, [position], filler)),
    ];
    const [whole, ...occluded] = await Promise.all(sources.map((ids) => subject.objective(ids)));
    return whole.map((value, decision) => occluded.map((values) => value - values[decision]));
  },
};
