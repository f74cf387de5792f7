/** The n-point rule on [0, 1], exact for polynomials up to degree 2n − 1. Its nodes are Legendre's roots. */
export function gaussLegendre(n: number): { nodes: number[]; weights: number[] } {
  const roots = Array.from({ length: n }, (_, i) => {
    // Newton's method, from a guess so close that it needs about three of these steps.
    let x = -Math.cos((Math.PI * (i + 0.75)) / (n + 0.5));
    for (let step = 0; step < 8; step++) {
      const { value, slope } = legendre(n, x);
      x -= value / slope;
    }
    return x;
  });
  return {
    nodes: roots.map((x) => (x + 1) / 2),
    weights: roots.map((x) => 1 / ((1 - x * x) * legendre(n, x).slope ** 2)),
  };
}

function legendre(n: number, x: number): { value: number; slope: number } {
  let [previous, value] = [1, x];
  for (let k = 2; k <= n; k++)
    [previous, value] = [value, ((2 * k - 1) * x * value - (k - 1) * previous) / k];
  return { value, slope: (n * (x * value - previous)) / (x * x - 1) };
}
