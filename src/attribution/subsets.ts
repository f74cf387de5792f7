/** What the methods that try subsets of the sentences have in common. */
import { idsOf, onlySentences } from "../ablation/partial.js";
import { seededUniforms } from "../random.js";
import type { Subject } from "./method.js";
import { SEED } from "./random.js";

export const SAMPLES = {
  samples: {
    help: "subsets of the sentences that sentence-surrogate and sentence-shapley try",
    default: 64,
    least: 2,
    most: 4096,
  },
};
export const SUBSET_OPTIONS = { ...SEED, ...SAMPLES };

export function samplesOf({ settings }: Subject): number {
  return settings.samples ?? SAMPLES.samples.default;
}

/** A uniform number for each sentence. It does not depend on the decision, so one pass serves them all. */
export function drawsFor({ source, settings }: Subject, sample: number): number[] {
  return seededUniforms(source.sentences.length, "subset", settings.seed, idsOf(source).join(), sample);
}

/** The objective when only each subset is read: [decisions, subsets] */
export async function valuesOf(subject: Subject, subsets: number[][]): Promise<number[][]> {
  const answers = await Promise.all(
    subsets.map((subset) => subject.objective(onlySentences(subject.source, subset))),
  );
  return subject.decisions.map((_, decision) => answers.map((answer) => answer[decision]));
}
