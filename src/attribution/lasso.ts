const SWEEPS = 1000;
const SETTLED = 1e-7;

const average = (values: readonly number[]): number =>
  values.reduce((sum, value) => sum + value) / values.length;

/**
 * The weights that minimise half the mean squared error plus `penalty` times their sizes, by coordinate descent.
 * `features` is [features, samples]. They are standardised for the fit, and the weights are in their own units.
 */
export function lasso(features: number[][], targets: number[], penalty: number): number[] {
  const centred = (values: number[]): number[] => {
    const centre = average(values);
    return values.map((value) => value - centre);
  };
  const scales = features.map(
    (feature) => Math.sqrt(average(centred(feature).map((value) => value ** 2))) || 1,
  );
  const columns = features.map((feature, i) => centred(feature).map((value) => value / scales[i]));
  const residuals = centred(targets);
  const weights = features.map(() => 0);

  for (let sweep = 0, moved = Infinity; sweep < SWEEPS && moved > SETTLED; sweep++) {
    moved = 0;
    for (const [i, column] of columns.entries()) {
      const slope = column.reduce((sum, value, at) => sum + value * residuals[at], 0) / column.length;
      const unpenalised = weights[i] + slope;
      const weight = unpenalised - Math.max(-penalty, Math.min(penalty, unpenalised));
      const change = weight - weights[i];
      if (change !== 0) column.forEach((value, at) => (residuals[at] -= change * value));
      weights[i] = weight;
      moved = Math.max(moved, Math.abs(change));
    }
  }
  return weights.map((weight, i) => weight / scales[i]);
}
