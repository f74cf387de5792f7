import { RowFailure } from "../base/errors.js";

const DIGITS = 6;
/** Those that a double holds exactly, so that dividing by one gives the double nearest to the decimal. */
const POWERS_OF_TEN = Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));

/** `map` for a record's many lists. Optimized, `map` makes arrays that may have holes, which are slow to copy to a worker. */
export function packedMap<T, U>(items: readonly T[], change: (item: T) => U): U[] {
  const changed = [];
  for (const item of items) changed.push(change(item));
  return changed;
}

/** A number as records keep it: 6 significant digits. JSON would turn NaN and infinity into null unnoticed. */
export function rounded(value: number): number {
  const size = Math.abs(value);
  if (size === 0) return 0;
  // A record has thousands of numbers, and this is much quicker than a logarithm or a string.
  for (let decimals = 0; decimals < POWERS_OF_TEN.length && size < 10 ** DIGITS; decimals++) {
    const shifted = size * POWERS_OF_TEN[decimals];
    if (shifted >= 10 ** (DIGITS - 1))
      return (Math.sign(value) * Math.round(shifted)) / POWERS_OF_TEN[decimals];
  }
  return roundedAsText(value);
}

function roundedAsText(value: number): number {
  if (Number.isFinite(value)) return Number(value.toPrecision(DIGITS));
  throw new RowFailure(
    "INVALID_DOCUMENT",
    `the model gave ${value}. The model overflows in this --dtype, or its weights are damaged`,
  );
}
