import { inSlices } from "../base/turns.js";

const SWEEPS = 1000;
const SETTLED = 1e-7;

const average = (values: readonly number[]): number =>
  values.reduce((sum, value) => sum + value) / values.length;

/**
 * The weights that minimise half the mean squared error plus `penalty` times their sizes, by coordinate descent.
 * `features` is [features, samples]. They are standardised for the fit, and the weights are in their own units.
 */
export async function lasso(features: number[][], targets: number[], penalty: number): Promise<number[]> {
  const centred = (values: number[]): number[] => {
    const centre = average(values);
    return values.map((value) => value - centre);
  };
  const scales = features.map(
    (feature) => Math.sqrt(average(centred(feature).map((value) => value ** 2))) || 1,
  );
  const columns = features.map((feature, i) =>
    Float64Array.from(centred(feature), (value) => value / scales[i]),
  );
  const residuals = Float64Array.from(centred(targets));
  const weights = features.map(() => 0);

  for await (const _ of inSlices(Array(SWEEPS).keys())) {
    void _;
    let moved = 0;
    for (const [i, column] of columns.entries()) {
      let slope = 0;
      for (let at = 0; at < column.length; at++) slope += column[at] * residuals[at];
      slope /= column.length;
      const unpenalised = weights[i] + slope;
      const weight = unpenalised - Math.max(-penalty, Math.min(penalty, unpenalised));
      const change = weight - weights[i];
      for (let at = 0; change !== 0 && at < column.length; at++) residuals[at] -= change * column[at];
      weights[i] = weight;
      moved = Math.max(moved, Math.abs(change));
    }
    if (moved <= SETTLED) break;
  }
  return weights.map((weight, i) => weight / scales[i]);
}
