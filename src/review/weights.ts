// Written by scripts/fit-review.js. risk.ts defines the features.
export const WEIGHTS = {
  bias: -4.59,
  absent: 1.55,
  variant: 1.15,
  unread: 0.2,
  inPhrase: -1.53,
  figure: 1.99,
  word: -1.29,
  lateness: 1.56,
  surprise: 1.41,
  surpriseWithoutSource: -0.62,
  addsToName: -2.21,
  strangerName: 1.43,
};
