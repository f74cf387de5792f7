// Written by scripts/fit-review.js. risk.ts defines the features.
export const WEIGHTS = {
  bias: -4.63,
  absent: 1.54,
  variant: 1.14,
  unread: 0.19,
  inPhrase: -1.53,
  figure: 2.03,
  word: -1.29,
  lateness: 1.58,
  surprise: 1.41,
  surpriseWithoutSource: -0.61,
  gap: 0,
  addsToName: -2.2,
  surnameSurprise: 1.43,
};
