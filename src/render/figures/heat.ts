/**
 * Computes the article's heat map for a span of the summary. The page and the figures both use it, so they
 * agree.
 */
import { jointProbabilities, scoresByWord, type SourceScores } from "../../attribution/by-word.js";
import { type Scale, scaleOf } from "../../attribution/strength.js";
import type { Word } from "../../text/words.js";
import type { EmbeddedDocument } from "../embedded.js";

export interface Heat extends SourceScores, Scale {
  /** The method's display name. */
  name: string;
  /** The number of tokens in the summary's span. */
  tokens: number;
}

/**
 * Returns a method's heat for the decisions from `first` to `end` (exclusive), or undefined if it scored none
 * of them.
 */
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

/**
 * Returns each source word's range of tokens. The ranges are cached, because the matrix needs them for every
 * row.
 */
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
 * Returns the heat from sentence probing, or undefined without probing. A token that is likely with no
 * article is likely with any sentence, so a sentence's score is only its gain over the empty source.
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

/** Returns each sentence's score. A sentence-level method gives that score to every word of the sentence. */
export function sentenceScores({ sentences }: EmbeddedDocument, { scores }: Heat): (number | null)[] {
  return sentences.map(({ words: [first, end] }) => (first < end ? scores[first] : null));
}
