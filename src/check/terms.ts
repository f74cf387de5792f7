/** Splits text into terms with normalized keys, so that a summary's words can be looked up in its source. */
import type { Span } from "../text/span.js";

export interface Term extends Span {
  text: string;
  /** The normalized form, which is the same for "Three" and "3", "240k" and "240,000", or "Seán's" and "Sean". */
  key: string;
}

/** Matches a number as tokenized text has it, such as "2 . 5" or "12 , 000". Other text has no space before a stop. */
export const SPACED_NUMBER = /(?<![\d.,])\d{1,3}(?:(?: , \d{3}(?!\d))+(?: \. \d+)?| \. \d+)/g;
const ISO_DATE = /(?<![\d-])(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)(?![\d-])/g;
// A hyphen splits "three-year" but not the score "2-0". A unit of measure is a separate term in both "10km" and "10
// km".
const TERM = new RegExp(
  `${SPACED_NUMBER.source}|${/\d+(?:[.,:/-]\d+)*(?:(?:st|nd|rd|th|s)\b)?|(?:\p{Lu}\.){2,}|[\p{L}\p{M}][\p{L}\p{M}\d]*(?:['’]\p{L}+)*/u.source}`,
  "gu",
);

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

/** Matches the "and" inside a number, as in "two hundred and fifty". */
const INNER_AND = new RegExp(
  `(?<=(?:hundred|thousand) )and (?=(?:${`${CARDINALS} ${TENS}`.replaceAll(" ", "|")})\\b(?! (?:hundred|thousand)))`,
  "gi",
);

const MONTHS = "January February March April May June July August September October November December".split(
  " ",
);
export const MONTH = new RegExp(`^(?:${MONTHS.join("|")})$`);

/** Writes dates such as 2024-03-19, and numbers such as "2 . 5", in the way that a judge reads best. */
export function withUsualNumbers(text: string): string {
  return text
    .replace(SPACED_NUMBER, (number) => number.replaceAll(" ", ""))
    .replace(
      ISO_DATE,
      (_, year: string, month: string, day: string) => `${MONTHS[Number(month) - 1]} ${Number(day)}, ${year}`,
    );
}

/**
 * Splits a text into terms. If the text is part of a longer text, `offset` is its start, and is added to all offsets.
 */
export function termsOf(text: string, offset = 0): Term[] {
  const terms: Term[] = [];
  for (const { 0: word, index } of text.replace(INNER_AND, "----").matchAll(TERM)) {
    const [date] = word.length === 10 ? word.matchAll(ISO_DATE) : [];
    if (date) {
      // The year, the month and the day each match the same part of a date that is written in words.
      const keys = [date[1], MONTHS[Number(date[2]) - 1].toLowerCase(), String(Number(date[3]))];
      [0, 5, 8].forEach((at, i) =>
        terms.push({
          start: index + at,
          end: index + at + date[i + 1].length,
          text: date[i + 1],
          key: keys[i],
        }),
      );
      continue;
    }
    const [last, key, end] = [terms.at(-1), keyOf(word), index + word.length];
    const joined =
      last && /^(?:[\s-]?| and )$/.test(text.slice(last.end, index)) ? joinNumbers(last, word, key) : NaN;
    if (Number.isFinite(joined))
      Object.assign(last!, { end, text: text.slice(last!.start, end), key: String(Math.round(joined)) });
    else terms.push({ start: index, end, text: word, key });
  }
  // An ordinal loses its suffix only next to a month: "the 6th of April" is "April 6", but a 6th goal is not 6 goals.
  terms.forEach((term, i) => {
    if (!/\dth$/.test(term.key)) return;
    const neighbours = [terms[i - 1], terms[terms[i + 1]?.key === "of" ? i + 2 : i + 1]];
    if (neighbours.some((other) => MONTH.test(other?.text))) term.key = term.key.slice(0, -2);
  });
  for (const term of terms) [term.start, term.end] = [offset + term.start, offset + term.end];
  return terms;
}

/**
 * Returns the number that a term forms with the next word, as in "2 million", "forty three" and "nineteen ninety
 * eight". Returns NaN if they form no number.
 */
function joinNumbers({ text, key: first }: Term, word: string, key: string): number {
  const [soFar, next] = [Number(first), Number(key)];
  // In "two thousand five hundred", only the five is multiplied.
  if (key === "hundred") return soFar + 99 * (soFar % 100);
  if (SCALES.has(key)) return soFar * SCALES.get(key)!;
  if (/\d/.test(text + word)) return NaN;
  if ((soFar === 19 || soFar === 20) && next >= 10 && next < 100) return 100 * soFar + next;
  const trailingZeros = /0*$/.exec(first)![0].length;
  return soFar >= 20 && next < 10 ** trailingZeros ? soFar + next : NaN;
}

function keyOf(word: string): string {
  const plain = word.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  if (/^\d/.test(plain)) return plain.replace(/ |,(?= ?\d{3})/g, "").replace(/(?:st|nd|rd)$/, "th");
  const bare = plain.replace(/['’]s$|\./g, "");
  return SPELLINGS.get(bare) ?? bare;
}

/**
 * Returns a deliberately crude stem. Unlike a real stemmer, this function matches "Kenyan" with "Kenya" as well as
 * "closing" with "closed".
 */
export function stemOf(key: string): string {
  if (/\d/.test(key)) return key;
  return key.replace(/(?<=.{3})(?:ing|ie[sd]|ed|es|e|s|y)$/, "").slice(0, 5);
}

export function isNegation({ key }: Term): boolean {
  return /^(?:not|no|never|nor|neither|none|nobody|nothing|cannot|without)$|n['’]t$/.test(key);
}

/** Widens a span to include a currency sign before it and a percent sign after it. */
export function withSigns(text: string, { start, end }: Span): Span {
  return {
    start: start - Number(/\p{Sc}/u.test(text[start - 1] ?? "")),
    end: end + Number(text[end] === "%"),
  };
}
