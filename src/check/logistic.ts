/** A logistic regression's answer. */
export function chanceOf<Name extends string>(
  features: Record<Name, number>,
  weights: Record<Name, number>,
): number {
  const names = Object.keys(weights) as Name[];
  return 1 / (1 + Math.exp(-names.reduce((sum, name) => sum + weights[name] * features[name], 0)));
}
