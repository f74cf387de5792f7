/** Words, spelt so that a summary's can be looked up in its source. */
import type { Span } from "../text/span.js";

export interface Term extends Span {
  text: string;
  /** The same for "Three" and "3", for "240k" and "240,000", and for "Seán's" and "Sean". */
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
  ...CARDINALS.split(" ").map((word, n) => [word, `${n}`] as const),
  ...TENS.split(" ").map((word, n) => [word, `${10 * (n + 3)}`] as const),
  ...ORDINALS.split(" ").map((word, n) => [word, `${n + 1}th`] as const),
]);

const SCALES = new Map(
  Object.entries({
    k: 1e3,
    thousand: 1e3,
    m: 1e6,
    mn: 1e6,
    million: 1e6,
    bn: 1e9,
    billion: 1e9,
    tn: 1e12,
    trillion: 1e12,
  }),
);

/** As in "two hundred and fifty". */
const INNER_AND = new RegExp(
  `(?<=(?:hundred|thousand) )and (?=(?:${`${CARDINALS} ${TENS}`.replaceAll(" ", "|")})\\b(?! (?:hundred|thousand)))`,
  "gi",
);

export const MONTH =
  /^(?:January|February|March|April|May|June|July|August|September|October|November|December)$/;

/** `offset` is where the text starts in a longer one, which the terms then index. */
export function termsOf(text: string, offset = 0): Term[] {
  const terms: Term[] = [];
  for (const { 0: word, index } of text.replace(INNER_AND, "----").matchAll(TERM)) {
    const [last, key, end] = [terms.at(-1), keyOf(word), index + word.length];
    const joined =
      last && /^(?:[\s-]?| and )$/.test(text.slice(last.end, index)) ? joinNumbers(last, word, key) : NaN;
    if (Number.isFinite(joined))
      Object.assign(last!, { end, text: text.slice(last!.start, end), key: String(Math.round(joined)) });
    else terms.push({ start: index, end, text: word, key });
  }
  // "The 6th of April" is "April 6", although a 6th goal is not 6 goals.
  terms.forEach((term, i) => {
    if (!/\dth$/.test(term.key)) return;
    const neighbours = [terms[i - 1], terms[terms[i + 1]?.key === "of" ? i + 2 : i + 1]];
    if (neighbours.some((other) => MONTH.test(other?.text))) term.key = term.key.slice(0, -2);
  });
  for (const term of terms) [term.start, term.end] = [offset + term.start, offset + term.end];
  return terms;
}

/** The number that a term makes with the next word, as in "2 million", "forty three" and "nineteen ninety eight". */
function joinNumbers({ text, key: first }: Term, word: string, key: string): number {
  const [sofar, next] = [Number(first), Number(key)];
  // In "two thousand five hundred", only the five is multiplied.
  if (key === "hundred") return sofar + 99 * (sofar % 100);
  if (SCALES.has(key)) return sofar * SCALES.get(key)!;
  if (/\d/.test(text + word)) return NaN;
  if ((sofar === 19 || sofar === 20) && next >= 10 && next < 100) return 100 * sofar + next;
  const room = /0*$/.exec(first)![0].length;
  return sofar >= 20 && next < 10 ** room ? sofar + next : NaN;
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

export function isNegation({ key }: Term): boolean {
  return /^(?:not|no|never|nor|neither|none|nobody|nothing|cannot|without)$|n['’]t$/.test(key);
}

/** A span with the currency sign before it and the percent sign after it. */
export function withSigns(text: string, { start, end }: Span): Span {
  return {
    start: start - Number(/\p{Sc}/u.test(text[start - 1] ?? "")),
    end: end + Number(text[end] === "%"),
  };
}
