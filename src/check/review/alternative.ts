/**
 * Finds what the summarizer would have written in place of a span. The token is completed to a whole word if the source
 * shows which word was meant.
 */
import type { Source, SummaryRecord } from "../../record/record.js";
import { controlOf, type Guessed } from "../../text/controls.js";
import { isEnglishWord } from "../../text/tags.js";

export interface Alternative extends Guessed {
  /** The index of the span's least likely token. */
  decision: number;
  probability: number;
  /** Whether the model ranks this alternative above the summary's own token. */
  preferred: boolean;
  /** False if `text` may be only the start of a word. */
  whole: boolean;
  /** The token that the model predicted, if `text` is longer than that token. */
  token?: string;
}

const WORD = /[\p{Sc}]?[\p{L}\d](?:[\p{L}\p{M}\d]|[.,'’](?=[\p{L}\d]))*/gu;
const MAX_WORD_CHARACTERS = 100;
const MAX_EVIDENCE_CHARACTERS = 2000;
const wordsIn = (text: string): string[] => text.match(WORD) ?? [];

const vocabularies = new WeakMap<Source, Set<string>>();

/** A source's different words, in the order in which they first occur. They are found once for all of a summary's spans. */
function vocabularyOf(source: Source): Set<string> {
  if (!vocabularies.has(source)) vocabularies.set(source, new Set(wordsIn(source.text)));
  return vocabularies.get(source)!;
}

/**
 * Returns the best alternative to the tokens at `indices`. `evidence` is the source's closest sentence, whose words are
 * tried first as completions.
 */
export function alternativeTo(
  { source, summary, decisions }: SummaryRecord,
  indices: number[],
  evidence: string,
): Alternative {
  const decision = indices.reduce((least, i) =>
    decisions[i].logProbability.full < decisions[least].logProbability.full ? i : least,
  );
  const { id, text, start, top } = decisions[decision];
  const wordSoFar = /^\s/.test(text)
    ? ""
    : summary.text
        .slice(Math.max(0, start - MAX_WORD_CHARACTERS), start)
        .split(/\s/)
        .at(-1)!
        .replace(/^\p{P}+/u, "");
  const [summaryWord] = wordsIn(wordSoFar + summary.text.slice(start, start + MAX_WORD_CHARACTERS));

  function completeWord(guess: string): Pick<Alternative, "text" | "whole" | "token"> {
    const token = guess.trim();
    if (!/[\p{L}\d]/u.test(token)) return { text: token, whole: true };
    const prefix = /^[\p{L}\d]/u.test(guess) ? wordSoFar + token : token;
    const sourceWords = source.text.includes(prefix)
      ? [...wordsIn(evidence.slice(0, MAX_EVIDENCE_CHARACTERS)), ...vocabularyOf(source)]
      : [];
    // A prefix that is already a word is not completed: "the" stays "the" even if the source has "their".
    const isWord = sourceWords.includes(prefix) || (/^\p{Ll}{2,}$/u.test(prefix) && isEnglishWord(prefix));
    const word = isWord ? prefix : sourceWords.find((other) => other.startsWith(prefix));
    const text = word ?? prefix;
    return { text, whole: word !== undefined, ...(text !== token && { token }) };
  }
  const rank = top.full.findIndex((candidate) => candidate.id === id);
  for (const [place, guess] of top.full.entries()) {
    const [{ text, probability }, control] = [guess, controlOf(guess)];
    if (place === rank || control === "start") continue;
    // A different tokenization of the same word does not count as an alternative.
    const found = control ? { text, control, whole: true } : completeWord(text);
    if (found.text && found.text !== summaryWord)
      return { decision, ...found, probability, preferred: rank < 0 || place < rank };
  }
  return { decision, text: "", whole: true, probability: 0, preferred: false };
}
