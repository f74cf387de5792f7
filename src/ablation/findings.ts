/** What may be said of a token. A mode is no ground for any of it, since a mode compares whole distributions. */
import type { Decision } from "../record/record.js";

/** Whether P_sent is known. The settings cannot tell, since a record keeps the probing of an earlier one. */
export function isProbed(decisions: readonly Pick<Decision, "sentences">[]): boolean {
  return decisions.every(({ sentences }) => sentences !== undefined);
}

export const isLikely = (probability: number): boolean => probability >= 0.5;

/** A probability as it is shown. What is said of it goes by this, and rounding never makes it likely. */
export function hundredths(probability: number): number {
  const nearest = Math.round(100 * probability);
  return isLikely(probability) ? nearest : Math.min(nearest, 49);
}

/** Whether a sentence alone makes a token clearly likelier than no source does. */
export const raisesToken = (alone: number, empty: number): boolean =>
  hundredths(alone) - hundredths(empty) >= 10;

/** PT or FT, if the token is in that region and is the very one that its two agreeing models predict. */
export function knownBy({
  mode,
  probability,
}: Pick<Decision, "mode" | "probability">): "PT" | "FT" | undefined {
  const { full, empty, lm } = probability;
  if (!isLikely(full)) return undefined;
  if (mode === "PT" && isLikely(lm) && !isLikely(empty)) return mode;
  if (mode === "FT" && isLikely(empty) && !isLikely(lm)) return mode;
}
