/** How a stretch of the summary lights the article. The page and the figures both draw from this, so they agree. */
import { jointProbabilities, scoresByWord, type SourceScores } from "../../attribution/by-word.js";
import { largestSize } from "../../attribution/scores.js";
import type { ScoreKind } from "../../record/record.js";
import type { EmbeddedDocument } from "../html/embedded.js";

export interface Heat extends SourceScores {
  /** The method, in words. */
  name: string;
  kind: ScoreKind;
  /** The size of a score that is fully lit. */
  scale: number;
  /** How many tokens the stretch has. */
  tokens: number;
}

/** By a method, for the decisions from `first` up to `end`. Undefined if it scored none of them. */
export function heatByMethod(
  document: EmbeddedDocument,
  [first, end]: [number, number],
  name: string,
): Heat | undefined {
  const kind = document.methods.find((method) => method.name === name)?.kind;
  const rows = document.decisions.slice(first, end).map(({ methods }) => {
    const found = methods.find(({ method }) => method === name);
    return found?.multiples.map((multiple) => multiple && multiple * found.unit);
  });
  let token = 0;
  const words = document.wordTokens.map((count) => ({
    tokens: [token, (token += count)] as [number, number],
  }));
  const found = kind && scoresByWord(kind, rows, words);
  if (!found) return undefined;
  const scale = largestSize(found.scores);
  return { ...found, name, kind, scale, tokens: end - first };
}

/**
 * With no method. Any sentence "gives" what the model would write with none, so only its gain is lit. Undefined
 * without sentence probing.
 */
export function heatByProbing(
  { decisions, sentences }: EmbeddedDocument,
  [first, end]: [number, number],
): Heat | undefined {
  const { sentences: alone, probability } = jointProbabilities(decisions.slice(first, end));
  if (!alone) return undefined;
  const scores = sentences.flatMap(({ words: [from, to] }, i) =>
    Array<number>(to - from).fill(Math.max(0, alone[i] - probability.empty)),
  );
  const tokens = end - first;
  return { name: "gain in P_sent", kind: "sentences", scores, scale: 1, tokens, scoredTokens: tokens };
}

/** From −1, wholly against, to 1. A rank has no size, so its light just fades down the order. */
export function strengthOf({ kind, scale }: Heat, score: number | null | undefined): number {
  if (score === null || score === undefined) return 0;
  return kind === "order" ? 1 / (1 - score) : score / (scale || 1);
}

/** Each sentence's score, which under a method of sentences all its words have. */
export function sentenceScores({ sentences }: EmbeddedDocument, { scores }: Heat): (number | null)[] {
  return sentences.map(({ words: [first, end] }) => (first < end ? scores[first] : null));
}
