/** What the judge reads beside a claim: parts of one source, in its own order, and each with what gives it its meaning. */
import { keysOf, type Match, type SourceIndex } from "../source-index.js";
import { termsOf } from "../terms.js";

/** In characters. A source up to `whole` is read whole, and of a longer one, `part` is read at a time. */
export const ROOM = { whole: 2400, part: 1600 };

/** Less for a judge of under 1,024 positions. */
export function roomFor(positions: number): typeof ROOM {
  const share = Math.min(1, positions / 1024);
  return { whole: share * ROOM.whole, part: share * ROOM.part };
}

const MOST_COVERING = 4;
/** A unit joins the cover if it adds this share of what the first one gave. */
const LEAST_GAIN = 0.08;
/** A sentence that opens so leans on the one before it. */
const LEANS = /^\W*(?:he|she|it|they|his|her|its|their|this|that|these|those|but|however|yes|no)\b/i;

/** The units of a passage around the first of these matches, in order. With no match, it starts at `fallback`. */
export function passageAround(
  matches: Match[],
  claim: string,
  index: SourceIndex,
  fallback = 0,
  limits = ROOM,
): number[] {
  const { units } = index;
  const best = matches.at(0)?.unit ?? fallback;
  const { source } = units[best];
  const own = matches.filter(({ unit }) => units[unit].source === source);
  const cover = own.length > 0 ? coverOf(own, claim, index) : [best];
  const ranked = own.map(({ unit }) => unit);
  const around = (centres: number[], distance: number): number[] =>
    centres.flatMap((unit) => [unit - distance, unit + distance]);
  const wanted = [
    ...cover,
    ...around(cover.slice(0, 1), 1),
    ...ranked.slice(0, 3),
    // A text's opening says who and what it is about.
    units.findIndex((unit) => unit.source === source),
    ...around(cover, 1),
    ...ranked.slice(0, 6),
    ...around(cover, 2),
    ...ranked,
    ...Array.from({ length: ROOM.whole / 2 }, (_, distance) => around([best], distance)).flat(),
  ];

  let room = index.sources[source].text.length <= limits.whole ? Infinity : limits.part;
  const chosen = new Set<number>();
  for (const unit of wanted) {
    if (chosen.has(unit) || units[unit]?.source !== source) continue;
    const fresh = inContext(unit, index).filter((part) => !chosen.has(part));
    const length = fresh.reduce((sum, part) => sum + units[part].reading.length + 1, 0);
    if (length > room && chosen.size > 0) {
      if (room < 100) break;
      continue;
    }
    room -= length;
    for (const part of fresh) chosen.add(part);
  }
  return [...chosen].sort((a, b) => a - b);
}

/** A unit with those that it must not be read without, in order. */
export function inContext(unit: number, { units }: SourceIndex): number[] {
  const { reading, partner = unit, source, role } = units[unit];
  const leans = LEANS.test(reading) && units[unit - 1]?.source === source;
  // A heading alone would seem to head whatever is read next.
  const heads = role && units[unit + 1]?.source === source;
  const parts = [unit, partner, unit - Number(leans), unit + Number(Boolean(heads))];
  return [...new Set(parts.flatMap((part) => [...units[part].headings, part]))].sort((a, b) => a - b);
}

/** The best match, then each time the one with the most of what is still missing. */
export function coverOf(matches: Match[], claim: string, index: SourceIndex): number[] {
  const missing = new Map(keysOf(termsOf(claim)).map((key) => [key, index.weightOf(key)]));
  const keys = matches.map(({ unit }) => [...new Set(keysOf(index.units[unit].terms))]);
  const gainOf = (own: string[]): number => own.reduce((sum, key) => sum + (missing.get(key) ?? 0), 0);
  const least = LEAST_GAIN * gainOf(keys[0]);
  const cover: number[] = [];
  for (let next = 0; cover.length < MOST_COVERING && gainOf(keys[next]) >= least;) {
    cover.push(matches[next].unit);
    for (const key of keys[next]) missing.delete(key);
    const gains = keys.map(gainOf);
    next = gains.indexOf(Math.max(...gains));
  }
  return cover;
}

/** A passage as the judge reads it. Dots stand for what is left out, and the speaker is named again after them. */
export function passageText(passage: number[], { units }: SourceIndex): string {
  return passage
    .flatMap((unit, i) => {
      const { reading, speaker, role } = units[unit];
      const follows = passage[i - 1] === unit - 1;
      // A header's words are in each of its rows.
      return [i > 0 && !follows && "...", !follows && speaker, role !== "header" && reading];
    })
    .filter(Boolean)
    .join(" ");
}
