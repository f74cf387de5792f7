/** What the summarizer would have written in a span's place, as a whole word where the source shows which it meant. */
import type { SummaryRecord } from "../record/record.js";
import { controlOf, type Guessed } from "../text/controls.js";
import { isEnglishWord } from "../text/tags.js";

export interface Alternative extends Guessed {
  /** The span's least likely token. */
  decision: number;
  probability: number;
  /** Whether the model puts it above the summary's own token. */
  preferred: boolean;
  /** False if `text` may be only the start of a word. */
  whole: boolean;
}

const WORD = /[\p{Sc}]?[\p{L}\d](?:[\p{L}\p{M}\d]|[.,'’](?=[\p{L}\d]))*/gu;
const wordsIn = (text: string): string[] => text.match(WORD) ?? [];

/** `evidence` is the source's closest sentence, whose words are tried first. */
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
        .slice(0, start)
        .split(/\s/)
        .at(-1)!
        .replace(/^\p{P}+/u, "");
  const [own] = wordsIn(wordSoFar + summary.text.slice(start, start + 100));

  function spelt(token: string): Pick<Alternative, "text" | "whole"> {
    if (!/[\p{L}\d]/u.test(token)) return { text: token.trim(), whole: true };
    const begun = (/^[\p{L}\d]/u.test(token) ? wordSoFar + token : token).trim();
    const completion = (words: string[]): string | undefined =>
      words.includes(begun) ? begun : words.find((word) => word.startsWith(begun));
    const word =
      completion(wordsIn(evidence)) ??
      (source.text.includes(begun) ? completion(wordsIn(source.text)) : undefined);
    return {
      text: word ?? begun,
      whole: word !== undefined || (/^\p{Ll}{2,}$/u.test(begun) && isEnglishWord(begun)),
    };
  }
  const rank = top.full.findIndex((candidate) => candidate.id === id);
  for (const [place, guess] of top.full.entries()) {
    const [{ text, probability }, control] = [guess, controlOf(guess)];
    if (place === rank || control === "start") continue;
    // Another way to cut the same word into tokens is no alternative.
    const found = control ? { text, control, whole: true } : spelt(text);
    if (found.text && found.text !== own)
      return { decision, ...found, probability, preferred: rank < 0 || place < rank };
  }
  return { decision, text: "", whole: true, probability: 0, preferred: false };
}
