/** How a stretch of the summary lights the article. The page and the figures both draw from this, so they agree. */
import { jointProbabilities, scoresByWord, type SourceScores } from "../../attribution/by-word.js";
import { type Scale, scaleOf } from "../../attribution/strength.js";
import type { Word } from "../../text/words.js";
import type { EmbeddedDocument } from "../embedded.js";

export interface Heat extends SourceScores, Scale {
  /** The method, in words. */
  name: string;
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
  const found = kind && scoresByWord(kind, rows, tokenRangesOf(document));
  if (!found) return undefined;
  return { ...found, ...scaleOf(kind, found.scores), name, tokens: end - first };
}

const tokenRanges = new WeakMap<number[], Pick<Word, "tokens">[]>();

/** Each source word's tokens. They are kept, since the matrix needs them again for each of its rows. */
function tokenRangesOf({ wordTokens }: EmbeddedDocument): Pick<Word, "tokens">[] {
  let token = 0;
  if (!tokenRanges.has(wordTokens))
    tokenRanges.set(
      wordTokens,
      wordTokens.map((count) => ({ tokens: [token, (token += count)] })),
    );
  return tokenRanges.get(wordTokens)!;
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

/** Each sentence's score, which under a method of sentences all its words have. */
export function sentenceScores({ sentences }: EmbeddedDocument, { scores }: Heat): (number | null)[] {
  return sentences.map(({ words: [first, end] }) => (first < end ? scores[first] : null));
}
