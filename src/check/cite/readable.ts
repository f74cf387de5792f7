/**
 * Detects text that the judge cannot read. The judge and the fitted weights are for English only, so a score for other
 * text would be a guess.
 */
import { isEnglishWord } from "../../text/tags.js";

/** Matches a word in a non-Latin script. A lone Greek letter is a symbol, so only Han characters match singly. */
const OTHER_SCRIPT = /[^\P{L}\p{sc=Latin}\p{sc=Common}]{2,}|\p{sc=Han}/gu;

/** Whether a text has a non-Latin word that does not occur verbatim in the passage. */
export function hasUnreadableScript(text: string, passage: string): boolean {
  return (text.match(OTHER_SCRIPT) ?? []).some((word) => !passage.includes(word));
}

export async function isEnglish(text: string): Promise<boolean> {
  const words: string[] = text.match(/[\p{L}\p{M}]+/gu) ?? [];
  if (2 * (text.match(OTHER_SCRIPT) ?? []).join("").length > words.join("").length) return false;

  // The language detector is misled by foreign names, so it runs only if most words are not in the English dictionary.
  const unknown = words.filter((word) => !isEnglishWord(word));
  if (2 * unknown.length <= words.length || !unknown.some((word) => /^\p{Ll}/u.test(word))) return true;
  const found = (await import("eld/extrasmall")).eld.detect(text);
  return found.language === "en" || !found.isReliable();
}
