/** Builds the passage that the judge reads with a claim: the best units of all the sources, in order, with their context. */
import { clean } from "../../text/source.js";
import { kindsOf } from "../candidates.js";
import { keysOf, type Match, type SourceIndex } from "../source-index.js";
import { stemOf, termsOf } from "../terms.js";

/**
 * Passage sizes in characters. Sources up to `whole` in all are read in full. Of one longer source, `part` is read at a time.
 */
export const ROOM = { whole: 2400, part: 1600 };

/** Returns the passage sizes for a judge, scaled down if its context has fewer than 1,024 positions. */
export function roomFor(positions: number): typeof ROOM {
  const share = Math.min(1, positions / 1024);
  return { whole: share * ROOM.whole, part: share * ROOM.part };
}

const MAX_TITLE_CHARACTERS = 200;
const MAX_COVER_UNITS = 4;
/** A unit joins the cover if the weight of the keys that it adds is at least this share of the first unit's weight. */
const MIN_GAIN_SHARE = 0.08;
/** A sentence that opens with one of these words depends on the sentence before it. */
const REFERS_BACK = /^\W*(?:he|she|it|they|his|her|its|their|this|that|these|those|but|however|yes|no)\b/i;

export interface PassageRequest {
  /** The words that the matches were found by. */
  query: string;
  /** The unit to build the passage around if nothing matches. */
  fallback: number;
  /** Units that the judge needs beside the matches. */
  required?: number[];
  /** The only source to read. By default, the passage has the best units of every source. */
  source?: number;
}

/** Returns the units of a passage around the best matches, in order. */
export function passageAround(
  matches: Match[],
  { query, fallback, required = [], source }: PassageRequest,
  index: SourceIndex,
  limits = ROOM,
): number[] {
  const { units } = index;
  const inSource = matches.filter(({ unit }) => (source ?? units[unit].source) === units[unit].source);
  const best = inSource.at(0)?.unit ?? fallback;
  const cover = inSource.length > 0 ? coverOf(inSource, query, index) : [best];
  const content = cover.filter((unit) => !units[unit].role);
  if (units[content[0]]?.isRecord) return inOrder([...recordsNamed(content, query, index), ...required]);

  // A source that shares no content word with the claim says nothing about it, and would only distract the judge.
  const bearing = inSource.filter(({ unit }) => coverageOf(query, [unit], index) > 0).map(({ unit }) => unit);
  const read = new Set([best, ...required, ...bearing].map((unit) => units[unit].source));
  const isReadable = (unit: number): boolean => unit in units && read.has(units[unit].source);
  const ranked = inSource.map(({ unit }) => unit);
  const around = (centres: number[], distance: number): number[] =>
    centres.flatMap((unit) => [unit - distance, unit + distance]);
  const wanted = [
    ...cover,
    ...required,
    ...around(cover.slice(0, 1), 1),
    ...ranked.slice(0, 3),
    // The source's first unit is wanted because it says who and what the text is about.
    units.findIndex((unit) => unit.source === units[best].source),
    ...around(cover, 1),
    ...ranked.slice(0, 6),
    ...around(cover, 2),
    ...ranked,
    ...Array.from({ length: ROOM.whole / 2 }, (_, distance) => around([best], distance)).flat(),
  ];

  const sources = Array.from(read, (source) => index.sources[source]);
  const length = sources.reduce((sum, { text, title = "" }) => sum + text.length + title.length, 0);
  let room = length <= limits.whole ? Infinity : sources.length > 1 ? limits.whole : limits.part;
  const chosen = new Set<number>();
  for (const unit of wanted) {
    if (chosen.has(unit) || !isReadable(unit)) continue;
    const newUnits = unitWithContext(unit, index).filter((part) => !chosen.has(part));
    const added = newUnits.reduce((sum, part) => sum + units[part].reading.length + 1, 0);
    if (added > room && chosen.size > 0) {
      if (room < 100) break;
      continue;
    }
    room -= added;
    for (const part of newUnits) chosen.add(part);
  }
  return inOrder(chosen);
}

const inOrder = (units: Iterable<number>): number[] => [...new Set(units)].sort((a, b) => a - b);

/**
 * Beside its neighbours, which have the same fields, a judge mixes up a record's values. So the best record is read
 * alone, unless the claim names another by a word that only that one has.
 */
function recordsNamed([best, ...others]: number[], query: string, index: SourceIndex): number[] {
  const named = new Set(termsOf(query).map(({ key }) => index.onlyUnitWith(stemOf(key))));
  return [best, ...others.filter((unit) => named.has(unit))];
}

/** Returns a unit together with the units that are needed to understand it, in source order. */
export function unitWithContext(unit: number, { units }: SourceIndex): number[] {
  const { reading, partner = unit, source, role } = units[unit];
  const refersBack = REFERS_BACK.test(reading) && units[unit - 1]?.source === source;
  // A heading brings the next unit with it. Otherwise the heading would seem to belong to whatever is read next.
  const needsNext = role && units[unit + 1]?.source === source;
  const parts = [unit, partner, unit - Number(refersBack), unit + Number(Boolean(needsNext))];
  return inOrder(parts.flatMap((part) => [...units[part].headings, part]));
}

/**
 * Returns the share of a text's content words that these units contain, or 0 for a text with no content words, such as
 * "Yes."
 */
export function coverageOf(text: string, units: number[], index: SourceIndex): number {
  const terms = termsOf(text);
  const kinds = kindsOf(text, terms);
  const content = terms.filter((_, i) => kinds[i]);
  const unitStems = new Set(units.flatMap((unit) => index.units[unit].terms.map(({ key }) => stemOf(key))));
  return content.filter(({ key }) => unitStems.has(stemOf(key))).length / Math.max(1, content.length);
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

/**
 * Returns the text that the judge reads. Each source's part stands under its title, or under its number if the
 * passage has several sources.
 */
export function passageText(passage: number[], index: SourceIndex): string {
  const { units, sources, lookup } = index;
  const read = [...new Set(passage.map((unit) => units[unit].source))];
  return read
    .map((source) => {
      const text = joinUnits(
        passage.filter((unit) => units[unit].source === source),
        index,
      );
      const title = clean(sources[source].title ?? "").slice(0, MAX_TITLE_CHARACTERS);
      if (title) return `${title}: ${text}`;
      if (sources.length === 1) return text;
      // A pronoun that opens a source refers to nothing that we have. The judge would take another source's subject for it.
      const own = text.replace(OPENING_PRONOUN, (pronoun) => UNKNOWN_SUBJECTS[pronoun]);
      return read.length > 1 ? `Source ${lookup.numberOf(source)}: ${own}` : own;
    })
    .join("\n\n");
}

const UNKNOWN_SUBJECTS: Record<string, string> = {
  It: "Something else",
  He: "Someone else",
  She: "Someone else",
  They: "Others",
  Its: "Something else's",
  His: "Someone else's",
  Her: "Someone else's",
  Their: "Others'",
};
const OPENING_PRONOUN = new RegExp(`^(?:${Object.keys(UNKNOWN_SUBJECTS).join("|")})(?= )`);

/** "..." marks omitted units, and the speaker is named again after each gap. */
function joinUnits(passage: number[], { units }: SourceIndex): string {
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
