// Written by scripts/fit-review.js. risk.ts defines the features.
export const REVIEW_WEIGHTS = {
  bias: -4.77,
  absent: 1.54,
  variant: 1.08,
  unread: 0.22,
  inPhrase: -1.44,
  figure: 1.94,
  word: -1.29,
  lateness: 1.51,
  surprise: 2.26,
  surpriseWithoutSource: -0.74,
  gap: -0.74,
  addsToName: -2.59,
  surnameSurprise: 1.58,
};
