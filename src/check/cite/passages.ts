/** Builds the passage that the judge reads with a claim: units of one source, in source order, with their context. */
import { keysOf, type Match, type SourceIndex } from "../source-index.js";
import { termsOf } from "../terms.js";

/**
 * Passage sizes in characters. A source up to `whole` is read in full, and a longer source is read `part` at a time.
 */
export const ROOM = { whole: 2400, part: 1600 };

/** Returns the passage sizes for a judge, scaled down if its context has fewer than 1,024 positions. */
export function roomFor(positions: number): typeof ROOM {
  const share = Math.min(1, positions / 1024);
  return { whole: share * ROOM.whole, part: share * ROOM.part };
}

const MAX_COVER_UNITS = 4;
/** A unit joins the cover if the weight of the keys that it adds is at least this share of the first unit's weight. */
const MIN_GAIN_SHARE = 0.08;
/** A sentence that opens with one of these words depends on the sentence before it. */
const REFERS_BACK = /^\W*(?:he|she|it|they|his|her|its|their|this|that|these|those|but|however|yes|no)\b/i;

/**
 * Returns the units of a passage around the first match, in order. With no match, the passage is built around
 * `fallback`.
 */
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
    // The source's first unit is wanted because it says who and what the text is about.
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
    const newUnits = unitWithContext(unit, index).filter((part) => !chosen.has(part));
    const length = newUnits.reduce((sum, part) => sum + units[part].reading.length + 1, 0);
    if (length > room && chosen.size > 0) {
      if (room < 100) break;
      continue;
    }
    room -= length;
    for (const part of newUnits) chosen.add(part);
  }
  return [...chosen].sort((a, b) => a - b);
}

/** Returns a unit together with the units that are needed to understand it, in source order. */
export function unitWithContext(unit: number, { units }: SourceIndex): number[] {
  const { reading, partner = unit, source, role } = units[unit];
  const refersBack = REFERS_BACK.test(reading) && units[unit - 1]?.source === source;
  // A heading brings the next unit with it. Otherwise the heading would seem to belong to whatever is read next.
  const needsNext = role && units[unit + 1]?.source === source;
  const parts = [unit, partner, unit - Number(refersBack), unit + Number(Boolean(needsNext))];
  return [...new Set(parts.flatMap((part) => [...units[part].headings, part]))].sort((a, b) => a - b);
}

/**
 * Computes a greedy set cover of the claim's keys: takes the best match, then repeatedly takes the match that adds the
 * most weight of the keys still missing.
 */
export function coverOf(matches: Match[], claim: string, index: SourceIndex): number[] {
  const missing = new Map(keysOf(termsOf(claim)).map((key) => [key, index.weightOf(key)]));
  const keys = matches.map(({ unit }) => [...new Set(keysOf(index.units[unit].terms))]);
  const gainOf = (own: string[]): number => own.reduce((sum, key) => sum + (missing.get(key) ?? 0), 0);
  const minGain = MIN_GAIN_SHARE * gainOf(keys[0]);
  const cover: number[] = [];
  for (let next = 0; cover.length < MAX_COVER_UNITS && gainOf(keys[next]) >= minGain;) {
    cover.push(matches[next].unit);
    for (const key of keys[next]) missing.delete(key);
    const gains = keys.map(gainOf);
    next = gains.indexOf(Math.max(...gains));
  }
  return cover;
}

/** Returns the text that the judge reads. "..." marks omitted units, and the speaker is named again after each gap. */
export function passageText(passage: number[], { units }: SourceIndex): string {
  return passage
    .flatMap((unit, i) => {
      const { reading, speaker, role } = units[unit];
      const follows = passage[i - 1] === unit - 1;
      // A table header is omitted because each row already includes the column names.
      return [i > 0 && !follows && "...", !follows && speaker, role !== "header" && reading];
    })
    .filter(Boolean)
    .join(" ");
}
