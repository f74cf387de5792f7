import { seededUniforms } from "#src/random.js";

const RESAMPLES = 1000;

/**
 * A statistic's 95% interval, by a bootstrap that draws whole groups, such as a document's decisions.
 * @type {<T>(groups: T[][], statistic: (sample: T[]) => number) => number[]}
 */
export function interval(groups, statistic) {
  const values = Array.from({ length: RESAMPLES }, (_, i) =>
    statistic(
      seededUniforms(groups.length, "resample", i).flatMap((u) => groups[Math.floor(u * groups.length)]),
    ),
  ).sort((a, b) => a - b);
  return [0.025, 0.975].map((share) => values[Math.floor(share * RESAMPLES)]);
}
