/** How tokens' numbers become words'. No Node imports: the report's page uses it too. */
import { isProbed } from "../ablation/findings.js";
import type { Decision, ScoreKind } from "../record/record.js";
import { sumToWords, type Word } from "../text/words.js";
import { ranking, type Scores, sumOfRows } from "./scores.js";

type TokenRange = Pick<Word, "tokens">;

/** What produced a stretch of the summary, such as a word. */
export interface SourceScores {
  /**
   * One for each word of the source; null where the method did not look. Under a method of sentences, a word has its
   * sentence's score. Under one that only gives an order, it has 0 for the first place, −1 for the second, and so on.
   */
  scores: (number | null)[];
  /** How many of the stretch's tokens the scores rest on. It may be fewer than all. */
  scoredTokens: number;
}

/** `rows` is [summary token][source token], with no row for a token that the method passed over. */
export function scoresByWord(
  kind: ScoreKind,
  rows: readonly (Scores | undefined)[],
  sourceWords: readonly TokenRange[],
): SourceScores | undefined {
  const scored = rows.filter((row) => row !== undefined);
  if (scored.length === 0) return undefined;
  return { scores: RULES[kind](scored, sourceWords), scoredTokens: scored.length };
}

const RULES: Record<ScoreKind, (rows: Scores[], words: readonly TokenRange[]) => (number | null)[]> = {
  // Log-probabilities add, so the scores do.
  additive: (rows, words) => sumToWords(words, sumOfRows(rows)),
  // Each row sums to 1, and so does their mean.
  weights: (rows, words) => sumToWords(words, sumOfRows(rows)).map((sum) => sum && sum / rows.length),
  // Every token repeats its sentence's score, so a sum over the source word would favour long words.
  sentences(rows, words) {
    const sums = sumOfRows(rows);
    return words.map(({ tokens: [first] }) => sums[first]);
  },
  order(rows, words) {
    const places = rows.map(ranksOf);
    return words.map(({ tokens }) => {
      const own = places.flatMap((row) => row.slice(...tokens)).filter((place) => place !== null);
      return own.length > 0 ? own.reduce((best, place) => Math.max(best, place)) : null;
    });
  },
};

/** 0 for the highest score, −1 for the next, and so on. So more is better, as with any score. */
export function ranksOf(scores: Scores): (number | null)[] {
  const places = [...scores];
  ranking(scores).forEach((position, place) => (places[position] = 0 - place));
  return places;
}

export type Probabilities = Pick<Decision, "probability" | "sentences">;

/** The probability of all these tokens in a row, under each configuration and given each sentence alone, if that is known. */
export function jointProbabilities(decisions: readonly Probabilities[]): Probabilities {
  const product = (factor: (decision: Probabilities) => number): number =>
    decisions.reduce((result, decision) => result * factor(decision), 1);
  const under = (name: "full" | "empty" | "lm"): number => product(({ probability }) => probability[name]);
  return {
    probability: { full: under("full"), empty: under("empty"), lm: under("lm") },
    sentences: isProbed(decisions)
      ? decisions[0].sentences!.map((_, i) => product(({ sentences }) => sentences![i]))
      : undefined,
  };
}
