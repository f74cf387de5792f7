import { RowFailure } from "../base/errors.js";

const DIGITS = 6;
/** Those that a double holds exactly, so that dividing by one gives the double nearest to the decimal. */
const POWERS_OF_TEN = Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));

/** A number as records keep it: 6 significant digits. JSON would turn NaN and infinity into null unnoticed. */
export function rounded(value: number): number {
  const size = Math.abs(value);
  const decimals = DIGITS - 1 - Math.floor(Math.log10(size));
  // A record has thousands of numbers, and the way through a string takes ten times as long.
  if (decimals >= 0 && decimals < POWERS_OF_TEN.length) {
    return (Math.sign(value) * Math.round(size * POWERS_OF_TEN[decimals])) / POWERS_OF_TEN[decimals];
  }
  if (Number.isFinite(value)) return Number(value.toPrecision(DIGITS));
  throw new RowFailure(
    "INVALID_DOCUMENT",
    `the model gave ${value}. It overflows in this --dtype, or its weights are damaged`,
  );
}
