// Written by scripts/cite/fit.js. features.ts and citations.ts define the features.
export const WEIGHTS = {
  claim: { bias: -1.38, logOdds: -0.91, grafted: 0.94 },
  word: {
    bias: -2,
    absentFigure: 1.2,
    strayName: 1,
    negation: 2,
    negates: 1,
    absent: 0.2,
    lateness: 0.9,
    phraseAbsent: 1,
    phraseUnpaired: 0.3,
  },
  citation: { bias: -4, bm25: 3.3, coverage: 3.2, neighbours: 0.5 },
};
