/** Turns log-odds into a probability. */
export const sigmoid = (logOdds: number): number => 1 / (1 + Math.exp(-logOdds));

/** Returns a logistic regression's probability: the sigmoid of the weighted sum of the features. */
export function logisticProbability<Name extends string>(
  features: Record<Name, number>,
  weights: Record<Name, number>,
): number {
  const names = Object.keys(weights) as Name[];
  return sigmoid(names.reduce((sum, name) => sum + weights[name] * features[name], 0));
}
