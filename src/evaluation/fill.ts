/**
 * The tokens that a budget buys (the paper's Appendix C), in document order. Going down the ranking, each token
 * brings its left neighbour and then its right one, so that a word is not cut into a meaningless piece.
 */
export function fillBudget(ranking: readonly number[], budget: number): number[] {
  const chosen = new Set<number>();
  for (const token of ranking) {
    if (chosen.size === budget) break;
    for (const position of [token, token - 1, token + 1]) {
      if (position >= 0 && position < ranking.length && chosen.size < budget) chosen.add(position);
    }
  }
  return [...chosen].sort((a, b) => a - b);
}
