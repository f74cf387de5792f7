/** Returns a logistic regression's probability: the sigmoid of the weighted sum of the features. */
export function logisticProbability<Name extends string>(
  features: Record<Name, number>,
  weights: Record<Name, number>,
): number {
  const names = Object.keys(weights) as Name[];
  return 1 / (1 + Math.exp(-names.reduce((sum, name) => sum + weights[name] * features[name], 0)));
}
