/** Words, spelt so that a summary's can be looked up in its source. */
import type { Span } from "../text/span.js";

export interface Term extends Span {
  text: string;
  /** The same for "Three" and "3", for "bn" and "billion", and for "Seán's" and "Sean". */
  key: string;
}

// A hyphen divides "three-year" but not the score "2-0". A unit is a term of its own, as in "10km" and "10 km".
const TERM =
  /\d+(?:[.,:/-]\d+)*(?:(?:st|nd|rd|th|s)\b)?|(?:\p{Lu}\.){2,}|[\p{L}\p{M}][\p{L}\p{M}\d]*(?:['’]\p{L}+)*/gu;

const CARDINALS =
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen " +
  "seventeen eighteen nineteen twenty";
const TENS = "thirty forty fifty sixty seventy eighty ninety";
const ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth";

const SPELLINGS = new Map<string, string>([
  ["m", "million"],
  ["bn", "billion"],
  ["k", "thousand"],
  ...CARDINALS.split(" ").map((word, n) => [word, `${n}`] as const),
  ...TENS.split(" ").map((word, n) => [word, `${10 * (n + 3)}`] as const),
  ...ORDINALS.split(" ").map((word, n) => [word, `${n + 1}th`] as const),
]);

export const MONTH =
  /^(?:January|February|March|April|May|June|July|August|September|October|November|December)$/;

export function termsOf(text: string): Term[] {
  const terms = Array.from(text.matchAll(TERM), ({ 0: word, index }) => ({
    start: index,
    end: index + word.length,
    text: word,
    key: keyOf(word),
  }));
  // "The 6th of April" is "April 6", although a 6th goal is not 6 goals.
  terms.forEach((term, i) => {
    if (!/\dth$/.test(term.key)) return;
    const neighbours = [terms[i - 1], terms[terms[i + 1]?.key === "of" ? i + 2 : i + 1]];
    if (neighbours.some((other) => MONTH.test(other?.text))) term.key = term.key.slice(0, -2);
  });
  return terms;
}

function keyOf(word: string): string {
  const plain = word.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  if (/^\d/.test(plain)) return plain.replace(/,(?=\d{3})/g, "").replace(/(?:st|nd|rd)$/, "th");
  const bare = plain.replace(/['’]s$|\./g, "");
  return SPELLINGS.get(bare) ?? bare;
}

/** Crude on purpose: it joins "Kenyan" to "Kenya" as well as "closing" to "closed", which no stemmer does. */
export function stemOf(key: string): string {
  if (/\d/.test(key)) return key;
  return key.replace(/(?<=.{3})(?:ing|ie[sd]|ed|es|e|s|y)$/, "").slice(0, 5);
}
