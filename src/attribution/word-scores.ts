/** A record's scores, from each word of its summary to each word of its source. */
import { refuse } from "../base/errors.js";
import type { Decision, ScoreKind, SummaryRecord } from "../record/record.js";
import { type Word, wordsOf } from "../text/words.js";
import { scoresByWord } from "./by-word.js";
import { methodNamed } from "./catalogue.js";
import { type Scores, spreadToTokens } from "./scores.js";

export interface WordScores {
  kind: ScoreKind;
  sourceWords: Word[];
  summaryWords: ScoredWord[];
}

export interface ScoredWord extends Word {
  /** The model's own, with the whole source: the sum of its tokens'. */
  logProbability: number;
  /** How many of its tokens the method scored. */
  scoredTokens: number;
  /** One for each of `sourceWords`; null where the method did not look. Absent if no token was scored. */
  scores?: (number | null)[];
}

export function wordScores(record: SummaryRecord, method: string): WordScores {
  const { id, source, summary, decisions } = record;
  const methods = scoredMethods(record);
  if (!methods.includes(method))
    refuse(`"${id}" has no scores by ${method}. It has ${methods.join(", ") || "none: run with --method"}.`);
  const kind = scoreKindOf(record, method);
  const sourceWords = wordsOf(source.text, source.tokens);
  const summaryWords = wordsOf(summary.text, decisions).map((word) => {
    const own = decisions.slice(...word.tokens);
    return {
      ...word,
      logProbability: own.reduce((sum, { logProbability }) => sum + logProbability.full, 0),
      scoredTokens: 0,
      ...scoresByWord(kind, scoreRows(own, method), sourceWords),
    };
  });
  return { kind, sourceWords, summaryWords };
}

/** The methods that scored some decision, in the order of the settings. */
export function scoredMethods({ settings, decisions }: SummaryRecord): string[] {
  const found = new Set(decisions.flatMap(({ attribution = {} }) => Object.keys(attribution)));
  return [...new Set([...settings.methods, ...found])].filter((method) => found.has(method));
}

/** [decision][source token] */
export function scoreRows(decisions: readonly Decision[], method: string): (Scores | undefined)[] {
  return decisions.map(({ attribution = {} }) =>
    Object.hasOwn(attribution, method) ? attribution[method] : undefined,
  );
}

/** What a method declares its scores to be. One of the caller's that declares nothing is known by its scores. */
export function scoreKindOf(record: SummaryRecord, method: string): ScoreKind {
  const { scoreKinds = {} } = record;
  if (Object.hasOwn(scoreKinds, method)) return scoreKinds[method];
  const builtIn = methodNamed(method);
  if (builtIn) return builtIn.scores ?? "additive";
  return repeatsSentences(record, method) ? "sentences" : "additive";
}

/** Whether every token has its sentence's score, as when a method gives only the sentences'. */
function repeatsSentences({ source, decisions }: SummaryRecord, method: string): boolean {
  return scoreRows(decisions, method).every((row, i) => {
    if (!row) return true;
    const spread = spreadToTokens(source.sentences, decisions[i].sentenceAttribution?.[method] ?? []);
    return row.every((score, token) => score === null || score === spread[token]);
  });
}

export const isBaseline = (method: string): boolean => methodNamed(method)?.baseline ?? false;
