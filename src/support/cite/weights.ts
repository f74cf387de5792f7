// Written by scripts/cite/fit-support.js. features.ts defines the features.
export const WEIGHTS = {
  claim: {
    bias: -2.23,
    entailment: -0.25,
    contradiction: 0.28,
    gap: 0.51,
    absentFact: 0.83,
    absentWords: 0.21,
    strayFigure: 0.55,
    negates: 0.47,
  },
  word: {
    bias: -0.26,
    gap: -0.07,
    widestGap: 0.63,
    contradicted: -0.61,
    contradictedGap: 0.07,
    absentFigure: 1.19,
    strayName: 0.56,
    negates: 0.92,
    lateness: 0.38,
    phraseGain: -0.53,
    phraseUnpaired: 0.32,
  },
};
