import type { Mode } from "../record/record.js";

/** A distance below this means that a model agrees with S_full. */
export const NEAR = 0.5;
/** A distance from here up means that it predicts something else altogether. */
export const FAR = 1.5;

/** The region of the paper's map. `x` is S_full's distance from LM∅, and `y` its distance from S∅. */
export function modeOf(x: number, y: number): Mode {
  if (y < NEAR) return x < NEAR ? "LM" : x >= FAR ? "FT" : "OTHER";
  return x >= NEAR ? "CTX" : y >= FAR ? "PT" : "OTHER";
}

/** CTX-Hd: the token needs the source, and no one sentence of it will do. */
export function isHard(mode: Mode, sentenceProbabilities: readonly number[]): boolean {
  return mode === "CTX" && Math.max(...sentenceProbabilities) < 0.5;
}

/** A word takes the mode of its token that is least likely without the source. The earlier wins a tie. */
export function tellingToken<Token extends { probability: { empty: number } }>(
  tokens: readonly Token[],
): Token {
  return tokens.reduce(
    (least, token) => (token.probability.empty < least.probability.empty ? token : least),
    tokens[0],
  );
}
