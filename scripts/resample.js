import { drawsOf, estimateOf } from "#src/evaluation/bootstrap.js";

/**
 * The package's bootstrap for a statistic that is no mean, such as a ROC area. It draws whole groups, such as an
 * article's summaries, and gives the figure with its 95% interval.
 * @type {<T>(groups: T[][], statistic: (sample: T[]) => number, digits?: number) => string}
 */
export function withInterval(groups, statistic, digits = 2) {
  const draws = groups.map((_, group) => drawsOf(group));
  const resamples = Float64Array.from(draws[0], (_, resample) =>
    statistic(groups.flatMap((items, group) => Array(draws[group][resample]).fill(items).flat())),
  );
  const { mean, interval } = estimateOf({
    value: statistic(groups.flat()),
    resamples,
    documents: groups.length,
  });
  return `${mean.toFixed(3)} (${interval?.map((end) => end.toFixed(digits)).join(" to ")})`;
}
