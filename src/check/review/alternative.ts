/** What the summarizer would have written in a span's place, as a whole word where the source shows which it meant. */
import type { SummaryRecord } from "../../record/record.js";
import { controlOf, type Guessed } from "../../text/controls.js";
import { isEnglishWord } from "../../text/tags.js";

export interface Alternative extends Guessed {
  /** The span's least likely token. */
  decision: number;
  probability: number;
  /** Whether the model puts it above the summary's own token. */
  preferred: boolean;
  /** False if `text` may be only the start of a word. */
  whole: boolean;
  /** The model's own guess, where `text` has more than that. */
  token?: string;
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

  function spelt(guess: string): Pick<Alternative, "text" | "whole" | "token"> {
    const token = guess.trim();
    if (!/[\p{L}\d]/u.test(token)) return { text: token, whole: true };
    const begun = /^[\p{L}\d]/u.test(guess) ? wordSoFar + token : token;
    const known = source.text.includes(begun) ? [...wordsIn(evidence), ...wordsIn(source.text)] : [];
    // "the" is a word as it stands, though the source has "their".
    const isWord = known.includes(begun) || (/^\p{Ll}{2,}$/u.test(begun) && isEnglishWord(begun));
    const word = isWord ? begun : known.find((other) => other.startsWith(begun));
    const text = word ?? begun;
    return { text, whole: word !== undefined, ...(text !== token && { token }) };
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
