// Written by scripts/cite/fit.js. features.ts and citations.ts define the features.
export const CITE_WEIGHTS = {
  claim: {
    bias: -1.16,
    logOdds: -0.74,
    grafted: 0.53,
  },
  word: {
    bias: -2.4,
    absentFigure: 2.02,
    strayName: 1.04,
    negation: 2.72,
    negates: 0.9,
    absent: 0.15,
    lateness: 0.97,
    phraseAbsent: 0.74,
    phraseUnpaired: 0.36,
  },
  citation: {
    bias: -3.81,
    bm25: 3.17,
    coverage: 3.14,
    neighbours: 0.45,
  },
};
