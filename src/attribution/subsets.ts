/** What the methods that try subsets of the sentences have in common. */
import { idsOf, onlySentences } from "../ablation/partial.js";
import { seededUniforms } from "../base/random.js";
import type { Subject } from "./method.js";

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
