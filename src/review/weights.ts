// Written by scripts/fit-review.js. risk.ts defines the features.
export const WEIGHTS = {
  bias: -4.38,
  absent: 1.69,
  variant: 0.96,
  unread: -0.81,
  inPhrase: -1.46,
  figure: 2.03,
  word: -1.29,
  lateness: 1.35,
  surprise: 1.23,
  surpriseWithoutSource: -0.58,
  addsToName: -2.43,
  strangerName: 1.54,
};
