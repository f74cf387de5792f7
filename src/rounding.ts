import { SumscopeError } from "./errors.js";

/** A number as records keep it: 6 significant digits. JSON would turn NaN and infinity into null unnoticed. */
export function rounded(value: number): number {
  if (Number.isFinite(value)) return Number(value.toPrecision(6));
  throw new SumscopeError(
    "ENGINE_FAILED",
    `The model gave ${value}. Its weights are damaged, or overflow in this --dtype.`,
  );
}
