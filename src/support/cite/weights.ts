// Written by scripts/cite/fit.js. features.ts defines the features.
export const WEIGHTS = {
  claim: {
    bias: -1.99,
    entailment: -0.14,
    contradiction: 0.43,
    gap: 1.1,
    absentFact: 1.08,
  },
  word: {
    bias: -2.64,
    gap: 0.29,
    widestGap: 1.13,
    contradicted: -2.29,
    contradictedGap: 0.88,
    absentFigure: 2.42,
    strayName: 1.94,
    negates: 3.32,
    lateness: 0.68,
  },
  citation: {
    bias: -1.74,
    bm25: 1.15,
    coverage: 3.74,
    length: 0,
    neighbours: 0,
    likelihood: 1.04,
  },
};
