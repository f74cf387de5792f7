import { idsOf } from "../ablation/partial.js";
import type { Method } from "./method.js";

/** What is lost when a token's sentence is removed. */
export const sentenceOcclusion: Method = {
  name: "sentence-occlusion",
  scores: "sentences",
  async attribute(subject) {
    const { sentences } = subject.source;
    const ids = idsOf(subject.source);
    const sources = [ids, ...sentences.map(({ tokens: [first, end] }) => ids.toSpliced(first, end - first))];
    const [whole, ...removed] = await Promise.all(sources.map((source) => subject.objective(source)));
    return whole.map((value, decision) => ({ sentences: removed.map((values) => value - values[decision]) }));
  },
};
