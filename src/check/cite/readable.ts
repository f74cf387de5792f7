/** The judge, and all that is fitted around it, is for English. Its answer on other text would be a guess. */
import { isEnglishWord } from "../../text/tags.js";

/** A lone Greek letter is a symbol, not a word. */
const OTHER_SCRIPT = /[^\P{L}\p{sc=Latin}\p{sc=Common}]{2,}|\p{sc=Han}/gu;

/** Whether a text has a word of another script that does not stand so in the passage. */
export function hasStrangeScript(text: string, passage: string): boolean {
  return (text.match(OTHER_SCRIPT) ?? []).some((word) => !passage.includes(word));
}

export async function isEnglish(text: string): Promise<boolean> {
  const words: string[] = text.match(/[\p{L}\p{M}]+/gu) ?? [];
  if (2 * (text.match(OTHER_SCRIPT) ?? []).join("").length > words.join("").length) return false;

  // A detector takes foreign names for their language, so it is asked only where the dictionary is at a loss.
  const unknown = words.filter((word) => !isEnglishWord(word));
  if (2 * unknown.length <= words.length || !unknown.some((word) => /^\p{Ll}/u.test(word))) return true;
  const found = (await import("eld/extrasmall")).eld.detect(text);
  return found.language === "en" || !found.isReliable();
}
