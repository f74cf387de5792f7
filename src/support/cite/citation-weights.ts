// Written by scripts/cite/fit-citations.js. citations.ts defines the features.
export const CITATION_WEIGHTS = {
  bias: -5.18,
  bm25: 1.21,
  coverage: 2.45,
  share: 2.48,
  foreseen: 2.5,
  unrivalled: 4.99,
  neighbours: 0.38,
};
