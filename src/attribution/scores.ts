/** What is derived from a method's scores. No Node imports: the report's page uses it too. */
import type { Decision, Sentence } from "../record/record.js";

/** Null where a method did not look. */
export type Scores = readonly (number | null)[];

/** The size of the score that is furthest from 0. */
export function largestSize(scores: Scores): number {
  let most = 0;
  for (let i = 0; i < scores.length; i++) most = Math.max(most, Math.abs(scores[i] ?? 0));
  return most;
}

/** The indices that have a score, by descending score, the earlier winning a tie. */
export function ranking(scores: Scores): number[] {
  return [...scores.keys()].filter((i) => scores[i] !== null).sort((a, b) => scores[b]! - scores[a]!);
}

/** Tokens by descending score. Those without one follow, sentence by sentence in the sentences' ranking. */
export function tokenRanking(
  tokens: Scores,
  sentenceScores: readonly number[],
  sentences: readonly Sentence[],
): number[] {
  const positions = [...tokens.keys()];
  const bySentence = ranking(sentenceScores).flatMap((sentence) =>
    positions.slice(...sentences[sentence].tokens),
  );
  return [...ranking(tokens), ...bySentence.filter((i) => tokens[i] === null)];
}

/** The mean of each sentence's scored tokens; null for a sentence that has none. */
export function averageToSentences(sentences: readonly Sentence[], tokens: Scores): (number | null)[] {
  return sentences.map((sentence) => {
    let [sum, scored] = [0, 0];
    for (let i = sentence.tokens[0]; i < sentence.tokens[1]; i++) {
      const score = tokens[i] ?? null;
      if (score === null) continue;
      sum += score;
      scored++;
    }
    return scored > 0 ? sum / scored : null;
  });
}

/** Each token gets its sentence's score. */
export function spreadToTokens(sentences: readonly Sentence[], scores: readonly number[]): number[] {
  return sentences.flatMap(({ tokens: [from, to] }, i) => Array<number>(to - from).fill(scores[i]));
}

/** Gives the unscored sentences scores below all others, in the order given. */
export function rankRestBelow(scores: Scores, order: readonly number[] = [...scores.keys()]): number[] {
  const filled = [...scores];
  let floor = Math.min(0, ...scores.filter((score) => score !== null));
  const step = Math.max(1, -floor / 1000); // large enough to survive rounding
  for (const sentence of order) filled[sentence] ??= floor -= step;
  return filled as number[];
}

/**
 * The scores for several decisions together, such as the tokens of a name. Log-probabilities add, so the
 * scores do. Decisions that the method did not explain are left out; with none left, there is no result.
 */
export function spanScores(decisions: readonly Decision[], method: string): (number | null)[] | undefined {
  const rows = decisions
    .map((decision) => decision.attribution?.[method])
    .filter((row) => Array.isArray(row));
  return rows.length > 0 ? sumOfRows(rows) : undefined;
}

/** Each column's sum, over the rows that have a score there. */
export function sumOfRows(rows: readonly Scores[]): (number | null)[] {
  const sums = Array<number | null>(Math.max(...rows.map(({ length }) => length))).fill(null);
  for (const row of rows) {
    row.forEach((score, i) => {
      if (score !== null) sums[i] = (sums[i] ?? 0) + score;
    });
  }
  return sums;
}
