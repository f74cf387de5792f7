import type { Curves } from "../record/record.js";

export type Test = keyof Curves;

const TOKENS = [0, 1, 2, 4, 8, 16];
const SENTENCES = [0, 1, 2, 3, 4];

/** How many tokens or sentences each of the four tests shows or removes. */
export const BUDGETS: Record<Test, readonly number[]> = {
  dispTok: TOKENS,
  rmTok: TOKENS,
  dispSent: SENTENCES,
  rmSent: SENTENCES,
};

export const TESTS = Object.keys(BUDGETS) as Test[];

/** The paper's Δ of a curve, signed so that more is better. */
export function delta(test: Test, [atZero, ...rest]: readonly number[]): number {
  const change = rest.reduce((sum, nll) => sum + nll) / rest.length - atZero;
  return test.startsWith("disp") ? -change : change;
}

/** The mean of the four tests' Δ. */
export function meanDelta(curves: Curves): number {
  return TESTS.reduce((sum, test) => sum + delta(test, curves[test]), 0) / TESTS.length;
}
